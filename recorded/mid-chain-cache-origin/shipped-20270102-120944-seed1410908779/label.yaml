status: model-labelled
by: claude
accepted_as: sha256-511883bc4818

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: FrontendLatency, frontend p50_ms is 78.7 ms (> 50 ms for 5s), 9 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: price-cache
  # 676 of 680 'GET /prices' requests in price-cache took 90 ms longer than usual in its own work (baseline 2.5%,
  #   control 4.3%), which is 99% of the added time; pool.wait_time of price-cache rose from 2.6e-05 to 0.000894;
  #   cache.misses of price-cache rose from 2.21 to 44.8; http.server.request.duration of price-cache rose from 0.0119
  #   to 0.0937 (p = 1e-300)
  # Traces: 23d8de9aebf56d2c5fa13a626351a0b2 11bd4e5b349a69541fdbc254257b821e 893d4f60edfffc1c7f184e349be3a9cd

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: price-cache
      effect: product-catalog
      kind: call
      required: true
      # 676 of 680 'GET /products' requests in product-catalog took 92 ms longer than usual in calls to price-cache
      #   (baseline 3.3%, control 5.5%), which is 100% of the added time (p = 1e-300)
      # Traces: 23d8de9aebf56d2c5fa13a626351a0b2 11bd4e5b349a69541fdbc254257b821e 893d4f60edfffc1c7f184e349be3a9cd
    - cause: product-catalog
      effect: frontend
      kind: call
      required: true
      # 449 of 452 'GET /api/products/{id}' requests in frontend took 89 ms longer than usual in calls to
      #   product-catalog (baseline 4.7%, control 4.2%), which is 100% of the added time (p = 7e-274)
      # Traces: 04cc38502759b6c8c1abe625fac823ca 57dc434264f513bedaec9fb0bca09874 02212db135cf4d30c73797e46877eb41
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 449 of 452 'GET /api/products/{id}' requests in frontend-proxy took 89 ms longer than usual in calls to frontend
      #   (baseline 5.0%, control 4.4%), which is 100% of the added time (p = 1e-271)
      # Traces: 04cc38502759b6c8c1abe625fac823ca 57dc434264f513bedaec9fb0bca09874 02212db135cf4d30c73797e46877eb41
    - cause: product-catalog
      effect: checkout
      kind: call
      required: false
      # Added by the labeller, from the aggregates: checkout's calls to product-catalog took 97 ms, and 8 ms in the control.
    - cause: checkout
      effect: frontend
      kind: call
      required: false
      # Added by the labeller, from the aggregates: frontend's calls to checkout took 456 ms, and 366 ms in the control.
    - cause: product-catalog
      effect: recommendation
      kind: call
      required: false
      # Added by the labeller, from the aggregates: recommendation's calls to product-catalog took 125 ms, and 38 ms in the control.
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: false
      # Added by the labeller, from the aggregates: subscriptions's calls to frontend-proxy took 226 ms, and 190 ms in the control.

# The commit that caused it, and words that a right explanation is likely to use.
culprit: ff9e660aec7e3cae2924b7d3b9d9136dd2e60d6a
keywords: [key, miss]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend, 1 s after the onset: 449 of 452 'GET /api/products/{id}' requests in frontend took 89 ms longer than usual
#   in calls to product-catalog (baseline 4.7%, control 4.2%), which is 100% of the added time
# frontend-proxy, 1 s after the onset: 449 of 452 'GET /api/products/{id}' requests in frontend-proxy took 89 ms longer
#   than usual in calls to frontend (baseline 5.0%, control 4.4%), which is 100% of the added time
# price-cache, 1 s after the onset: 676 of 680 'GET /prices' requests in price-cache took 90 ms longer than usual in its
#   own work (baseline 2.5%, control 4.3%), which is 99% of the added time
# product-catalog, 1 s after the onset: 676 of 680 'GET /products' requests in product-catalog took 92 ms longer than
#   usual in calls to price-cache (baseline 3.3%, control 5.5%), which is 100% of the added time

# Candidates for the origin, ranked without the place of injection:
# 1. price-cache (23.335)
# 2. recommendation (1.518)
# 3. egress-gateway (0.402)
# 4. valkey-cache (0.1)
# 5. product-catalog (0.06)
