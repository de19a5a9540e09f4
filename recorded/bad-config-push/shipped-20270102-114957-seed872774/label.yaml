status: model-labelled
by: claude
accepted_as: sha256-fe54d5b221a7

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 16.2% (> 3.0% for 5s), 8 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: config
  # 310 of 315 'POST currency' calls from checkout failed at currency (baseline 0.0%, control 0.0%); that began 0.1 s
  #   after currency first read from a new version of config, and went on for as long as it did (p = 7e-140)
  # Traces: 5deb5808066b67b1e0cf2884cb1e760f 0bfd80a9c90068ec0e39bebbf56c6bf4 151bb3d49d64f1e39359bbb388bf11f2

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: config
      effect: currency
      kind: data
      required: true
      # 310 of 315 'POST currency' calls from checkout failed at currency (baseline 0.0%, control 0.0%); that began 0.1
      #   s after currency first read from a new version of config, and went on for as long as it did (p = 7e-140)
      # Traces: 5deb5808066b67b1e0cf2884cb1e760f 0bfd80a9c90068ec0e39bebbf56c6bf4 151bb3d49d64f1e39359bbb388bf11f2
    - cause: config
      effect: recommendation
      kind: data
      required: true
      # 328 of 333 'GET recommendation' calls from frontend failed at recommendation (baseline 0.0%, control 0.0%); that
      #   began 2.0 s after recommendation first read from a new version of config, and went on for as long as it did (p
      #   = 1e-101)
      # Traces: 0d491684b83da3d22859983dac508ed9 e951888c02b473de207eb1e2bea0ed56 662654255e81745b9dfe701eca08af33
    - cause: currency
      effect: checkout
      kind: call
      required: true
      # 155 of 160 'POST /orders' requests in checkout failed in calls to currency (baseline 0.0%, control 0.0%), which
      #   is 100% of the added errors; they retried 1.0 times each (p = 2e-96)
      # Traces: 5deb5808066b67b1e0cf2884cb1e760f 0bfd80a9c90068ec0e39bebbf56c6bf4 151bb3d49d64f1e39359bbb388bf11f2
    - cause: currency
      effect: frontend
      kind: call
      required: true
      # 21 of 272 'GET /api/products/{id}' requests in frontend failed in calls to currency (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors; they retried 1.0 times each (p = 8e-07)
      # Traces: acdebc7a36bdcb23417acf0258cf32ca 0564c369521b7908f977caf9ee6699b2 aae079beb146e29d7ce587a4e8c2cc86
    - cause: recommendation
      effect: frontend
      kind: call
      required: true
      # 82 of 87 'GET /api/recommendations' requests in frontend took 130 ms longer than usual in calls to
      #   recommendation (baseline 18.2%, control 5.7%), which is 100% of the added time; they retried 3.0 times each (p
      #   = 1e-36)
      # Traces: 2f36ad3209c2bc964318e3b503ebe0d8 e951888c02b473de207eb1e2bea0ed56 8d1f8ee96f0f31f7fe9046336cbbfd2e
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 155 of 160 'POST /api/checkout' requests in frontend failed in calls to checkout (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors (p = 2e-96)
      # Traces: 5deb5808066b67b1e0cf2884cb1e760f 0bfd80a9c90068ec0e39bebbf56c6bf4 151bb3d49d64f1e39359bbb388bf11f2
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 155 of 160 'POST /api/checkout' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors (p = 2e-96)
      # Traces: 5deb5808066b67b1e0cf2884cb1e760f 0bfd80a9c90068ec0e39bebbf56c6bf4 151bb3d49d64f1e39359bbb388bf11f2
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 43 of 44 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 7e-28)
      # Traces: 8b7975968b0615ddfe2a10bd8342f4e1 8123b52920c7c07f7308f25ba2e71448 123e7d74f2b1401d3a08c49a55d7f6f9

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "337ea8ca67b75025aec2b8dd30f126016a50867f"
keywords: [certificate, name]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# subscriptions, 1 s after the onset: 43 of 44 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend-proxy, 1 s after the onset: 155 of 160 'POST /api/checkout' requests in frontend-proxy failed in calls to
#   frontend (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 1 s after the onset: 155 of 160 'POST /api/checkout' requests in frontend failed in calls to checkout
#   (baseline 0.0%, control 0.0%), which is 100% of the added errors
# checkout, 1 s after the onset: 155 of 160 'POST /orders' requests in checkout failed in calls to currency (baseline
#   0.0%, control 0.0%), which is 100% of the added errors
# currency, 1 s after the onset: 310 of 315 'POST currency' calls from checkout failed at currency (baseline 0.0%,
#   control 0.0%)
# recommendation, 3 s after the onset: 328 of 333 'GET recommendation' calls from frontend failed at recommendation
#   (baseline 0.0%, control 0.0%)

# Candidates for the origin, ranked without the place of injection:
# 1. config (121.434)
# 2. currency (64.5)
# 3. recommendation (37.122)
# 4. checkout (2.642)
# 5. frontend (1.569)
# 6. frontend-proxy (0.52)
# 7. subscriptions (0.424)
# 8. product-catalog (0.005)
