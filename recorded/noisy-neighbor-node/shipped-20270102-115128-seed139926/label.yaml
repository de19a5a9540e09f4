status: model-labelled
by: claude
accepted_as: sha256-414c2af3a513

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 10.5% (> 8.0% for 5s), 20 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: reel-worker3
  # reel-worker3 had 7 EvictionThresholdMet events, against 0; reel-worker3 had 1 NodeHasInsufficientMemory events,
  #   against 0; memory.pressure of reel-worker3 rose from 0 to 1

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: accounting

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: accounting
      effect: reel-worker3
      kind: trigger
      required: false
      # accounting was changed, and uses reel-worker3; memory.usage of accounting rose from 9.97e+07 to 6.65e+08;
      #   memory.limit of accounting rose from 3.36e+08 to 1.24e+09
    - cause: reel-worker3
      effect: email
      kind: placement
      required: true
      # email had 1 Evicted events, against 0; reel-worker3 had 7 EvictionThresholdMet events, against 0; 149 of 219
      #   'POST email' calls from checkout failed at email (baseline 0.0%, control 0.0%)
    - cause: reel-worker3
      effect: image-provider
      kind: placement
      required: true
      # image-provider had 1 Evicted events, against 0; reel-worker3 had 7 EvictionThresholdMet events, against 0; 197
      #   of 260 'GET /images/products/{picture}' requests in frontend-proxy failed in calls to image-provider (baseline
      #   0.0%, control 0.0%), which is 100% of the added errors
    - cause: reel-worker3
      effect: recommendation
      kind: placement
      required: true
      # recommendation had 1 Evicted events, against 0; reel-worker3 had 7 EvictionThresholdMet events, against 0; 93 of
      #   115 'GET /api/recommendations' requests in frontend took 1,266 ms longer than usual in calls to recommendation
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time
    - cause: image-provider
      effect: frontend-proxy
      kind: call
      required: true
      # 197 of 260 'GET /images/products/{picture}' requests in frontend-proxy failed in calls to image-provider
      #   (baseline 0.0%, control 0.0%), which is 100% of the added errors (p = 2e-110)
      # Traces: 666fb795f69754f1ff6bc0ea572041d1 185644b5ec2fd7c19830816668f3dcd6 6cd222d8dc6c3b9d2c90401f28fc8922
    - cause: recommendation
      effect: frontend
      kind: call
      required: true
      # 93 of 115 'GET /api/recommendations' requests in frontend took 1,266 ms longer than usual in calls to
      #   recommendation (baseline 0.0%, control 0.0%), which is 100% of the added time; they retried 3.0 times each (p
      #   = 2e-52)
      # Traces: fe959e7597e1dd030cbcc51df46a6b86 57f775f806c26f32853edabf61f9471a 28cfe9c378f8258cc5788924d0ef088c
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 93 of 115 'GET /api/recommendations' requests in frontend-proxy took 1,257 ms longer than usual in calls to
      #   frontend (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 2e-52)
      # Traces: fe959e7597e1dd030cbcc51df46a6b86 57f775f806c26f32853edabf61f9471a 28cfe9c378f8258cc5788924d0ef088c
    - cause: email
      effect: checkout
      kind: swallowed
      required: false
      # 149 of 219 'POST email' calls from checkout failed at email (baseline 0.0%, control 0.0%); checkout answered all
      #   the same (p = 2e-79)
      # Traces: cf711e6e156bf0d6d5df52151b8799c2 6a41190d4d0870c7bd913b4ee2d80ab1 e3123206f1325cfd0d8ad574017dc723

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "51b3b0d281e66994e05cdba6efd1a4ac07353c37"
keywords: [memory, limit, evicted, node]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# shipping (not in the chain), 4 s after the onset: 810 of 970 'process tracking' requests in shipping failed in its own
#   work (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 4 s after the onset: 93 of 115 'GET /api/recommendations' requests in frontend took 1,266 ms longer than
#   usual in calls to recommendation (baseline 0.0%, control 0.0%), which is 100% of the added time
# payment (not in the chain), 8 s after the onset: 302 of 462 'process settlements' requests in payment failed in its
#   own work (baseline 0.0%, control 0.0%), which is 100% of the added errors
# recommendation, 9 s after the onset: 384 of 403 'GET recommendation' calls from frontend failed at recommendation
#   (baseline 0.0%, control 0.0%)
# frontend-proxy, 12 s after the onset: 197 of 260 'GET /images/products/{picture}' requests in frontend-proxy failed in
#   calls to image-provider (baseline 0.0%, control 0.0%), which is 100% of the added errors
# image-provider, 12 s after the onset: 197 of 260 'GET image-provider' calls from frontend-proxy failed at
#   image-provider (baseline 0.0%, control 0.0%)
# email, 17 s after the onset: 149 of 219 'POST email' calls from checkout failed at email (baseline 0.0%, control 0.0%)

# Candidates for the origin, ranked without the place of injection:
# 1. reel-worker3 (182.991)
# 2. recommendation (44.99)
# 3. image-provider (43.051)
# 4. email (30.016)
# 5. shipping (16.846)
# 6. payment (11.829)
# 7. frontend-proxy (2.505)
# 8. product-catalog (1.265)
# 9. frontend (0.509)
# 10. currency (0.5)
