status: model-labelled
by: claude
accepted_as: sha256-0092bf8a9096

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 6.6% (> 3.0% for 10s), 22 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: recommendation
  # 70 of 78 'grpc.oteldemo.RecommendationService/ListRecommendations' calls from frontend failed at recommendation
  #   (baseline 0.0%, control 0.0%); recommendation had 9 BackOff events, against 0; recommendation had 4 OOMKilled
  #   events, against 0; recommendation had 3 Unhealthy events, against 1 (p = 5e-47)
  # Traces: c1944ff824557f856c0869fdc4c2a124 8c30a95af7a86db97ce4da324f006ca9 61f1fb4498a0ca2ed803de227cdac60c

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: recommendation
      effect: frontend
      kind: call
      required: true
      # 70 of 78 'GET /api/recommendations' requests in frontend failed in calls to recommendation (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 5e-47)
      # Traces: c1944ff824557f856c0869fdc4c2a124 8c30a95af7a86db97ce4da324f006ca9 61f1fb4498a0ca2ed803de227cdac60c
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 70 of 1073 'ingress' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control 0.0%), which
      #   is 100% of the added errors (p = 3e-31)
      # Traces: c1944ff824557f856c0869fdc4c2a124 8c30a95af7a86db97ce4da324f006ca9 61f1fb4498a0ca2ed803de227cdac60c

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "9e14ca6f5f23fbe31d15e82b5945dd1a8294baec"
keywords: [memory, limit]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 5 s after the onset: 70 of 1073 'ingress' requests in frontend-proxy failed in calls to frontend
#   (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 5 s after the onset: 70 of 78 'GET /api/recommendations' requests in frontend failed in calls to
#   recommendation (baseline 0.0%, control 0.0%), which is 100% of the added errors
# recommendation, 5 s after the onset: 70 of 78 'grpc.oteldemo.RecommendationService/ListRecommendations' calls from
#   frontend failed at recommendation (baseline 0.0%, control 0.0%)

# Candidates for the origin, ranked without the place of injection:
# 1. recommendation (29.108)
# 2. frontend (0.348)
# 3. fraud-detection (0.1)
