status: model-labelled
by: claude
accepted_as: sha256-e31a2d729d37

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 17.0% (> 3.0% for 5s), 14 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: payment
  # 134 of 170 'POST /charge' requests in payment failed in its own work (baseline 0.0%, control 0.0%), which is 100% of
  #   the added errors; log.disk.used_percent of payment rose from 41.9 to 100 (p = 5e-69)
  # Traces: 8bfc0f1f8dbcea66c30a57278135e4f4 e6021f96d2dc82707bea5db846978112 fcb3e5e77ccd7a80697a0be842b292be

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: payment
      effect: checkout
      kind: call
      required: true
      # 134 of 170 'POST /orders' requests in checkout failed in calls to payment (baseline 0.0%, control 0.0%), which
      #   is 100% of the added errors (p = 5e-69)
      # Traces: 8bfc0f1f8dbcea66c30a57278135e4f4 e6021f96d2dc82707bea5db846978112 fcb3e5e77ccd7a80697a0be842b292be
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 134 of 170 'POST /api/checkout' requests in frontend failed in calls to checkout (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors (p = 5e-69)
      # Traces: 8bfc0f1f8dbcea66c30a57278135e4f4 e6021f96d2dc82707bea5db846978112 fcb3e5e77ccd7a80697a0be842b292be
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 134 of 170 'POST /api/checkout' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors (p = 5e-69)
      # Traces: 8bfc0f1f8dbcea66c30a57278135e4f4 e6021f96d2dc82707bea5db846978112 fcb3e5e77ccd7a80697a0be842b292be
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 28 of 36 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 4e-15)
      # Traces: 8bfc0f1f8dbcea66c30a57278135e4f4 1b7a57571d648b7b30550688c7510b97 6d23751da4a40f94cc498b6e1b7c1bd0

# The commit that caused it, and words that a right explanation is likely to use.
culprit: null
keywords: [log, quota]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 8 s after the onset: 134 of 170 'POST /api/checkout' requests in frontend-proxy failed in calls to
#   frontend (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 8 s after the onset: 134 of 170 'POST /api/checkout' requests in frontend failed in calls to checkout
#   (baseline 0.0%, control 0.0%), which is 100% of the added errors
# checkout, 8 s after the onset: 134 of 170 'POST /orders' requests in checkout failed in calls to payment (baseline
#   0.0%, control 0.0%), which is 100% of the added errors
# payment, 8 s after the onset: 134 of 170 'POST /charge' requests in payment failed in its own work (baseline 0.0%,
#   control 0.0%), which is 100% of the added errors
# subscriptions, 8 s after the onset: 28 of 36 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. payment (30.387)
# 2. checkout (0.671)
# 3. frontend (0.6)
# 4. frontend-proxy (0.52)
# 5. subscriptions (0.424)
