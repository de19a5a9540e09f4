status: model-labelled
by: claude
accepted_as: sha256-4617f3270f88

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 15.1% (> 3.0% for 5s), 13 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: order-queue
  # 136 of 157 'send orders' calls from checkout took 2,534 ms longer than usual at order-queue (baseline 4.2%, control
  #   0.6%); queue.depth of order-queue rose from 0.25 to 20; valkey.commands.processed of order-queue rose from 53.5 to
  #   365; valkey.keyspace.hits of order-queue rose from 70.7 to 245 (p = 1e-70)
  # Traces: 258f34e9efa4ac7dbf80a7d968b2b376 cd84fb06d870e7e9a815b2843fae7829 e5b370a2f5de895aa353cd584c629b52

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: accounting

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: accounting
      effect: order-queue
      kind: trigger
      required: false
      # messages from order-queue to accounting went from 4.54/s to 0.171/s, while producers kept sending
    - cause: order-queue
      effect: checkout
      kind: backpressure
      required: true
      # 132 of 157 'POST /orders' requests in checkout took 2,541 ms longer than usual in calls to order-queue (baseline
      #   0.0%, control 0.0%), which is 100% of the added time (p = 1e-72)
      # Traces: 258f34e9efa4ac7dbf80a7d968b2b376 438b63aa99098638123b3e790f202802 4f18606720a8c4a6c0abb951c8c1543b
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 131 of 157 'POST /api/checkout' requests in frontend took 2,495 ms longer than usual in calls to checkout
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 1e-71)
      # Traces: 258f34e9efa4ac7dbf80a7d968b2b376 438b63aa99098638123b3e790f202802 fd27254fc97973189d9283c767829f63
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 131 of 157 'POST /api/checkout' requests in frontend-proxy took 2,501 ms longer than usual in calls to frontend
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 1e-71)
      # Traces: 258f34e9efa4ac7dbf80a7d968b2b376 438b63aa99098638123b3e790f202802 fd27254fc97973189d9283c767829f63
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 28 of 34 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 8e-16)
      # Traces: a36beef2dab0cb72988f94c4a3ce71a2 78eb74ca9ad65beb4e144298f3753105 914c24f307bfb8f06df0d317b69a1912

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "21f10618d558675435911934e4532a439805b19a"
keywords: [consumer, queue]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 4 s after the onset: 131 of 157 'POST /api/checkout' requests in frontend-proxy took 2,501 ms longer
#   than usual in calls to frontend (baseline 0.0%, control 0.0%), which is 100% of the added time
# frontend, 4 s after the onset: 131 of 157 'POST /api/checkout' requests in frontend took 2,495 ms longer than usual in
#   calls to checkout (baseline 0.0%, control 0.0%), which is 100% of the added time
# checkout, 4 s after the onset: 132 of 157 'POST /orders' requests in checkout took 2,541 ms longer than usual in calls
#   to order-queue (baseline 0.0%, control 0.0%), which is 100% of the added time
# subscriptions, 5 s after the onset: 28 of 34 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors
# order-queue, 5 s after the onset: 136 of 157 'send orders' calls from checkout took 2,534 ms longer than usual at
#   order-queue (baseline 4.2%, control 0.6%)

# Candidates for the origin, ranked without the place of injection:
# 1. order-queue (49.606)
# 2. checkout (0.724)
# 3. frontend-proxy (0.572)
# 4. subscriptions (0.424)
# 5. accounting (0.265)
# 6. frontend (0.06)
