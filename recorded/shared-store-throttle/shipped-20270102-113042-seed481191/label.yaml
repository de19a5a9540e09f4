status: model-labelled
by: claude
accepted_as: sha256-a1ad09dc1f18

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: FrontendErrors, frontend error_rate is 10.1% (> 3.0% for 5s), 11 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: valkey-cart
  # 279 of 407 'HINCRBY' calls from cart failed at valkey-cart (baseline 0.0%, control 0.0%); valkey.memory.used of
  #   valkey-cart rose from 1.15e+06 to 7.46e+07; memory.usage of valkey-cart rose from 1.25e+07 to 8.86e+07 (p =
  #   3e-100)
  # Traces: c6e8ab931bfac4c246bbea2322eef63f db34c19dfe2542ecbab22343bff097e3 1630cfb79d8c1c76c88a2448b24d70fd

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: ad

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: ad
      effect: valkey-cart
      kind: trigger
      required: false
      # calls from ad to valkey-cart went from 0/s to 4.9/s, which is 69% of its added load; 279 of 407 'HINCRBY' calls
      #   from cart failed at valkey-cart (baseline 0.0%, control 0.0%); valkey.memory.used of valkey-cart rose from
      #   1.15e+06 to 7.46e+07; memory.usage of valkey-cart rose from 1.25e+07 to 8.86e+07
      # Traces: c6e8ab931bfac4c246bbea2322eef63f db34c19dfe2542ecbab22343bff097e3 1630cfb79d8c1c76c88a2448b24d70fd
    - cause: valkey-cart
      effect: cart
      kind: call
      required: true
      # 102 of 210 'POST /cart/items' requests in cart took 122 ms longer than usual in calls to valkey-cart (baseline
      #   0.6%, control 0.0%), which is 100% of the added time; they retried 1.9 times each (p = 3e-47)
      # Traces: 3cbda41937128885393e07b2a86139c9 db34c19dfe2542ecbab22343bff097e3 58f4b9191f22e8e3176a868b64873ffd
    - cause: cart
      effect: frontend
      kind: call
      required: true
      # 105 of 210 'POST /api/cart' requests in frontend took 124 ms longer than usual in calls to cart (baseline 3.0%,
      #   control 0.9%), which is 100% of the added time (p = 4e-42)
      # Traces: c6e8ab931bfac4c246bbea2322eef63f 82682c1537923232eb00cb7db052b97f 58f4b9191f22e8e3176a868b64873ffd
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 106 of 210 'POST /api/cart' requests in frontend-proxy took 125 ms longer than usual in calls to frontend
      #   (baseline 3.0%, control 1.3%), which is 100% of the added time (p = 8e-42)
      # Traces: 24c725d44b3699456c5bbf5880194de1 f17b40ec1040a5bc9c036fd7839b2e51 7e7494d93ddf1960ac6ed69b9a583393
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 15 of 30 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 1e-07)
      # Traces: 56ff0000fd86186d7f1eb6e37e7590c9 07cc78bb4a028ed034cad74a56a22af9 04ea9d13788d4783c573b70966825662

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "4268afeb922e544ec2dc47f6d802b137f04d3f9b"
keywords: [quota, memory]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 2 s after the onset: 106 of 210 'POST /api/cart' requests in frontend-proxy took 125 ms longer than
#   usual in calls to frontend (baseline 3.0%, control 1.3%), which is 100% of the added time
# frontend, 3 s after the onset: 105 of 210 'POST /api/cart' requests in frontend took 124 ms longer than usual in calls
#   to cart (baseline 3.0%, control 0.9%), which is 100% of the added time
# cart, 3 s after the onset: 102 of 210 'POST /cart/items' requests in cart took 122 ms longer than usual in calls to
#   valkey-cart (baseline 0.6%, control 0.0%), which is 100% of the added time
# valkey-cart, 3 s after the onset: 279 of 407 'HINCRBY' calls from cart failed at valkey-cart (baseline 0.0%, control
#   0.0%)
# subscriptions, 3 s after the onset: 15 of 30 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. valkey-cart (8.617)
# 2. cart (8.333)
# 3. sequencer (3.309)
# 4. payment (1.099)
# 5. frontend (0.6)
# 6. frontend-proxy (0.52)
# 7. subscriptions (0.424)
# 8. ad (0.026)
# 9. postgres (0.024)
