status: model-labelled
by: claude
accepted_as: sha256-1523154e4968

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: FrontendErrors, frontend error_rate is 3.6% (> 2.0% for 5s), 15 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: product-catalog
  # 232 of 830 'GET product-catalog' calls from frontend failed at product-catalog (baseline 0.0%, control 0.0%);
  #   product-catalog had 4 Exited events, against 0; product-catalog had 4 MemoryLimitExceeded events, against 0;
  #   product-catalog had 4 Restarting events, against 0 (p = 2e-91)
  # Traces: 549ea1d95afdfb9b5ac599e66ea597f1 d83ff9340058d8a9fe8eab1123f16e47 693196701234f99bc1ba7e016152f5fe

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: product-catalog
      effect: frontend
      kind: call
      required: true
      # 98 of 574 'GET /api/products/{id}' requests in frontend failed in calls to product-catalog (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors; they retried 1.0 times each (p = 5e-41)
      # Traces: 834b7303699faa9cf56c7730355f35ad 1f8aa56a9506472a81747c7849739bdd 0887a2291aadb2a67671da78925f3d07
    - cause: product-catalog
      effect: checkout
      kind: call
      required: true
      # 30 of 190 'POST /orders' requests in checkout failed in calls to product-catalog (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors; they retried 1.0 times each (p = 5e-13)
      # Traces: 45273684696e903d5629a5016eb10eff e2a328be7c1993ac2118da12d4ab18bd e6d32e3ccea83b7579c660b0e53adeac
    - cause: product-catalog
      effect: recommendation
      kind: call
      required: true
      # 29 of 168 'GET /recommendations' requests in recommendation failed in calls to product-catalog (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 1e-11)
      # Traces: c9daf1b637a08d924eb32e0bcbce0ecf 7d3999eea4dca6c1e83d9810a5245e29 fb0a4e7430a872ff5e3d3215008ebb4b
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 98 of 574 'GET /api/products/{id}' requests in frontend-proxy failed in calls to frontend (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 5e-41)
      # Traces: 834b7303699faa9cf56c7730355f35ad 1f8aa56a9506472a81747c7849739bdd 0887a2291aadb2a67671da78925f3d07
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 30 of 190 'POST /api/checkout' requests in frontend failed in calls to checkout (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors (p = 5e-13)
      # Traces: 45273684696e903d5629a5016eb10eff e2a328be7c1993ac2118da12d4ab18bd e6d32e3ccea83b7579c660b0e53adeac
    - cause: recommendation
      effect: frontend
      kind: swallowed
      required: false
      # 29 of 168 'GET recommendation' calls from frontend failed at recommendation (baseline 0.0%, control 0.0%);
      #   frontend answered all the same (p = 1e-11)
      # Traces: c9daf1b637a08d924eb32e0bcbce0ecf 7d3999eea4dca6c1e83d9810a5245e29 fb0a4e7430a872ff5e3d3215008ebb4b

# The commit that caused it, and words that a right explanation is likely to use.
culprit: dd8378c251ce832f4409a9c6eb7545e5eb8c0de3
keywords: [memory, batch]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# product-catalog, 10 s after the onset: 232 of 830 'GET product-catalog' calls from frontend failed at product-catalog
#   (baseline 0.0%, control 0.0%)
# checkout, 10 s after the onset: 30 of 190 'POST /orders' requests in checkout failed in calls to product-catalog
#   (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend-proxy, 10 s after the onset: 98 of 574 'GET /api/products/{id}' requests in frontend-proxy failed in calls to
#   frontend (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 10 s after the onset: 98 of 574 'GET /api/products/{id}' requests in frontend failed in calls to
#   product-catalog (baseline 0.0%, control 0.0%), which is 100% of the added errors
# recommendation, 21 s after the onset: 29 of 168 'GET /recommendations' requests in recommendation failed in calls to
#   product-catalog (baseline 0.0%, control 0.0%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. product-catalog (47.777)
# 2. recommendation (2.285)
# 3. checkout (2.102)
# 4. frontend (0.564)
# 5. frontend-proxy (0.424)
# 6. currency (0.133)
# 7. shipping (0.091)
# 8. cart (0.008)
# 9. price-cache (0.007)
# 10. valkey-cart (0.002)
