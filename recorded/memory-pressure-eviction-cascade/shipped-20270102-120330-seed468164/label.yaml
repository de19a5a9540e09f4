status: model-labelled
by: claude
accepted_as: sha256-382bb6d94479

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 13.7% (> 7.0% for 5s), 20 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: reel-worker3
  # reel-worker3 had 4 EvictionThresholdMet events, against 0; reel-worker3 had 1 NodeHasInsufficientMemory events,
  #   against 0; memory.pressure of reel-worker3 rose from 0 to 1

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: reporting

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: reporting
      effect: reel-worker3
      kind: trigger
      required: false
      # reporting was changed, and uses reel-worker3; reporting had 4 Unhealthy events, against 1; memory.usage of
      #   reporting rose from 7.08e+07 to 6.63e+08
    - cause: reel-worker3
      effect: currency
      kind: placement
      required: true
      # currency had 1 Evicted events, against 0; reel-worker3 had 4 EvictionThresholdMet events, against 0; 115 of 166
      #   'POST /orders' requests in checkout failed in calls to currency (baseline 0.0%, control 0.0%), which is 100%
      #   of the added errors
    - cause: currency
      effect: checkout
      kind: call
      required: true
      # 115 of 166 'POST /orders' requests in checkout failed in calls to currency (baseline 0.0%, control 0.0%), which
      #   is 100% of the added errors; they retried 1.0 times each (p = 4e-66)
      # Traces: 02b555f152dc1a68f60e368127f7508b c31b47ad3a3c2a40a2cfd514ee8ba803 eb3490efbb0fbbb9d3497979900c9e24
    - cause: currency
      effect: frontend
      kind: call
      required: true
      # 17 of 259 'GET /api/products/{id}' requests in frontend failed in calls to currency (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors; they retried 1.0 times each (p = 5e-08)
      # Traces: 55074d729e2187da7190fe65e50a80aa d6e3c89beebcea1c70ca25f254456e8e ac7b01ada564bf11fb927a5c9e9efb8c
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 115 of 166 'POST /api/checkout' requests in frontend failed in calls to checkout (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors (p = 4e-66)
      # Traces: 02b555f152dc1a68f60e368127f7508b c31b47ad3a3c2a40a2cfd514ee8ba803 eb3490efbb0fbbb9d3497979900c9e24
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 115 of 166 'POST /api/checkout' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors (p = 4e-66)
      # Traces: 02b555f152dc1a68f60e368127f7508b c31b47ad3a3c2a40a2cfd514ee8ba803 eb3490efbb0fbbb9d3497979900c9e24
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 28 of 40 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 2e-16)
      # Traces: ae1cdf20e57b75846041547adab6b70e 95c5bd5bdb5098e969a71c282cfb160b e42661fb4c4755fde5aa4f6f446acb33

# The commit that caused it, and words that a right explanation is likely to use.
culprit: cfa15fcaef72ee3b5795bd3d128bdf245799364d
keywords: [memory, evicted, node]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# quote (not in the chain), 8 s after the onset: 270 of 370 'process tariffs' requests in quote took 40,499 ms longer
#   than usual in its own work (baseline 0.0%, control 0.0%), which is 100% of the added time
# frontend-proxy, 12 s after the onset: 115 of 166 'POST /api/checkout' requests in frontend-proxy failed in calls to
#   frontend (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 12 s after the onset: 115 of 166 'POST /api/checkout' requests in frontend failed in calls to checkout
#   (baseline 0.0%, control 0.0%), which is 100% of the added errors
# checkout, 12 s after the onset: 115 of 166 'POST /orders' requests in checkout failed in calls to currency (baseline
#   0.0%, control 0.0%), which is 100% of the added errors
# currency, 12 s after the onset: 230 of 281 'POST currency' calls from checkout failed at currency (baseline 0.0%,
#   control 0.0%)
# subscriptions, 12 s after the onset: 28 of 40 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. reel-worker3 (89.7)
# 2. currency (81.577)
# 3. quote (10.904)
# 4. checkout (3.587)
# 5. payment (1.522)
# 6. cart (0.97)
# 7. email (0.962)
# 8. valkey-cart (0.749)
# 9. reporting (0.6)
# 10. product-catalog (0.5)
