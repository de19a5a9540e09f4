status: model-labelled
by: claude
accepted_as: sha256-9a5d76dd2fc1

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 23.7% (> 3.0% for 5s), 10 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: image-provider
  # 166 of 300 'GET /images/products/{picture}' requests in image-provider failed in its own work (baseline 0.0%,
  #   control 0.0%), which is 100% of the added errors; cpu.throttled of image-provider rose from 0 to 0.695;
  #   http.server.active_requests of image-provider rose from 0 to 16; http.server.request.duration of image-provider
  #   rose from 0.000616 to 1.66 (p = 4e-80)
  # Traces: 9ff2ae601dddaee81af89ea9cc8d9ea7 4825989b98a9c56a2d206b4f73d48f26 b9ef8d67d8c523eeaa2c2e85b5b98bed

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: image-provider
      effect: frontend-proxy
      kind: call
      required: true
      # 278 of 300 'GET /images/products/{picture}' requests in frontend-proxy failed in calls to image-provider
      #   (baseline 0.0%, control 0.0%), which is 100% of the added errors (p = 8e-180)
      # Traces: 2e2d60d575ed458fa46e10cfac3e36ea bf5d7ff5b49ef84263724f8af53ff59d 89d4becec20854e52b5e8d145484fd7d

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "8882218ac1036ff9c631939a286cc75532a95e50"
keywords: [resize, cpu]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 2 s after the onset: 278 of 300 'GET /images/products/{picture}' requests in frontend-proxy failed in
#   calls to image-provider (baseline 0.0%, control 0.0%), which is 100% of the added errors
# image-provider, 3 s after the onset: 166 of 300 'GET /images/products/{picture}' requests in image-provider failed in
#   its own work (baseline 0.0%, control 0.0%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. image-provider (46.918)
# 2. frontend-proxy (0.814)
