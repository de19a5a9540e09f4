# Draft 5e409082ba84. Once edited, it is never overwritten.
# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)
status: derived
by: ""

# Paged: ShippingLatency, shipping mean_ms is 106 ms (> 50 ms for 5s), 13 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: quote
  # 175 of 227 'POST quote' calls from shipping took 126 ms longer than usual at quote (baseline 0.0%, control 0.4%);
  #   cpu.throttled of quote rose from 0.0512 to 0.921; cpu.usage of quote rose from 0.0198 to 0.0398 (p = 3e-88)
  # Traces: e4f9030b82412713f59c6b5721c9427d d594b4679ec8d47c9e501fcbf6cba6dd 7da2fe190a00400bc1cd592e61dd3258

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: quote
      effect: shipping
      kind: call
      required: true
      # 175 of 227 'POST /get-quote' requests in shipping took 126 ms longer than usual in calls to quote (baseline
      #   0.0%, control 0.4%), which is 100% of the added time (p = 3e-88)
      # Traces: e4f9030b82412713f59c6b5721c9427d d594b4679ec8d47c9e501fcbf6cba6dd 7da2fe190a00400bc1cd592e61dd3258
    - cause: shipping
      effect: frontend
      kind: call
      required: true
      # 86 of 113 'GET /api/shipping' requests in frontend took 147 ms longer than usual in calls to shipping (baseline
      #   2.3%, control 1.8%), which is 100% of the added time (p = 2e-39)
      # Traces: 560af758a2a43e283a676c0b2b4c38b3 d594b4679ec8d47c9e501fcbf6cba6dd 6d8d57f41fc0426d914ba487ca9772b7
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 86 of 113 'GET /api/shipping' requests in frontend-proxy took 148 ms longer than usual in calls to frontend
      #   (baseline 6.8%, control 2.7%), which is 100% of the added time (p = 6e-36)
      # Traces: 560af758a2a43e283a676c0b2b4c38b3 d594b4679ec8d47c9e501fcbf6cba6dd 6d8d57f41fc0426d914ba487ca9772b7

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "5ca7161c479d27847dba6eccd512f155e25cb0db"
keywords: [cpu, process]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# shipping, 0 s after the onset: 175 of 227 'POST /get-quote' requests in shipping took 126 ms longer than usual in
#   calls to quote (baseline 0.0%, control 0.4%), which is 100% of the added time
# quote, 0 s after the onset: 175 of 227 'POST quote' calls from shipping took 126 ms longer than usual at quote
#   (baseline 0.0%, control 0.4%)
# frontend, 5 s after the onset: 86 of 113 'GET /api/shipping' requests in frontend took 147 ms longer than usual in
#   calls to shipping (baseline 2.3%, control 1.8%), which is 100% of the added time
# frontend-proxy, 6 s after the onset: 86 of 113 'GET /api/shipping' requests in frontend-proxy took 148 ms longer than
#   usual in calls to frontend (baseline 6.8%, control 2.7%), which is 100% of the added time

# Candidates for the origin, ranked without the place of injection:
# 1. quote (22.005)
# 2. shipping (4.583)
