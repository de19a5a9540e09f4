status: model-labelled
by: claude
accepted_as: sha256-017b9815c5e9

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: CatalogLatency, product-catalog mean_ms is 47.4 ms (> 20 ms for 5s), 8 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: valkey-cache
  # valkey.keys.evicted of valkey-cache rose from 0 to 32.8; valkey.memory.used of valkey-cache rose from 1.17e+06 to
  #   1.59e+07; valkey.keyspace.misses of valkey-cache rose from 3.56 to 28.8

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: recommendation

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: recommendation
      effect: valkey-cache
      kind: trigger
      required: false
      # recommendation was changed, and uses valkey-cache; http.server.request.duration of recommendation rose from
      #   0.014 to 0.0914; cache.misses of recommendation rose from 1.27 to 4.85
    - cause: valkey-cache
      effect: price-cache
      kind: shared
      required: true
      # 353 of 906 'GET /prices' requests in price-cache took 93 ms longer than usual in its own work (baseline 1.5%,
      #   control 3.6%), which is 98% of the added time; 100% of them used valkey-cache; valkey.keys.evicted of
      #   valkey-cache rose from 0 to 32.8 (p = 4e-99)
      # Traces: b27aa6f393ea8f0fe6a199fb0c47e1c7 1b10371b425e7b81c18369b19542c3c1 569fbaa8a1cf32f9fe8217fe7d3230a3
    - cause: valkey-cache
      effect: ad
      kind: shared
      required: true
      # 96 of 142 'GET /ads' requests in ad took 86 ms longer than usual in its own work (baseline 6.9%, control 7.0%),
      #   which is 99% of the added time; 100% of them used valkey-cache; valkey.keys.evicted of valkey-cache rose from
      #   0 to 32.8 (p = 3e-33)
      # Traces: afb8d8d3c5aeb1c4ff21932309c2f065 d4270d9281cd421a811ebc529b687990 2c60c73ce75832bb5a836591c6f7539d
    - cause: price-cache
      effect: product-catalog
      kind: call
      required: true
      # 357 of 906 'GET /products' requests in product-catalog took 94 ms longer than usual in calls to price-cache
      #   (baseline 2.2%, control 4.1%), which is 100% of the added time (p = 2e-95)
      # Traces: b27aa6f393ea8f0fe6a199fb0c47e1c7 ae8dc83b755989ead5cf98dc88ac9751 5cce7aecd809af833d2197c11796116b
    - cause: ad
      effect: frontend
      kind: call
      required: true
      # 96 of 142 'GET /api/data' requests in frontend took 87 ms longer than usual in calls to ad (baseline 6.9%,
      #   control 7.7%), which is 100% of the added time (p = 1e-32)
      # Traces: afb8d8d3c5aeb1c4ff21932309c2f065 d4270d9281cd421a811ebc529b687990 2c60c73ce75832bb5a836591c6f7539d
    - cause: product-catalog
      effect: frontend
      kind: call
      required: true
      # 111 of 181 'GET /api/recommendations' requests in frontend took 95 ms longer than usual in calls to
      #   product-catalog (baseline 1.9%, control 8.8%), which is 44% of the added time (p = 4e-36)
      # Traces: 24e50b26c52fc082ab6697043e9cf45b dada034237ba9ef7e13720a216efb7b2 5cce7aecd809af833d2197c11796116b
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 154 of 181 'GET /api/recommendations' requests in frontend-proxy took 132 ms longer than usual in calls to
      #   frontend (baseline 2.8%, control 14.4%), which is 100% of the added time (p = 1e-59)
      # Traces: b9e118a543ea2a8c3fa7b7e34c807ce3 4263ae90b6788cdf4e9177861644f72e 2a3b3d7f248ee1c61ca813556e72c747
    - cause: recommendation
      effect: frontend
      kind: call
      required: false
      # 122 of 181 'GET /api/recommendations' requests in frontend took 104 ms longer than usual in calls to
      #   recommendation (baseline 0.9%, control 6.6%), which is 56% of the added time (p = 2e-47)
      # Traces: bf98cdb451b3fb7ac74fe3b554650e27 dada034237ba9ef7e13720a216efb7b2 2a3b3d7f248ee1c61ca813556e72c747
    - cause: product-catalog
      effect: checkout
      kind: call
      required: false
      # Added by the labeller, from the aggregates: checkout's calls to product-catalog took 36 ms, and 7 ms in the control.
    - cause: checkout
      effect: frontend
      kind: call
      required: false
      # Added by the labeller, from the aggregates: frontend's calls to checkout took 395 ms, and 367 ms in the control.

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "342b68286572c930e832571f0a234027ea9fe096"
keywords: [evict, maxmemory]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend, 2 s after the onset: 122 of 181 'GET /api/recommendations' requests in frontend took 104 ms longer than
#   usual in calls to recommendation (baseline 0.9%, control 6.6%), which is 56% of the added time
# recommendation, 2 s after the onset: 108 of 181 'GET /recommendations' requests in recommendation took 106 ms longer
#   than usual in its own work (baseline 0.9%, control 3.9%), which is 94% of the added time
# price-cache, 3 s after the onset: 353 of 906 'GET /prices' requests in price-cache took 93 ms longer than usual in its
#   own work (baseline 1.5%, control 3.6%), which is 98% of the added time
# product-catalog, 3 s after the onset: 357 of 906 'GET /products' requests in product-catalog took 94 ms longer than
#   usual in calls to price-cache (baseline 2.2%, control 4.1%), which is 100% of the added time
# ad, 3 s after the onset: 96 of 142 'GET /ads' requests in ad took 86 ms longer than usual in its own work (baseline
#   6.9%, control 7.0%), which is 99% of the added time
# frontend-proxy, 3 s after the onset: 154 of 181 'GET /api/recommendations' requests in frontend-proxy took 132 ms
#   longer than usual in calls to frontend (baseline 2.8%, control 14.4%), which is 100% of the added time

# Candidates for the origin, ranked without the place of injection:
# 1. valkey-cache (27.797)
# 2. price-cache (9.708)
# 3. ad (8.66)
# 4. recommendation (2.822)
# 5. egress-gateway (0.223)
# 6. product-catalog (0.071)
