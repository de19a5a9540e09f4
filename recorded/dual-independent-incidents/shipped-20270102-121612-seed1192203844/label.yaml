status: model-labelled
by: claude
accepted_as: sha256-5ce73904dd3f

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: FrontendErrors, frontend error_rate is 3.4% (> 1.5% for 5s), 10 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: payment
  # 142 of 178 'POST /charge' requests in payment took 711 ms longer than usual in its own work (baseline 0.0%, control
  #   0.0%), which is 100% of the added time; pool.requests.waiting of payment rose from 0 to 7; pool.wait_time of
  #   payment rose from 8.07e-05 to 0.63; pool.connections.used of payment rose from 3.3 to 10 (p = 5e-81)
  # Traces: 81b6bf8f9dcf5fffafd69746fba3af36 d24efd648725cfe364a468d3619d7b5d a8d8349c2fcc6837f79a6a1b4390d2ce

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: payment
      effect: checkout
      kind: call
      required: true
      # 135 of 178 'POST /orders' requests in checkout took 1,000 ms longer than usual in calls to payment (baseline
      #   0.0%, control 0.0%), which is 100% of the added time (p = 6e-74)
      # Traces: f272ad9bec39d760045b42f2cc41e885 9d3bbfff70d5f54bb37c2a1fa09356f4 0ecd708fe7868525b5b5abec0fcdeecd
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 135 of 178 'POST /api/checkout' requests in frontend took 1,011 ms longer than usual in calls to checkout
      #   (baseline 0.0%, control 0.6%), which is 100% of the added time (p = 6e-72)
      # Traces: f272ad9bec39d760045b42f2cc41e885 9d3bbfff70d5f54bb37c2a1fa09356f4 0ecd708fe7868525b5b5abec0fcdeecd
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 135 of 178 'POST /api/checkout' requests in frontend-proxy took 1,012 ms longer than usual in calls to frontend
      #   (baseline 0.0%, control 0.6%), which is 100% of the added time (p = 6e-72)
      # Traces: f272ad9bec39d760045b42f2cc41e885 9d3bbfff70d5f54bb37c2a1fa09356f4 0ecd708fe7868525b5b5abec0fcdeecd
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 23 of 30 'renew subscription' requests in subscriptions took 929 ms longer than usual in calls to frontend-proxy
      #   (baseline 0.0%, control 3.3%), which is 99% of the added time (p = 3e-12)
      # Traces: ae4313c0fb40b964d3fb03a8be6b48b4 7c37408e60d09ad70fdad7b5ed8c6528 c247a3765c4edb07b64bc871c57f4661

# The commit that caused it, and words that a right explanation is likely to use.
culprit: c68131750bf90b88ef627e88b90c68506b15b687
keywords: [pool, connection]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# subscriptions, 0 s after the onset: 23 of 30 'renew subscription' requests in subscriptions took 929 ms longer than
#   usual in calls to frontend-proxy (baseline 0.0%, control 3.3%), which is 99% of the added time
# frontend-proxy, 3 s after the onset: 135 of 178 'POST /api/checkout' requests in frontend-proxy took 1,012 ms longer
#   than usual in calls to frontend (baseline 0.0%, control 0.6%), which is 100% of the added time
# frontend, 3 s after the onset: 135 of 178 'POST /api/checkout' requests in frontend took 1,011 ms longer than usual in
#   calls to checkout (baseline 0.0%, control 0.6%), which is 100% of the added time
# checkout, 3 s after the onset: 135 of 178 'POST /orders' requests in checkout took 1,000 ms longer than usual in calls
#   to payment (baseline 0.0%, control 0.0%), which is 100% of the added time
# payment, 3 s after the onset: 142 of 178 'POST /charge' requests in payment took 711 ms longer than usual in its own
#   work (baseline 0.0%, control 0.0%), which is 100% of the added time

# Candidates for the origin, ranked without the place of injection:
# 1. payment (45.653)
# 2. checkout (0.738)
# 3. frontend (0.6)
# 4. frontend-proxy (0.52)
# 5. subscriptions (0.424)
# 6. email (0.009)
# 7. shipping (0.007)
# 8. egress-gateway (0.004)
