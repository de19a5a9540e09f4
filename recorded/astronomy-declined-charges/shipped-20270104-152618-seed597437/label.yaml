status: model-labelled
by: claude
accepted_as: sha256-e2a80cf04173

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: CheckoutErrors, checkout error_rate is 43.5% (> 10.0% for 10s), 12 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: payment
  # 40 of 76 'grpc.oteldemo.PaymentService/Charge' requests in payment failed in its own work (baseline 0.0%, control
  #   0.0%), which is 100% of the added errors (p = 9e-20)
  # Traces: fceb4e7150dcfd0b6b1e2ad235951adf c873e96b4b517c110163ffdb3ce6f44d b47a280e9a7fdfaa4a5efb011d0bab26

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: payment
      effect: checkout
      kind: call
      required: true
      # 40 of 75 'oteldemo.CheckoutService/PlaceOrder' requests in checkout failed in calls to payment (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 5e-20)
      # Traces: fceb4e7150dcfd0b6b1e2ad235951adf c873e96b4b517c110163ffdb3ce6f44d b47a280e9a7fdfaa4a5efb011d0bab26
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 40 of 76 'POST /api/checkout' requests in frontend failed in calls to checkout (baseline 0.0%, control 1.3%),
      #   which is 100% of the added errors (p = 2e-18)
      # Traces: fceb4e7150dcfd0b6b1e2ad235951adf c873e96b4b517c110163ffdb3ce6f44d b47a280e9a7fdfaa4a5efb011d0bab26
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 40 of 1078 'ingress' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control 0.1%), which
      #   is 100% of the added errors (p = 1e-14)
      # Traces: fceb4e7150dcfd0b6b1e2ad235951adf c873e96b4b517c110163ffdb3ce6f44d b47a280e9a7fdfaa4a5efb011d0bab26

# The commit that caused it, and words that a right explanation is likely to use.
culprit: null
keywords: [charge, token]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 0 s after the onset: 40 of 1078 'ingress' requests in frontend-proxy failed in calls to frontend
#   (baseline 0.0%, control 0.1%), which is 100% of the added errors
# frontend, 0 s after the onset: 40 of 76 'POST /api/checkout' requests in frontend failed in calls to checkout
#   (baseline 0.0%, control 1.3%), which is 100% of the added errors
# checkout, 0 s after the onset: 40 of 75 'oteldemo.CheckoutService/PlaceOrder' requests in checkout failed in calls to
#   payment (baseline 0.0%, control 0.0%), which is 100% of the added errors
# payment, 0 s after the onset: 40 of 76 'grpc.oteldemo.PaymentService/Charge' requests in payment failed in its own
#   work (baseline 0.0%, control 0.0%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. payment (12.722)
# 2. product-catalog (0.041)
