status: model-labelled
by: claude
accepted_as: sha256-958e208a346b

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: RenewalsFailing, subscriptions error_rate is 66.7% (> 20.0% for 4s), 9 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: frontend-proxy
  # 427 of 716 'GET /images/products/{picture}' requests in frontend-proxy failed in its own work (baseline 0.0%,
  #   control 0.0%), which is 100% of the added errors (p = 3e-50)
  # Traces: baba638f85605093473bb98789bf2889 d64ba21de03417bd2ef99e460344ff82 0432b1c72699fdb2829c72675c6094c8

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 38 of 45 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 3e-21)
      # Traces: 0e490c6640c8280dc67a5baae7698789 f5d91a351f0e302faaec4f3a87c72178 7d4cf27c6ac3b8341f6b494bd3e6d59b

# The commit that caused it, and words that a right explanation is likely to use.
culprit: null
keywords: [traffic, capacity]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 2 s after the onset: 427 of 716 'GET /images/products/{picture}' requests in frontend-proxy failed in
#   its own work (baseline 0.0%, control 0.0%), which is 100% of the added errors
# subscriptions, 4 s after the onset: 38 of 45 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. frontend-proxy (20.931)
# 2. subscriptions (0.424)
# 3. product-catalog (0.1)
# 4. valkey-cache (0.1)
