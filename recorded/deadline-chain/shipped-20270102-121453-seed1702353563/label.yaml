status: model-labelled
by: claude
accepted_as: sha256-dc03c002ce9f

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 8.2% (> 3.0% for 5s), 11 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: quote
  # 176 of 178 'POST /getquote' requests in quote took 2,400 ms longer than usual in its own work (baseline 0.0%,
  #   control 0.0%), which is 100% of the added time; http.server.active_requests of quote rose from 0 to 15;
  #   http.server.request.duration of quote rose from 0.00102 to 2.37 (p = 1e-125)
  # Traces: c302348cda058324a11849209e126b89 7ffc3900acc9a9a81464ed1d8b3580c4 20c02bfc118a9cc4b36814c7dfbd14ee

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: quote
      effect: shipping
      kind: call
      required: true
      # 177 of 179 'POST /get-quote' requests in shipping took 2,400 ms longer than usual in calls to quote (baseline
      #   0.8%, control 0.0%), which is 100% of the added time (p = 1e-123)
      # Traces: 5aa15ca636e97a2a5f63c7f302409681 e16c461ccc600a5d530421c23d62df0f c4c46662a467f1413ec3243ca81a6b00
    - cause: shipping
      effect: checkout
      kind: call
      required: true
      # 118 of 119 'POST /orders' requests in checkout took 2,400 ms longer than usual in calls to shipping (baseline
      #   0.0%, control 0.0%), which is 100% of the added time (p = 3e-84)
      # Traces: 5aa15ca636e97a2a5f63c7f302409681 7ffc3900acc9a9a81464ed1d8b3580c4 20c02bfc118a9cc4b36814c7dfbd14ee
    - cause: shipping
      effect: frontend
      kind: call
      required: true
      # 59 of 60 'GET /api/shipping' requests in frontend took 2,400 ms longer than usual in calls to shipping (baseline
      #   4.5%, control 0.0%), which is 100% of the added time (p = 2e-38)
      # Traces: 84b6ee5493970945c789d88e6516869b e16c461ccc600a5d530421c23d62df0f 44a5fe521f7545bd725cefa9362cc102
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 118 of 119 'POST /api/checkout' requests in frontend took 2,375 ms longer than usual in calls to checkout
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 4e-84)
      # Traces: 5aa15ca636e97a2a5f63c7f302409681 7ffc3900acc9a9a81464ed1d8b3580c4 20c02bfc118a9cc4b36814c7dfbd14ee
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 118 of 119 'POST /api/checkout' requests in frontend-proxy took 2,500 ms longer than usual in calls to frontend
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 4e-84)
      # Traces: 5aa15ca636e97a2a5f63c7f302409681 7ffc3900acc9a9a81464ed1d8b3580c4 20c02bfc118a9cc4b36814c7dfbd14ee
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 30 of 30 'renew subscription' requests in subscriptions took 2,502 ms longer than usual in calls to
      #   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 3e-22)
      # Traces: c302348cda058324a11849209e126b89 d34f4efa2e9221261f6436c8ee872234 d7dd855335fe999af7e69d7bc2c50728

# The commit that caused it, and words that a right explanation is likely to use.
culprit: fe4d00b5d6a7a9bbbe22e41fdfe020bf32572213
keywords: ["rate limit", timeout]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# shipping, 1 s after the onset: 177 of 179 'POST /get-quote' requests in shipping took 2,400 ms longer than usual in
#   calls to quote (baseline 0.8%, control 0.0%), which is 100% of the added time
# quote, 1 s after the onset: 176 of 178 'POST /getquote' requests in quote took 2,400 ms longer than usual in its own
#   work (baseline 0.0%, control 0.0%), which is 100% of the added time
# frontend-proxy, 1 s after the onset: 118 of 119 'POST /api/checkout' requests in frontend-proxy took 2,500 ms longer
#   than usual in calls to frontend (baseline 0.0%, control 0.0%), which is 100% of the added time
# frontend, 1 s after the onset: 118 of 119 'POST /api/checkout' requests in frontend took 2,375 ms longer than usual in
#   calls to checkout (baseline 0.0%, control 0.0%), which is 100% of the added time
# checkout, 1 s after the onset: 118 of 119 'POST /orders' requests in checkout took 2,400 ms longer than usual in calls
#   to shipping (baseline 0.0%, control 0.0%), which is 100% of the added time
# subscriptions, 1 s after the onset: 30 of 30 'renew subscription' requests in subscriptions took 2,502 ms longer than
#   usual in calls to frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added time

# Candidates for the origin, ranked without the place of injection:
# 1. quote (73.261)
# 2. frontend-proxy (0.572)
# 3. subscriptions (0.424)
# 4. shipping (0.073)
# 5. checkout (0.067)
# 6. frontend (0.06)
# 7. email (0.013)
