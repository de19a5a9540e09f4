status: model-labelled
by: claude
accepted_as: sha256-19b1dce414f6

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: FrontendLatency, frontend mean_ms is 290 ms (> 150 ms for 5s), 10 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: config
  # 416 of 427 'GET /flags' requests in config took 762 ms longer than usual in its own work (baseline 0.0%, control
  #   0.0%), which is 100% of the added time; http.server.active_requests of config rose from 0 to 22.5;
  #   http.server.request.duration of config rose from 0.000658 to 0.903; process.runtime.gc.time of config rose from
  #   9.39e-05 to 0.000294 (p = 2e-147)
  # Traces: 275fb97456a1170aa4ade07337c71c3a 8a8928da8e2aea6c35dea35969fe9750 83cde1bf54266af55835f3ddf1d518a3

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: config
      effect: recommendation
      kind: call
      required: true
      # 158 of 195 'GET /recommendations' requests in recommendation took 614 ms longer than usual in calls to config
      #   (baseline 0.0%, control 1.1%), which is 99% of the added time (p = 8e-53)
      # Traces: 275fb97456a1170aa4ade07337c71c3a 6fe09782e2acaa0c4292a43eed12628c 28b7acc79ae8c7c16697ebb95b4ac391
    - cause: config
      effect: cart
      kind: call
      required: true
      # 120 of 230 'POST /cart/items' requests in cart took 833 ms longer than usual in calls to config (baseline 0.0%,
      #   control 0.0%), which is 100% of the added time (p = 3e-57)
      # Traces: 419e9ca6aa7c8a4396e11964ac772b1f 63db7946386204ddc16cc8fccc3c6db1 ed0bbc5b94d0a7593854ac794d2d87c3
    - cause: config
      effect: ad
      kind: call
      required: true
      # 51 of 90 'GET /ads' requests in ad took 719 ms longer than usual in calls to config (baseline 0.0%, control
      #   0.0%), which is 100% of the added time (p = 4e-25)
      # Traces: 9a7d57ac47e8ce6fbca98695f1c7ff61 daef3e36edc954a2e1ce2393b834d6bc d99696b9514b5124de7d4c1a1e95faf8
    - cause: config
      effect: frontend
      kind: call
      required: true
      # 44 of 61 'GET /' requests in frontend took 859 ms longer than usual in calls to config (baseline 0.0%, control
      #   0.0%), which is 100% of the added time (p = 4e-23)
      # Traces: 2478e5932df8d8b6f60c0e2bc3670bba 658c99cbf7b21770508c8ca0718212cc 32f1b2955e26fe7da1300bb394809a77
    - cause: config
      effect: checkout
      kind: call
      required: true
      # 43 of 116 'POST /orders' requests in checkout took 1,000 ms longer than usual in calls to config (baseline 0.0%,
      #   control 0.0%), which is 99% of the added time (p = 6e-15)
      # Traces: 1ebf7f6fbbd25121de596012f86950c8 f9871869af807f8028f17692d1f65f2d e4dfbf0508136bf57b67ed1c1a606039
    - cause: recommendation
      effect: frontend
      kind: call
      required: true
      # 59 of 90 'GET /api/recommendations' requests in frontend took 803 ms longer than usual in calls to
      #   recommendation (baseline 1.6%, control 3.3%), which is 99% of the added time; they retried 1.8 times each (p =
      #   3e-25)
      # Traces: 4ec080ab0191fa2c6c79a739afa13dae f569633c1507a6a2ea682e10f7797e6f 28b7acc79ae8c7c16697ebb95b4ac391
    - cause: cart
      effect: frontend
      kind: call
      required: true
      # 121 of 229 'POST /api/cart' requests in frontend took 811 ms longer than usual in calls to cart (baseline 0.0%,
      #   control 0.4%), which is 100% of the added time (p = 3e-56)
      # Traces: 419e9ca6aa7c8a4396e11964ac772b1f 63db7946386204ddc16cc8fccc3c6db1 ed0bbc5b94d0a7593854ac794d2d87c3
    - cause: ad
      effect: frontend
      kind: call
      required: true
      # 54 of 90 'GET /api/data' requests in frontend took 705 ms longer than usual in calls to ad (baseline 4.6%,
      #   control 7.8%), which is 100% of the added time (p = 2e-17)
      # Traces: 9a7d57ac47e8ce6fbca98695f1c7ff61 daef3e36edc954a2e1ce2393b834d6bc d99696b9514b5124de7d4c1a1e95faf8
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 127 of 229 'POST /api/cart' requests in frontend-proxy took 794 ms longer than usual in calls to frontend
      #   (baseline 0.0%, control 0.4%), which is 100% of the added time (p = 3e-60)
      # Traces: 0656f3ac944f8e4532612dcc6e8ef406 63db7946386204ddc16cc8fccc3c6db1 49529d98ddd3380d3887e3774e04d402
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 43 of 116 'POST /api/checkout' requests in frontend took 976 ms longer than usual in calls to checkout (baseline
      #   0.0%, control 0.0%), which is 100% of the added time (p = 6e-15)
      # Traces: 1ebf7f6fbbd25121de596012f86950c8 3fdba793b2ede84d7641f89d5bfd04a4 e4dfbf0508136bf57b67ed1c1a606039
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 21 of 30 'renew subscription' requests in subscriptions took 993 ms longer than usual in calls to frontend-proxy
      #   (baseline 0.0%, control 0.0%), which is 98% of the added time (p = 8e-12)
      # Traces: 46a8457406d448154b1d69378464efed 5c1ece8417b25706b7024e500ab33104 49529d98ddd3380d3887e3774e04d402

# The commit that caused it, and words that a right explanation is likely to use.
culprit: fdb443df5d4bb748f689294f291856ae4b3042e5
keywords: [lock, flags]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# config, 0 s after the onset: 416 of 427 'GET /flags' requests in config took 762 ms longer than usual in its own work
#   (baseline 0.0%, control 0.0%), which is 100% of the added time
# recommendation, 0 s after the onset: 158 of 195 'GET /recommendations' requests in recommendation took 614 ms longer
#   than usual in calls to config (baseline 0.0%, control 1.1%), which is 99% of the added time
# frontend-proxy, 1 s after the onset: 127 of 229 'POST /api/cart' requests in frontend-proxy took 794 ms longer than
#   usual in calls to frontend (baseline 0.0%, control 0.4%), which is 100% of the added time
# frontend, 1 s after the onset: 121 of 229 'POST /api/cart' requests in frontend took 811 ms longer than usual in calls
#   to cart (baseline 0.0%, control 0.4%), which is 100% of the added time
# ad, 2 s after the onset: 51 of 90 'GET /ads' requests in ad took 719 ms longer than usual in calls to config (baseline
#   0.0%, control 0.0%), which is 100% of the added time
# cart, 2 s after the onset: 120 of 230 'POST /cart/items' requests in cart took 833 ms longer than usual in calls to
#   config (baseline 0.0%, control 0.0%), which is 100% of the added time
# checkout, 3 s after the onset: 43 of 116 'POST /orders' requests in checkout took 1,000 ms longer than usual in calls
#   to config (baseline 0.0%, control 0.0%), which is 99% of the added time
# subscriptions, 3 s after the onset: 21 of 30 'renew subscription' requests in subscriptions took 993 ms longer than
#   usual in calls to frontend-proxy (baseline 0.0%, control 0.0%), which is 98% of the added time

# Candidates for the origin, ranked without the place of injection:
# 1. config (73.175)
# 2. checkout (0.611)
# 3. valkey-cart (0.594)
# 4. recommendation (0.587)
# 5. sequencer (0.382)
# 6. frontend (0.327)
# 7. product-catalog (0.278)
# 8. payment (0.202)
# 9. currency (0.199)
# 10. shipping (0.151)
