status: model-labelled
by: claude
accepted_as: sha256-86ca95b7754d

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 6.4% (> 3.0% for 10s), 18 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: product-catalog
  # 72 of 859 'oteldemo.ProductCatalogService/GetProduct' requests in product-catalog failed in its own work (baseline
  #   0.0%, control 0.0%), which is 100% of the added errors (p = 7e-30)
  # Traces: 70cc92a34a34506db2732af321166893 3c43d0b12eabb31a40152a3f2317a544 f8059075aecec93031e69952780004d2

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: product-catalog
      effect: frontend
      kind: call
      required: true
      # 36 of 79 'GET /api/recommendations' requests in frontend failed in calls to product-catalog (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 2e-17)
      # Traces: 4ce33bb8ff4f38fd25588c7988a5e107 a2265f5ceaa3d03b528bee5913cbf679 72b843f163a9639298bbf566b65d8232
    - cause: product-catalog
      effect: checkout
      kind: call
      required: true
      # 12 of 82 'oteldemo.CheckoutService/PlaceOrder' requests in checkout failed in calls to product-catalog (baseline
      #   0.0%, control 0.0%), which is 100% of the added errors (p = 3e-05)
      # Traces: 5244ecbbce85a0cee07297d938dec390 78c1722f4acbee1f006475bf01b81052 2bec30f2d83c5c419aff07f294c96b2a
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 72 of 1085 'ingress' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control 0.0%), which
      #   is 100% of the added errors (p = 6e-29)
      # Traces: 70cc92a34a34506db2732af321166893 3c43d0b12eabb31a40152a3f2317a544 f8059075aecec93031e69952780004d2
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 12 of 82 'POST /api/checkout' requests in frontend failed in calls to checkout (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors (p = 3e-05)
      # Traces: 5244ecbbce85a0cee07297d938dec390 78c1722f4acbee1f006475bf01b81052 2bec30f2d83c5c419aff07f294c96b2a

# The commit that caused it, and words that a right explanation is likely to use.
culprit: null
keywords: [product]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 0 s after the onset: 72 of 1085 'ingress' requests in frontend-proxy failed in calls to frontend
#   (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 0 s after the onset: 36 of 79 'GET /api/recommendations' requests in frontend failed in calls to
#   product-catalog (baseline 0.0%, control 0.0%), which is 100% of the added errors
# product-catalog, 0 s after the onset: 72 of 859 'oteldemo.ProductCatalogService/GetProduct' requests in
#   product-catalog failed in its own work (baseline 0.0%, control 0.0%), which is 100% of the added errors
# checkout, 2 s after the onset: 12 of 82 'oteldemo.CheckoutService/PlaceOrder' requests in checkout failed in calls to
#   product-catalog (baseline 0.0%, control 0.0%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. product-catalog (2.761)
# 2. fraud-detection (0.1)
