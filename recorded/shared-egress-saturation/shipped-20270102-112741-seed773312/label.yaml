status: model-labelled
by: claude
accepted_as: sha256-3ff5dc2695b9

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: FrontendErrors, frontend error_rate is 10.9% (> 2.0% for 5s), 11 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: egress-gateway
  # 394 of 436 'POST /partners/{partner}' requests in egress-gateway took 955 ms longer than usual in its own work
  #   (baseline 0.0%, control 0.0%), which is 100% of the added time; pool.requests.waiting of egress-gateway rose from
  #   0 to 14.8; pool.wait_time of egress-gateway rose from 0.000206 to 1; http.server.active_requests of egress-gateway
  #   rose from 3 to 30.8 (p = 3e-240)
  # Traces: 24e3b332cae4ec50ea043169a83febab 9de67c4eddf047f42d626d467d0a1efc 6cf9ca1c84864ee152af3c058d816525

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: shipping

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: shipping
      effect: egress-gateway
      kind: trigger
      required: false
      # shipping was changed, and uses egress-gateway; 16 of 28 'POST egress-gateway' calls from shipping took 957 ms
      #   longer than usual at egress-gateway (baseline 0.0%, control 0.0%); process.runtime.gc.time of shipping rose
      #   from 0.000168 to 0.000337
    - cause: egress-gateway
      effect: payment
      kind: call
      required: true
      # 132 of 145 'POST /charge' requests in payment took 1,002 ms longer than usual in calls to egress-gateway
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 3e-82)
      # Traces: 24e3b332cae4ec50ea043169a83febab 412411ca9fbaa6dd837fa928218dbb33 4fd27e48202e14e5b49c70ed28ae2b9f
    - cause: egress-gateway
      effect: price-cache
      kind: call
      required: true
      # 37 of 705 'GET /prices' requests in price-cache took 500 ms longer than usual in calls to egress-gateway
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 1e-11)
      # Traces: 03f488b7fb8a7aad2aa7b289ac4929fb e872a5e71b13c3aa622f96c6e1c0d194 3044b4b905636dc5e6b3a5b380eab97a
    - cause: egress-gateway
      effect: ad
      kind: call
      required: true
      # 27 of 110 'GET /ads' requests in ad failed in calls to egress-gateway (baseline 0.0%, control 0.0%), which is
      #   100% of the added errors (p = 1e-10)
      # Traces: e2182d366e9d2ba20a9e579608eb31bc 3b790e565b74306dee867137c88f6287 68914608b14a03b460f549ea2e11e681
    - cause: payment
      effect: checkout
      kind: call
      required: true
      # 131 of 145 'POST /orders' requests in checkout took 1,005 ms longer than usual in calls to payment (baseline
      #   0.0%, control 0.0%), which is 88% of the added time (p = 7e-81)
      # Traces: 24e3b332cae4ec50ea043169a83febab c5e069960a8e4ab92fbd84c998d47272 4fd27e48202e14e5b49c70ed28ae2b9f
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 134 of 145 'POST /api/checkout' requests in frontend took 1,022 ms longer than usual in calls to checkout
      #   (baseline 0.0%, control 0.7%), which is 100% of the added time (p = 1e-82)
      # Traces: e68a2429d21232b1cdd844672b77132a 62ac2f957d112a61eab66e9c6a1ac73c 505576d470e28d5d928af681e5220092
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 133 of 145 'POST /api/checkout' requests in frontend-proxy took 1,025 ms longer than usual in calls to frontend
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 2e-83)
      # Traces: b940cc1dfbd4bfacd5294cf0705dfebf 3ada9b82de58fdf594db41a7cb7fd7ff 4fd27e48202e14e5b49c70ed28ae2b9f
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 33 of 36 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 3e-21)
      # Traces: b940cc1dfbd4bfacd5294cf0705dfebf 62ac2f957d112a61eab66e9c6a1ac73c 14fa0c3a250d657e128dc31d2f8d8c77

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "72890c676464ccd1be01013e513aa13997f0ef32"
keywords: [leak, connection, slots]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend, 1 s after the onset: 134 of 145 'POST /api/checkout' requests in frontend took 1,022 ms longer than usual in
#   calls to checkout (baseline 0.0%, control 0.7%), which is 100% of the added time
# egress-gateway, 1 s after the onset: 394 of 436 'POST /partners/{partner}' requests in egress-gateway took 955 ms
#   longer than usual in its own work (baseline 0.0%, control 0.0%), which is 100% of the added time
# shipping, 1 s after the onset: 10 of 22 'POST /ship-order' requests in shipping took 2,018 ms longer than usual in
#   calls to egress-gateway (baseline 0.0%, control 0.0%), which is 100% of the added time
# frontend-proxy, 3 s after the onset: 133 of 145 'POST /api/checkout' requests in frontend-proxy took 1,025 ms longer
#   than usual in calls to frontend (baseline 0.0%, control 0.0%), which is 100% of the added time
# payment, 3 s after the onset: 132 of 145 'POST /charge' requests in payment took 1,002 ms longer than usual in calls
#   to egress-gateway (baseline 0.0%, control 0.0%), which is 100% of the added time
# subscriptions, 3 s after the onset: 33 of 36 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors
# checkout, 3 s after the onset: 131 of 145 'POST /orders' requests in checkout took 1,005 ms longer than usual in calls
#   to payment (baseline 0.0%, control 0.0%), which is 88% of the added time
# ad, 4 s after the onset: 27 of 110 'GET /ads' requests in ad failed in calls to egress-gateway (baseline 0.0%, control
#   0.0%), which is 100% of the added errors
# price-cache, 4 s after the onset: 37 of 705 'GET /prices' requests in price-cache took 500 ms longer than usual in
#   calls to egress-gateway (baseline 0.0%, control 0.0%), which is 100% of the added time

# Candidates for the origin, ranked without the place of injection:
# 1. egress-gateway (81.555)
# 2. payment (0.808)
# 3. checkout (0.738)
# 4. frontend (0.6)
# 5. frontend-proxy (0.52)
# 6. subscriptions (0.424)
# 7. shipping (0.141)
# 8. email (0.1)
# 9. postgres (0.1)
# 10. product-catalog (0.1)
