status: model-labelled
by: claude
accepted_as: sha256-5c2df5f2e151

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 8.2% (> 3.0% for 5s), 16 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: order-queue
  # 196 of 240 'send orders' calls from checkout took 2,517 ms longer than usual at order-queue (baseline 0.8%, control
  #   0.4%); queue.depth of order-queue rose from 1 to 20; valkey.commands.processed of order-queue rose from 64.9 to
  #   364; valkey.keyspace.hits of order-queue rose from 86.6 to 253 (p = 2e-104)
  # Traces: e3fac5db740435aa0c75fd7f3c74c7ff cea16458bc51aef9bd60ac1b5277de49 ad29de428f24085521adbac31124dc48

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: fraud-detection

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: fraud-detection
      effect: order-queue
      kind: trigger
      required: false
      # 98 of 105 'process orders' messages for fraud-detection took 7,291 ms longer than usual to come through
      #   order-queue (baseline 0.0%, control 0.0%); messages from order-queue to fraud-detection went from 5.9/s to
      #   2.56/s (p = 3e-89)
      # Traces: d7a2d3a2c884db9338e5ac6b01949348 f86a9decefd14af504e143ef5835a166 8a4bbdd3a74b8421061c61f69fa828ee
    - cause: order-queue
      effect: checkout
      kind: backpressure
      required: true
      # 183 of 240 'POST /orders' requests in checkout took 2,520 ms longer than usual in calls to order-queue (baseline
      #   0.0%, control 0.0%), which is 100% of the added time (p = 1e-96)
      # Traces: e3fac5db740435aa0c75fd7f3c74c7ff cea16458bc51aef9bd60ac1b5277de49 8188d380547f97a604d3fd81c1e44c2d
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 187 of 240 'POST /api/checkout' requests in frontend took 2,483 ms longer than usual in calls to checkout
      #   (baseline 0.0%, control 0.4%), which is 100% of the added time (p = 5e-98)
      # Traces: df362ac30f360b9098fcdf8a992323ff 809ca3e113682e2b0b04f665e3dd76cf 719c96ea2ac8d47d43fd0f0c7da4ed31
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 187 of 240 'POST /api/checkout' requests in frontend-proxy took 2,500 ms longer than usual in calls to frontend
      #   (baseline 0.0%, control 0.4%), which is 100% of the added time (p = 1e-97)
      # Traces: 989e29b6b28b9dae41be569b7992ab9d a8955c789f72a323a874f165235551cb 719c96ea2ac8d47d43fd0f0c7da4ed31
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 32 of 40 'renew subscription' requests in subscriptions took 2,501 ms longer than usual in calls to
      #   frontend-proxy (baseline 0.0%, control 2.5%), which is 100% of the added time (p = 9e-17)
      # Traces: 716637e5af69dc34fbb6d36d63e0c959 55deccb9d4ee77a2bdc611e8352b1ebb 3ce307e182afc1219f98e12d05337561

# The commit that caused it, and words that a right explanation is likely to use.
culprit: e41d4a2c6ed546869db4d72acb8910b526a0eed2
keywords: [queue, consumer, backpressure]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# fraud-detection, 0 s after the onset: 102 of 105 'process orders' requests in fraud-detection took 388 ms longer than
#   usual in its own work (baseline 0.0%, control 0.0%), which is 100% of the added time
# frontend-proxy, 5 s after the onset: 187 of 240 'POST /api/checkout' requests in frontend-proxy took 2,500 ms longer
#   than usual in calls to frontend (baseline 0.0%, control 0.4%), which is 100% of the added time
# frontend, 5 s after the onset: 187 of 240 'POST /api/checkout' requests in frontend took 2,483 ms longer than usual in
#   calls to checkout (baseline 0.0%, control 0.4%), which is 100% of the added time
# subscriptions, 5 s after the onset: 32 of 40 'renew subscription' requests in subscriptions took 2,501 ms longer than
#   usual in calls to frontend-proxy (baseline 0.0%, control 2.5%), which is 100% of the added time
# checkout, 6 s after the onset: 183 of 240 'POST /orders' requests in checkout took 2,520 ms longer than usual in calls
#   to order-queue (baseline 0.0%, control 0.0%), which is 100% of the added time
# order-queue, 6 s after the onset: 196 of 240 'send orders' calls from checkout took 2,517 ms longer than usual at
#   order-queue (baseline 0.8%, control 0.4%)

# Candidates for the origin, ranked without the place of injection:
# 1. order-queue (99.143)
# 2. fraud-detection (43.154)
# 3. checkout (0.763)
# 4. frontend-proxy (0.577)
# 5. subscriptions (0.424)
# 6. frontend (0.088)
# 7. price-cache (0.06)
# 8. shipping (0.029)
# 9. valkey-cart (0.024)
# 10. product-catalog (0.018)
