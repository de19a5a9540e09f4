status: model-labelled
by: claude
accepted_as: sha256-d5008448d647

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: ShippingLatency, shipping mean_ms is 98 ms (> 70 ms for 5s), 13 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: quote
  # 188 of 229 'POST quote' calls from shipping took 121 ms longer than usual at quote (baseline 0.0%, control 0.9%);
  #   cpu.throttled of quote rose from 0.0115 to 0.951; cpu.usage of quote rose from 0.0125 to 0.0398 (p = 2e-96)
  # Traces: 6aaeeea94ed93bb265ce0aa6e7e563d2 7608f764e99cee472ee1e494318494c5 bf060f0ede9f6df08d0be199c99b8f84

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: quote
      effect: shipping
      kind: call
      required: true
      # 188 of 229 'POST /get-quote' requests in shipping took 121 ms longer than usual in calls to quote (baseline
      #   0.0%, control 0.9%), which is 100% of the added time (p = 2e-96)
      # Traces: 6aaeeea94ed93bb265ce0aa6e7e563d2 7608f764e99cee472ee1e494318494c5 bf060f0ede9f6df08d0be199c99b8f84
    - cause: shipping
      effect: frontend
      kind: call
      required: true
      # 89 of 112 'GET /api/shipping' requests in frontend took 137 ms longer than usual in calls to shipping (baseline
      #   0.0%, control 1.8%), which is 100% of the added time (p = 5e-43)
      # Traces: 19351ac95a8e62b053c1f1fd10bfef6c 31371721a49913dc37143c8428b9d094 43442720db53fef82e1f19b74020bbb6
    - cause: shipping
      effect: checkout
      kind: call
      required: false
      # 20 of 117 'POST /orders' requests in checkout took 313 ms longer than usual in calls to shipping (baseline 0.0%,
      #   control 0.0%), which is 94% of the added time (p = 3e-07)
      # Traces: b95c08d2c697ae2d2083a5b8b5d0b50d fe3451b78519820c9397a404e78883e2 5e784e047f4d8d75904c12a5e009f92b
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 90 of 112 'GET /api/shipping' requests in frontend-proxy took 136 ms longer than usual in calls to frontend
      #   (baseline 0.0%, control 1.8%), which is 100% of the added time (p = 7e-44)
      # Traces: 19351ac95a8e62b053c1f1fd10bfef6c 31371721a49913dc37143c8428b9d094 43442720db53fef82e1f19b74020bbb6
    - cause: checkout
      effect: frontend
      kind: call
      required: false
      # 20 of 117 'POST /api/checkout' requests in frontend took 304 ms longer than usual in calls to checkout (baseline
      #   0.0%, control 0.0%), which is 100% of the added time (p = 3e-07)
      # Traces: b95c08d2c697ae2d2083a5b8b5d0b50d fe3451b78519820c9397a404e78883e2 5e784e047f4d8d75904c12a5e009f92b

# The commit that caused it, and words that a right explanation is likely to use.
culprit: c2058fc5a6464b9da19fbdd96770522de945d8ad
keywords: [cpu, process]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# checkout, 5 s after the onset: 20 of 117 'POST /orders' requests in checkout took 313 ms longer than usual in calls to
#   shipping (baseline 0.0%, control 0.0%), which is 94% of the added time
# shipping, 5 s after the onset: 188 of 229 'POST /get-quote' requests in shipping took 121 ms longer than usual in
#   calls to quote (baseline 0.0%, control 0.9%), which is 100% of the added time
# quote, 5 s after the onset: 188 of 229 'POST quote' calls from shipping took 121 ms longer than usual at quote
#   (baseline 0.0%, control 0.9%)
# frontend-proxy, 6 s after the onset: 90 of 112 'GET /api/shipping' requests in frontend-proxy took 136 ms longer than
#   usual in calls to frontend (baseline 0.0%, control 1.8%), which is 100% of the added time
# frontend, 6 s after the onset: 89 of 112 'GET /api/shipping' requests in frontend took 137 ms longer than usual in
#   calls to shipping (baseline 0.0%, control 1.8%), which is 100% of the added time

# Candidates for the origin, ranked without the place of injection:
# 1. quote (26.263)
# 2. shipping (5.568)
# 3. config (0.003)
# 4. currency (0.003)
# 5. checkout (0.001)
