status: model-labelled
by: claude
accepted_as: sha256-c043f59addcb

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: FrontendLatency, frontend mean_ms is 200 ms (> 140 ms for 5s), 10 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: recommendation
  # 88 of 544 'GET /recommendations' requests in recommendation took 72 ms longer than usual in its own work (baseline
  #   3.2%, control 2.8%), which is 72% of the added time; cpu.throttled of recommendation rose from 0 to 0.724;
  #   process.runtime.gc.time of recommendation rose from 0.000221 to 1.16; cpu.usage of recommendation rose from 0.0199
  #   to 0.199 (p = 1e-05)
  # Traces: 39e4bad0aaa874702ee4e060815abe13 fefb7abd63fdacf98ba48b4428120112 39a12bd4f058bb37dbeb1d0d86ab6997

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: recommendation
      effect: frontend
      kind: call
      required: true
      # 173 of 179 'GET /api/recommendations' requests in frontend took 1,250 ms longer than usual in calls to
      #   recommendation (baseline 3.2%, control 3.9%), which is 100% of the added time; they retried 2.3 times each (p
      #   = 6e-101)
      # Traces: 7c252b04b21c9c677c2e7d3fb6f5f5a5 fdbd4c6fe7ba62386ba4bcf0f4e6f6a4 ef8b5e1230d0fd1f62a634798aa661b8
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 172 of 179 'GET /api/recommendations' requests in frontend-proxy took 1,245 ms longer than usual in calls to
      #   frontend (baseline 4.8%, control 6.7%), which is 100% of the added time (p = 8e-92)
      # Traces: 7c252b04b21c9c677c2e7d3fb6f5f5a5 fdbd4c6fe7ba62386ba4bcf0f4e6f6a4 ef8b5e1230d0fd1f62a634798aa661b8
    - cause: recommendation
      effect: product-catalog
      kind: load
      required: false
      # calls from recommendation to product-catalog went from 0.619/s to 3.03/s, which is 95% of its added load; 85 of
      #   91 'GET product-catalog' calls from recommendation took 67 ms longer than usual at product-catalog (baseline
      #   30.8%, control 27.8%)
      # Traces: 9bbf2bf98cef28e110489faec8f3d5b6 96f2454517acbea318b33bde15a7ce95 bcab894ea21f11b0b1c6065aa734d861

# The commit that caused it, and words that a right explanation is likely to use.
culprit: c6c771153e396107b982ac69b80e2848bd43cecc
keywords: [garbage, pause, retries]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend, 1 s after the onset: 173 of 179 'GET /api/recommendations' requests in frontend took 1,250 ms longer than
#   usual in calls to recommendation (baseline 3.2%, control 3.9%), which is 100% of the added time
# frontend-proxy, 1 s after the onset: 172 of 179 'GET /api/recommendations' requests in frontend-proxy took 1,245 ms
#   longer than usual in calls to frontend (baseline 4.8%, control 6.7%), which is 100% of the added time
# valkey-cache (not in the chain), 2 s after the onset: 127 of 544 'MGET' calls from recommendation took 44 ms longer
#   than usual at valkey-cache (baseline 0.0%, control 0.6%)
# config (not in the chain), 4 s after the onset: 79 of 153 'GET config' calls from recommendation took 48 ms longer
#   than usual at config (baseline 0.0%, control 3.7%)
# recommendation, 4 s after the onset: 88 of 544 'GET /recommendations' requests in recommendation took 72 ms longer
#   than usual in its own work (baseline 3.2%, control 2.8%), which is 72% of the added time
# product-catalog, 9 s after the onset: 85 of 91 'GET product-catalog' calls from recommendation took 67 ms longer than
#   usual at product-catalog (baseline 30.8%, control 27.8%)

# Candidates for the origin, ranked without the place of injection:
# 1. recommendation (58.993)
# 2. product-catalog (1.016)
# 3. price-cache (0.791)
# 4. frontend (0.736)
# 5. valkey-cache (0.714)
# 6. config (0.527)
# 7. egress-gateway (0.118)
# 8. frontend-proxy (0.004)
# 9. image-provider (0.002)
# 10. postgres (0.001)
