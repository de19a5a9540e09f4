status: model-labelled
by: claude
accepted_as: sha256-46512eab749c

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: FrontendErrors, frontend error_rate is 22.1% (> 8.0% for 5s), 41 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: reel-worker3
  # reel-worker3 had 5 EvictionThresholdMet events, against 0; reel-worker3 had 1 NodeHasDiskPressure events, against 0;
  #   disk.pressure of reel-worker3 rose from 0 to 1

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: fraud-detection

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: fraud-detection
      effect: reel-worker3
      kind: trigger
      required: false
      # fraud-detection was changed, and uses reel-worker3; fraud-detection had 2 Unhealthy events, against 0;
      #   memory.usage of fraud-detection rose from 1.16e+08 to 2.79e+08
    - cause: reel-worker3
      effect: ad
      kind: placement
      required: true
      # ad had 1 Evicted events, against 0; reel-worker3 had 5 EvictionThresholdMet events, against 0; 39 of 86 'GET
      #   /api/data' requests in frontend took 1,000 ms longer than usual in calls to ad (baseline 0.0%, control 5.8%),
      #   which is 100% of the added time
    - cause: reel-worker3
      effect: quote
      kind: placement
      required: true
      # quote had 1 Evicted events, against 0; reel-worker3 had 5 EvictionThresholdMet events, against 0; 72 of 208
      #   'POST /get-quote' requests in shipping failed in calls to quote (baseline 0.0%, control 0.0%), which is 100%
      #   of the added errors
    - cause: reel-worker3
      effect: recommendation
      kind: placement
      required: true
      # recommendation had 1 Evicted events, against 0; reel-worker3 had 5 EvictionThresholdMet events, against 0; 55 of
      #   84 'GET /api/recommendations' requests in frontend took 1,262 ms longer than usual in calls to recommendation
      #   (baseline 17.0%, control 13.1%), which is 93% of the added time
    - cause: ad
      effect: frontend
      kind: call
      required: true
      # 39 of 86 'GET /api/data' requests in frontend took 1,000 ms longer than usual in calls to ad (baseline 0.0%,
      #   control 5.8%), which is 100% of the added time (p = 8e-12)
      # Traces: e0e9d1aa09fd45209eb7c9d15dec1b8b 9bd34b3d6bfcf38a9e88be1bc41b80a7 4487b0c156ea52e85dd300bc63993517
    - cause: quote
      effect: shipping
      kind: call
      required: true
      # 72 of 208 'POST /get-quote' requests in shipping failed in calls to quote (baseline 0.0%, control 0.0%), which
      #   is 100% of the added errors (p = 4e-35)
      # Traces: 5db69eaf4106628acf3bfcd09abd16b1 41c5cf7f7d6d0434b6af1eda3256a11b f86c9362cb994aecfbb0cd22549d4ae2
    - cause: recommendation
      effect: frontend
      kind: call
      required: true
      # 55 of 84 'GET /api/recommendations' requests in frontend took 1,262 ms longer than usual in calls to
      #   recommendation (baseline 17.0%, control 13.1%), which is 93% of the added time; they retried 2.3 times each (p
      #   = 2e-12)
      # Traces: fd72a9c754adc976ae91e92f3c90a821 c3c6808f5146105832a3c3f2c87c858f 31f1c9cc348cd7d0ceba5314d160ffc9
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 64 of 166 'POST /api/checkout' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors (p = 9e-32)
      # Traces: 49f7fe19e2d12b0609c30c55e3c2c59f accd4351322d7485701868c49f416a6c a14b6fc016be05c6aeda30f6a4fd81fe
    - cause: shipping
      effect: checkout
      kind: call
      required: true
      # 60 of 166 'POST /orders' requests in checkout took 3,502 ms longer than usual in calls to shipping (baseline
      #   0.0%, control 0.6%), which is 87% of the added time (p = 5e-22)
      # Traces: 53a6566909b263b1e5624ebcffa5b13a 335517d5c88d34c38d8e2c0bba0bd705 8a83b4d1b0305c7450687247b6420c7e
    - cause: shipping
      effect: frontend
      kind: call
      required: true
      # 20 of 42 'GET /api/shipping' requests in frontend took 3,502 ms longer than usual in calls to shipping (baseline
      #   3.7%, control 4.8%), which is 100% of the added time (p = 2e-06)
      # Traces: 82a70b81002845f0fff2f53c679bae8e 066b88511281cd2f94ff9b974df91071 4d5dcaea68ab3a0316f412a07da450ec
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 16 of 42 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 2e-08)
      # Traces: 49f7fe19e2d12b0609c30c55e3c2c59f c2843de36224cb6451b27e52d3c1ea1c 8a83b4d1b0305c7450687247b6420c7e
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 69 of 166 'POST /api/checkout' requests in frontend took 3,510 ms longer than usual in calls to checkout
      #   (baseline 0.0%, control 2.4%), which is 100% of the added time (p = 2e-23)
      # Traces: f09d9721d352b3cf15edd9d92f48ef81 8251fbf92c5a56f651ddd6706efa6e0a e6a159c0dbc980c9880e0c637817cfe3

# The commit that caused it, and words that a right explanation is likely to use.
culprit: e2eb4d5b73364e9249fd5ef758fadac1b8a5a7c2
keywords: [disk, rotation, evicted, node]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# postgres (not in the chain), 2 s after the onset: 66 of 488 'SELECT products' calls from product-catalog took 54 ms
#   longer than usual at postgres (baseline 1.5%, control 1.5%)
# product-catalog (not in the chain), 2 s after the onset: 38 of 488 'GET /products' requests in product-catalog took 69
#   ms longer than usual in calls to postgres (baseline 0.9%, control 0.4%), which is 11% of the added time
# valkey-cache (not in the chain), 3 s after the onset: 58 of 535 calls from price-cache took 41 ms longer than usual at
#   valkey-cache (baseline 1.7%, control 0.9%)
# frontend, 3 s after the onset: 69 of 166 'POST /api/checkout' requests in frontend took 3,510 ms longer than usual in
#   calls to checkout (baseline 0.0%, control 2.4%), which is 100% of the added time
# checkout, 3 s after the onset: 60 of 166 'POST /orders' requests in checkout took 3,502 ms longer than usual in calls
#   to shipping (baseline 0.0%, control 0.6%), which is 87% of the added time
# recommendation, 3 s after the onset: 163 of 208 'GET recommendation' calls from frontend failed at recommendation
#   (baseline 0.0%, control 0.0%)
# frontend-proxy, 3 s after the onset: 64 of 166 'POST /api/checkout' requests in frontend-proxy failed in calls to
#   frontend (baseline 0.0%, control 0.0%), which is 100% of the added errors
# subscriptions, 5 s after the onset: 16 of 42 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors
# ad, 20 s after the onset: 45 of 86 'GET ad' calls from frontend failed at ad (baseline 0.0%, control 0.0%)
# shipping, 28 s after the onset: 72 of 208 'POST /get-quote' requests in shipping failed in calls to quote (baseline
#   0.0%, control 0.0%), which is 100% of the added errors
# quote, 28 s after the onset: 72 of 208 'POST quote' calls from shipping failed at quote (baseline 0.0%, control 0.0%)

# Candidates for the origin, ranked without the place of injection:
# 1. reel-worker3 (129.625)
# 2. recommendation (35.777)
# 3. quote (32.771)
# 4. ad (26.844)
# 5. shipping (10.45)
# 6. product-catalog (8.89)
# 7. price-cache (3.87)
# 8. sequencer (3.602)
# 9. payment (3.059)
# 10. frontend (2.599)
