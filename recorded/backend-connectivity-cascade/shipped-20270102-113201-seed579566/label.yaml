status: model-labelled
by: claude
accepted_as: sha256-cb18de0ff515

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 16.8% (> 3.0% for 5s), 7 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: cart
  # 176 of 178 'POST /cart/items' requests in cart failed in calls to valkey-cart (baseline 0.0%, control 0.0%), which
  #   is 100% of the added errors (p = 4e-141)
  # Traces: dfca8b0d6b0cf96070c74045da11176a dcc359e393339ce0fd3e92053925af3c f3fb6847197b5082ff9c53dc81200d5e

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: cart
      effect: frontend
      kind: call
      required: true
      # 176 of 178 'POST /api/cart' requests in frontend failed in calls to cart (baseline 0.0%, control 0.0%), which is
      #   100% of the added errors (p = 4e-141)
      # Traces: dfca8b0d6b0cf96070c74045da11176a dcc359e393339ce0fd3e92053925af3c f3fb6847197b5082ff9c53dc81200d5e
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 176 of 178 'POST /api/cart' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors (p = 4e-141)
      # Traces: dfca8b0d6b0cf96070c74045da11176a dcc359e393339ce0fd3e92053925af3c f3fb6847197b5082ff9c53dc81200d5e
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 29 of 30 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 3e-20)
      # Traces: 88707cab2805faa1a6b9b44ea0d6bedd 19e4ff625946121b276189084c026dfc f589c860852891e03ea4e8db0881e33e

# The commit that caused it, and words that a right explanation is likely to use.
culprit: c0c88054069e48ba6f7d7ec7105d39b765cec4e1
keywords: [write, connection]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 0 s after the onset: 176 of 178 'POST /api/cart' requests in frontend-proxy failed in calls to
#   frontend (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 0 s after the onset: 176 of 178 'POST /api/cart' requests in frontend failed in calls to cart (baseline
#   0.0%, control 0.0%), which is 100% of the added errors
# cart, 0 s after the onset: 176 of 178 'POST /cart/items' requests in cart failed in calls to valkey-cart (baseline
#   0.0%, control 0.0%), which is 100% of the added errors
# valkey-cart (not in the chain), 0 s after the onset: 176 of 178 'HINCRBY' calls from cart failed at valkey-cart
#   (baseline 0.0%, control 0.0%)
# subscriptions, 1 s after the onset: 29 of 30 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors
# postgres (not in the chain), 6 s after the onset: 45 of 47 calls from sequencer failed at postgres (baseline 1.2%,
#   control 27.2%)
# sequencer (not in the chain), 10 s after the onset: 200 of 202 requests in sequencer took 4,000 ms longer than usual
#   in its own work (baseline 1.2%, control 62.8%), which is 100% of the added time
# payment (not in the chain), 12 s after the onset: 195 of 221 requests in payment failed in its own work (baseline
#   0.0%, control 57.9%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. valkey-cart (37.04)
# 2. sequencer (23.144)
# 3. cart (9.844)
# 4. currency (7.284)
# 5. payment (6.172)
# 6. quote (2.03)
# 7. frontend (0.6)
# 8. frontend-proxy (0.52)
# 9. subscriptions (0.424)
# 10. postgres (0.311)
