status: model-labelled
by: claude
accepted_as: sha256-90afb030d44d

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: CheckoutErrors, checkout error_rate is 42.9% (> 10.0% for 5s), 14 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: shipping
  # 36 of 289 'POST shipping' calls from checkout failed at shipping (baseline 0.0%, control 0.0%); shipping had 12
  #   Unhealthy events, against 1; restarts of shipping rose from 0 to 2 (p = 4e-13)
  # Traces: 3aac4a7503d0f083cce0528d022762fe dede1446d114273f1ecd16f3d6ad1e30 a1043d98b1d64b80a09ef540801cfbcf

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: shipping
      effect: checkout
      kind: call
      required: true
      # 36 of 157 'POST /orders' requests in checkout failed in calls to shipping (baseline 0.0%, control 0.0%), which
      #   is 100% of the added errors (p = 5e-13)
      # Traces: 3aac4a7503d0f083cce0528d022762fe dede1446d114273f1ecd16f3d6ad1e30 a1043d98b1d64b80a09ef540801cfbcf
    - cause: shipping
      effect: frontend
      kind: call
      required: true
      # 16 of 57 'GET /api/shipping' requests in frontend failed in calls to shipping (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors (p = 1e-05)
      # Traces: 7b1ca106d96b3322652e8a6cc16fac51 51f7b41573bf6d845ba85dc70621e430 19afe90056030083e6b9d9cfa3838e62
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 36 of 157 'POST /api/checkout' requests in frontend failed in calls to checkout (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors (p = 5e-13)
      # Traces: 3aac4a7503d0f083cce0528d022762fe dede1446d114273f1ecd16f3d6ad1e30 a1043d98b1d64b80a09ef540801cfbcf
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 36 of 157 'POST /api/checkout' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors (p = 5e-13)
      # Traces: 3aac4a7503d0f083cce0528d022762fe dede1446d114273f1ecd16f3d6ad1e30 a1043d98b1d64b80a09ef540801cfbcf
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: false
      # 10 of 38 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 1e-04)
      # Traces: 3aac4a7503d0f083cce0528d022762fe dede1446d114273f1ecd16f3d6ad1e30 7d68de13c20e6fca33672dfd16eb1275

# The commit that caused it, and words that a right explanation is likely to use.
culprit: f53a366ce145c8df52933fe24a43f669fd485679
keywords: [liveness, probe, restart]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 8 s after the onset: 36 of 157 'POST /api/checkout' requests in frontend-proxy failed in calls to
#   frontend (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 8 s after the onset: 36 of 157 'POST /api/checkout' requests in frontend failed in calls to checkout
#   (baseline 0.0%, control 0.0%), which is 100% of the added errors
# checkout, 8 s after the onset: 36 of 157 'POST /orders' requests in checkout failed in calls to shipping (baseline
#   0.0%, control 0.0%), which is 100% of the added errors
# shipping, 9 s after the onset: 36 of 289 'POST shipping' calls from checkout failed at shipping (baseline 0.0%,
#   control 0.0%)

# Candidates for the origin, ranked without the place of injection:
# 1. shipping (10.055)
# 2. checkout (2.099)
# 3. subscriptions (1.0)
# 4. frontend (0.557)
# 5. frontend-proxy (0.45)
# 6. payment (0.342)
# 7. currency (0.084)
# 8. cart (0.079)
