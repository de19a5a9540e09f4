status: model-labelled
by: claude
accepted_as: sha256-36e9a1f92fa8

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 21.6% (> 3.0% for 5s), 12 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: cart
  # 159 of 195 'GET /cart' requests in cart failed in its own work (baseline 0.0%, control 0.0%), which is 100% of the
  #   added errors; memory.usage of cart rose from 5.08e+07 to 2.35e+08 (p = 8e-87)
  # Traces: b1ee625e3344e1f4df734585be2dd969 dae11304ffdccaf787fddfdaea661b66 548871cb2144cfa36071f2ba0601a4d7

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: cart
      effect: checkout
      kind: call
      required: true
      # 100 of 122 'POST /orders' requests in checkout failed in calls to cart (baseline 0.0%, control 0.0%), which is
      #   100% of the added errors (p = 8e-55)
      # Traces: b1ee625e3344e1f4df734585be2dd969 9abad1fc274678eae8045c8a36b8805a a2c5a30d9d4a725579d6b3f45d40be65
    - cause: cart
      effect: frontend
      kind: call
      required: true
      # 59 of 73 'GET /api/cart' requests in frontend failed in calls to cart (baseline 0.0%, control 0.0%), which is
      #   100% of the added errors (p = 5e-32)
      # Traces: 6f899ef7c5eb6aeb41811c286527ee51 dae11304ffdccaf787fddfdaea661b66 b4aae6a0a6acdc2b997690dc995b8f55
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 100 of 122 'POST /api/checkout' requests in frontend failed in calls to checkout (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors (p = 8e-55)
      # Traces: b1ee625e3344e1f4df734585be2dd969 9abad1fc274678eae8045c8a36b8805a a2c5a30d9d4a725579d6b3f45d40be65
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 100 of 122 'POST /api/checkout' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors (p = 8e-55)
      # Traces: b1ee625e3344e1f4df734585be2dd969 9abad1fc274678eae8045c8a36b8805a a2c5a30d9d4a725579d6b3f45d40be65
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 26 of 32 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 1e-14)
      # Traces: b1ee625e3344e1f4df734585be2dd969 dfa99679431ec0fd8422215a756162b1 f3fef13b3ac5b17945d9c0349fc5616a

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "58fbcc03d98614110bf87906a52b480ee557fe64"
keywords: [memory]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# cart, 6 s after the onset: 159 of 195 'GET /cart' requests in cart failed in its own work (baseline 0.0%, control
#   0.0%), which is 100% of the added errors
# frontend-proxy, 6 s after the onset: 100 of 122 'POST /api/checkout' requests in frontend-proxy failed in calls to
#   frontend (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 6 s after the onset: 100 of 122 'POST /api/checkout' requests in frontend failed in calls to checkout
#   (baseline 0.0%, control 0.0%), which is 100% of the added errors
# checkout, 6 s after the onset: 100 of 122 'POST /orders' requests in checkout failed in calls to cart (baseline 0.0%,
#   control 0.0%), which is 100% of the added errors
# subscriptions, 6 s after the onset: 26 of 32 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. cart (32.675)
# 2. checkout (0.671)
# 3. frontend (0.6)
# 4. frontend-proxy (0.52)
# 5. subscriptions (0.424)
# 6. currency (0.1)
