status: model-labelled
by: claude
accepted_as: sha256-10a3aaed6ce6

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: CheckoutLatency, checkout p50_ms is 1916 ms (> 720 ms for 5s), 9 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: quote
  # 194 of 197 'POST /getquote' requests in quote took 513 ms longer than usual in its own work (baseline 0.0%, control
  #   0.0%), which is 100% of the added time; http.server.active_requests of quote rose from 0 to 3;
  #   http.server.request.duration of quote rose from 0.00282 to 0.53 (p = 5e-124)
  # Traces: 6a8be459448bc30e59db8562e233f5d4 c9d10bc58ad01977ae3ac8cd04007d75 202fba46d5cd22ff2697197bbfb7f83e

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: quote
      effect: shipping
      kind: call
      required: true
      # 194 of 197 'POST /get-quote' requests in shipping took 512 ms longer than usual in calls to quote (baseline
      #   1.6%, control 1.0%), which is 100% of the added time (p = 5e-118)
      # Traces: 6a8be459448bc30e59db8562e233f5d4 c9d10bc58ad01977ae3ac8cd04007d75 202fba46d5cd22ff2697197bbfb7f83e
    - cause: shipping
      effect: checkout
      kind: call
      required: true
      # 134 of 138 'POST /orders' requests in checkout took 512 ms longer than usual in calls to shipping (baseline
      #   0.0%, control 0.0%), which is 35% of the added time (p = 6e-84)
      # Traces: 16c00e2858dc02bab0a913c00b17d36a 71ba777c8c9bf2b482da4903dbd531e7 41dc3ccb16890622347bcb6bd45a9323
    - cause: shipping
      effect: frontend
      kind: call
      required: true
      # 57 of 59 'GET /api/shipping' requests in frontend took 511 ms longer than usual in calls to shipping (baseline
      #   0.0%, control 0.0%), which is 100% of the added time (p = 2e-34)
      # Traces: f9a85171c04086d64527409690f0d506 eb6d30762e35a37dd79964bb619132e3 40af1e317f1f3eb1f603d3e075d4d1bb
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 134 of 138 'POST /api/checkout' requests in frontend took 1,432 ms longer than usual in calls to checkout
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 6e-84)
      # Traces: 16c00e2858dc02bab0a913c00b17d36a 71ba777c8c9bf2b482da4903dbd531e7 41dc3ccb16890622347bcb6bd45a9323
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 134 of 138 'POST /api/checkout' requests in frontend-proxy took 1,433 ms longer than usual in calls to frontend
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 6e-84)
      # Traces: 16c00e2858dc02bab0a913c00b17d36a 71ba777c8c9bf2b482da4903dbd531e7 41dc3ccb16890622347bcb6bd45a9323
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 48 of 50 'renew subscription' requests in subscriptions took 1,406 ms longer than usual in calls to
      #   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 6e-30)
      # Traces: 6a8be459448bc30e59db8562e233f5d4 8df10fae33e35cb190883636e6c76f30 202fba46d5cd22ff2697197bbfb7f83e

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "7c845cff29189ba558a0f2dffac3a749fc9958e0"
keywords: [dependency, process]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# quote, 1 s after the onset: 194 of 197 'POST /getquote' requests in quote took 513 ms longer than usual in its own
#   work (baseline 0.0%, control 0.0%), which is 100% of the added time
# shipping, 1 s after the onset: 194 of 197 'POST /get-quote' requests in shipping took 512 ms longer than usual in
#   calls to quote (baseline 1.6%, control 1.0%), which is 100% of the added time
# frontend-proxy, 2 s after the onset: 134 of 138 'POST /api/checkout' requests in frontend-proxy took 1,433 ms longer
#   than usual in calls to frontend (baseline 0.0%, control 0.0%), which is 100% of the added time
# frontend, 2 s after the onset: 134 of 138 'POST /api/checkout' requests in frontend took 1,432 ms longer than usual in
#   calls to checkout (baseline 0.0%, control 0.0%), which is 100% of the added time
# checkout, 2 s after the onset: 134 of 138 'POST /orders' requests in checkout took 512 ms longer than usual in calls
#   to shipping (baseline 0.0%, control 0.0%), which is 35% of the added time
# subscriptions, 2 s after the onset: 48 of 50 'renew subscription' requests in subscriptions took 1,406 ms longer than
#   usual in calls to frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added time
# payment (not in the chain), 2 s after the onset: 130 of 134 'POST /charge' requests in payment took 492 ms longer than
#   usual in its own work (baseline 0.0%, control 0.0%), which is 100% of the added time
# sequencer (not in the chain), 5 s after the onset: 128 of 136 'POST /order-numbers' requests in sequencer took 515 ms
#   longer than usual in its own work (baseline 4.3%, control 0.0%), which is 100% of the added time

# Candidates for the origin, ranked without the place of injection:
# 1. quote (53.525)
# 2. sequencer (42.439)
# 3. payment (31.997)
# 4. checkout (0.274)
# 5. shipping (0.073)
