status: model-labelled
by: claude
accepted_as: sha256-958e208a346b

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: RenewalsFailing, subscriptions error_rate is 62.5% (> 20.0% for 4s), 8 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: frontend-proxy
  # 508 of 805 'GET /api/recommendations' requests in frontend-proxy failed in its own work (baseline 0.0%, control
  #   0.0%), which is 100% of the added errors (p = 1e-25)
  # Traces: e1a5996e712c0fe5b7d1daebaa3d121e 8222cab30d8ae0b90ea26f9cfe0d762a b063e463bcbd0c3fc1a2afec7dca62db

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
      #   control 0.0%), which is 100% of the added errors (p = 4e-21)
      # Traces: 0cd486e837facb3fbaec2de4500186e4 3b168c1d6538b09756ca5634372abedb 5cf91b03c4281d2562c28079472a2a9a

# The commit that caused it, and words that a right explanation is likely to use.
culprit: null
keywords: [traffic, capacity]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 2 s after the onset: 508 of 805 'GET /api/recommendations' requests in frontend-proxy failed in its
#   own work (baseline 0.0%, control 0.0%), which is 100% of the added errors
# subscriptions, 3 s after the onset: 38 of 45 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. frontend-proxy (22.087)
# 2. subscriptions (0.424)
# 3. recommendation (0.309)
# 4. valkey-cache (0.163)
# 5. price-cache (0.1)
