status: model-labelled
by: claude
accepted_as: sha256-42582d06136f

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: CheckoutErrors, checkout error_rate is 43.3% (> 10.0% for 5s), 10 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: payment
  # 172 of 179 'POST /charge' requests in payment took 707 ms longer than usual in its own work (baseline 0.0%, control
  #   0.0%), which is 100% of the added time; pool.requests.waiting of payment rose from 0 to 6.5; pool.wait_time of
  #   payment rose from 0.000233 to 0.936; http.server.request.duration of payment rose from 0.319 to 1.1 (p = 1e-115)
  # Traces: 899f764a2e17e1e2eee0d97ca3eaad31 222f8da89a9638a4c0d90f381e04d408 45fe3f03ad5494add1702987531ab5d7

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: payment
      effect: checkout
      kind: call
      required: true
      # 173 of 180 'POST /orders' requests in checkout took 973 ms longer than usual in calls to payment (baseline 0.0%,
      #   control 0.0%), which is 100% of the added time (p = 8e-116)
      # Traces: e9178a35ba6219ba82ee1022eeec6404 49e2bf86d815c86394102a091cea4eee 1674936960c8f698e682062466567d29
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 173 of 180 'POST /api/checkout' requests in frontend took 1,004 ms longer than usual in calls to checkout
      #   (baseline 0.0%, control 1.1%), which is 100% of the added time (p = 1e-111)
      # Traces: e9178a35ba6219ba82ee1022eeec6404 49e2bf86d815c86394102a091cea4eee 1674936960c8f698e682062466567d29
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 173 of 180 'POST /api/checkout' requests in frontend-proxy took 1,001 ms longer than usual in calls to frontend
      #   (baseline 0.0%, control 1.1%), which is 100% of the added time (p = 1e-111)
      # Traces: e9178a35ba6219ba82ee1022eeec6404 49e2bf86d815c86394102a091cea4eee 1674936960c8f698e682062466567d29
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 29 of 30 'renew subscription' requests in subscriptions took 1,017 ms longer than usual in calls to
      #   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 4e-20)
      # Traces: 9c6ed8703a2ede91a460f274101db3fb 49e2bf86d815c86394102a091cea4eee 1674936960c8f698e682062466567d29

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "8b06987eeba7a403d7ae8906986651806d91f9d2"
keywords: [pool, connection]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# checkout, 1 s after the onset: 173 of 180 'POST /orders' requests in checkout took 973 ms longer than usual in calls
#   to payment (baseline 0.0%, control 0.0%), which is 100% of the added time
# frontend-proxy, 1 s after the onset: 173 of 180 'POST /api/checkout' requests in frontend-proxy took 1,001 ms longer
#   than usual in calls to frontend (baseline 0.0%, control 1.1%), which is 100% of the added time
# frontend, 1 s after the onset: 173 of 180 'POST /api/checkout' requests in frontend took 1,004 ms longer than usual in
#   calls to checkout (baseline 0.0%, control 1.1%), which is 100% of the added time
# payment, 1 s after the onset: 172 of 179 'POST /charge' requests in payment took 707 ms longer than usual in its own
#   work (baseline 0.0%, control 0.0%), which is 100% of the added time
# subscriptions, 2 s after the onset: 29 of 30 'renew subscription' requests in subscriptions took 1,017 ms longer than
#   usual in calls to frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added time

# Candidates for the origin, ranked without the place of injection:
# 1. payment (56.047)
# 2. checkout (0.738)
# 3. frontend (0.601)
# 4. partner-apis (0.581)
# 5. egress-gateway (0.523)
# 6. subscriptions (0.424)
# 7. recommendation (0.164)
