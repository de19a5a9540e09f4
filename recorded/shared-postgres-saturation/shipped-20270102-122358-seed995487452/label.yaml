status: model-labelled
by: claude
accepted_as: sha256-9f2e2e2d53ff

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: FrontendLatency, frontend mean_ms is 586 ms (> 130 ms for 5s), 8 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: postgres
  # 630 of 725 'SELECT products' calls from product-catalog took 183 ms longer than usual at postgres (baseline 0.0%,
  #   control 2.4%); cpu.throttled of postgres rose from 0 to 0.883; postgresql.backends.active of postgres rose from 0
  #   to 15; cpu.usage of postgres rose from 0.031 to 0.35 (p = 1e-300)
  # Traces: 23de9ef9e8896e1e62257ff7ec51a120 e83a39d293e003368e4215d5d4b9de1c 1846600b02e2a7502c4eaace63726b2b

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: reporting

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: reporting
      effect: postgres
      kind: trigger
      required: false
      # calls from reporting to postgres went from 0.973/s to 10.4/s, which is 89% of its added load; 630 of 725 'SELECT
      #   products' calls from product-catalog took 183 ms longer than usual at postgres (baseline 0.0%, control 2.4%);
      #   cpu.throttled of postgres rose from 0 to 0.883; postgresql.backends.active of postgres rose from 0 to 15
      # Traces: 23de9ef9e8896e1e62257ff7ec51a120 e83a39d293e003368e4215d5d4b9de1c 1846600b02e2a7502c4eaace63726b2b
    - cause: postgres
      effect: product-catalog
      kind: call
      required: true
      # 609 of 725 'GET /products' requests in product-catalog took 189 ms longer than usual in calls to postgres
      #   (baseline 0.0%, control 2.1%), which is 60% of the added time (p = 1e-300)
      # Traces: 34b9a2b3d16b6441999d649c9e684f40 e83a39d293e003368e4215d5d4b9de1c 1846600b02e2a7502c4eaace63726b2b
    - cause: postgres
      effect: payment
      kind: call
      required: true
      # 130 of 142 'POST /charge' requests in payment took 231 ms longer than usual in calls to postgres (baseline 0.0%,
      #   control 0.0%), which is 48% of the added time (p = 6e-77)
      # Traces: da5452724b15cd9397ae5e43abc44844 9e1d7863a6e36a6db80179d6320db597 d01bb54799adebdc79a86c71a28f4d95
    - cause: postgres
      effect: sequencer
      kind: call
      required: true
      # 131 of 144 'POST /order-numbers' requests in sequencer took 241 ms longer than usual in calls to postgres
      #   (baseline 0.0%, control 2.1%), which is 78% of the added time (p = 2e-73)
      # Traces: efde08b295bb9bcc97e9895af2163bd2 bf13047084a2c216bf0bd1d0f925b6df 3df619203d86be6b937cbf40e44b38aa
    - cause: postgres
      effect: accounting
      kind: call
      required: true
      # 108 of 137 'process orders' requests in accounting took 181 ms longer than usual in calls to postgres (baseline
      #   0.0%, control 0.7%), which is 99% of the added time (p = 4e-58)
      # Traces: 6cbf5681c8ff5e1243c6aaa83f4c6262 4eca2dd0b75f496cbbba9ac4e01b2983 d3f5dccda3db97468a101880f64238c7
    - cause: postgres
      effect: price-cache
      kind: call
      required: true
      # 41 of 718 'GET /prices' requests in price-cache took 215 ms longer than usual in calls to postgres (baseline
      #   0.0%, control 0.0%), which is 51% of the added time (p = 6e-14)
      # Traces: a5349f685963de91fcab970332977daf 79b10024d5492d065e99b938d54220f5 1415ad29d36c4cbd59ef3093f6416779
    - cause: product-catalog
      effect: frontend
      kind: call
      required: true
      # 379 of 429 'GET /api/products/{id}' requests in frontend took 287 ms longer than usual in calls to
      #   product-catalog (baseline 0.8%, control 5.6%), which is 100% of the added time (p = 2e-190)
      # Traces: fe40197bac84f415738048bcce2968ea 788468f07590a7bc369a05de0906d9a3 864d6a99c99674893e5f6eedc93849a6
    - cause: product-catalog
      effect: checkout
      kind: call
      required: true
      # 123 of 147 'POST /orders' requests in checkout took 291 ms longer than usual in calls to product-catalog
      #   (baseline 0.0%, control 2.1%), which is 25% of the added time (p = 3e-64)
      # Traces: 67f498d90ac915e909aa4388a8b96142 2e52cb3f80ffe2ca8ecae8537619177e ae1fa0f607ef424957d9ca05d9b97f8c
    - cause: product-catalog
      effect: recommendation
      kind: call
      required: true
      # 35 of 136 'GET /recommendations' requests in recommendation took 528 ms longer than usual in calls to
      #   product-catalog (baseline 0.0%, control 0.9%), which is 98% of the added time (p = 1e-08)
      # Traces: f954cb3b1193bbdaf97477a106c88157 120d879648b239bfd1375261152e187d b0a38bbc7c59f535c74d715d9ecaa3c6
    - cause: payment
      effect: checkout
      kind: call
      required: true
      # 138 of 147 'POST /orders' requests in checkout took 588 ms longer than usual in calls to payment (baseline 0.0%,
      #   control 0.0%), which is 49% of the added time (p = 2e-87)
      # Traces: da5452724b15cd9397ae5e43abc44844 9e1d7863a6e36a6db80179d6320db597 ec26c72a0e8b59db35105edc402a4e50
    - cause: sequencer
      effect: checkout
      kind: call
      required: false
      # 132 of 147 'POST /orders' requests in checkout took 282 ms longer than usual in calls to sequencer (baseline
      #   0.0%, control 1.4%), which is 25% of the added time (p = 1e-75)
      # Traces: 962fc82cb146cc6bb20cd0a31bb693f5 042833ee2d7fefd812997f91a4d2c8ab 3df619203d86be6b937cbf40e44b38aa
    - cause: price-cache
      effect: product-catalog
      kind: call
      required: false
      # 414 of 725 'GET /products' requests in product-catalog took 53 ms longer than usual in calls to price-cache
      #   (baseline 3.0%, control 11.7%), which is 17% of the added time (p = 7e-105)
      # Traces: ec3fc2576e53e639ae1ed1834d55956e d9789b7f4370550473f34e23c1472dac 7b417acb11fdb03428181226b485b51f
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 358 of 429 'GET /api/products/{id}' requests in frontend-proxy took 313 ms longer than usual in calls to
      #   frontend (baseline 0.4%, control 4.2%), which is 100% of the added time (p = 2e-177)
      # Traces: 799e0830ca258fe55f4ee8f77598daee 0c9e709655585054fb85376efb079e3f 864d6a99c99674893e5f6eedc93849a6
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 144 of 145 'POST /api/checkout' requests in frontend took 1,188 ms longer than usual in calls to checkout
      #   (baseline 0.0%, control 2.8%), which is 100% of the added time (p = 2e-92)
      # Traces: da5452724b15cd9397ae5e43abc44844 f727bd3e77a4d344b241fd8e70a834c5 ec26c72a0e8b59db35105edc402a4e50
    - cause: recommendation
      effect: frontend
      kind: call
      required: true
      # 25 of 109 'GET /api/recommendations' requests in frontend took 388 ms longer than usual in calls to
      #   recommendation (baseline 0.0%, control 1.8%), which is 30% of the added time; they retried 1.2 times each (p =
      #   5e-08)
      # Traces: f99658edbd69fe0f4199e9043bc2ab35 389044799ad5c70253fc52c796b359bd 47853b7c28859e4ef6b9972ef4e39100
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 34 of 36 'renew subscription' requests in subscriptions took 1,240 ms longer than usual in calls to
      #   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 2e-22)
      # Traces: ede16301217810a4066801360e15b348 4faa9d0d66f4f1fc095826bd4966349a 6c87a549026b5db955fc2463973ff1bd
    - cause: accounting
      effect: order-queue
      kind: backlog
      required: false
      # 55 of 137 'process orders' messages for accounting took 435 ms longer than usual to come through order-queue
      #   (baseline 0.0%, control 0.0%); messages from order-queue to accounting went from 3.86/s to 3.7/s (p = 9e-22)
      # Traces: 237d994d9398be29d55769bd532371d5 94d6eaf7eddea2c24490c46b720c4524 41c0eaab611d8822f91e86720b4ed197

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "5ac3a781e59856b87be2b701d80fea269c309d94"
keywords: [query, connections, cpu]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# reporting, 0 s after the onset: 361 of 386 'refresh dashboard' requests in reporting took 1,377 ms longer than usual
#   in its own work (baseline 0.0%, control 0.0%), which is 99% of the added time
# subscriptions, 1 s after the onset: 34 of 36 'renew subscription' requests in subscriptions took 1,240 ms longer than
#   usual in calls to frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added time
# checkout, 1 s after the onset: 138 of 147 'POST /orders' requests in checkout took 588 ms longer than usual in calls
#   to payment (baseline 0.0%, control 0.0%), which is 49% of the added time
# payment, 1 s after the onset: 130 of 142 'POST /charge' requests in payment took 231 ms longer than usual in calls to
#   postgres (baseline 0.0%, control 0.0%), which is 48% of the added time
# frontend-proxy, 1 s after the onset: 358 of 429 'GET /api/products/{id}' requests in frontend-proxy took 313 ms longer
#   than usual in calls to frontend (baseline 0.4%, control 4.2%), which is 100% of the added time
# frontend, 1 s after the onset: 379 of 429 'GET /api/products/{id}' requests in frontend took 287 ms longer than usual
#   in calls to product-catalog (baseline 0.8%, control 5.6%), which is 100% of the added time
# recommendation, 2 s after the onset: 35 of 136 'GET /recommendations' requests in recommendation took 528 ms longer
#   than usual in calls to product-catalog (baseline 0.0%, control 0.9%), which is 98% of the added time
# accounting, 2 s after the onset: 108 of 137 'process orders' requests in accounting took 181 ms longer than usual in
#   calls to postgres (baseline 0.0%, control 0.7%), which is 99% of the added time
# sequencer, 2 s after the onset: 131 of 144 'POST /order-numbers' requests in sequencer took 241 ms longer than usual
#   in calls to postgres (baseline 0.0%, control 2.1%), which is 78% of the added time
# product-catalog, 3 s after the onset: 609 of 725 'GET /products' requests in product-catalog took 189 ms longer than
#   usual in calls to postgres (baseline 0.0%, control 2.1%), which is 60% of the added time
# price-cache, 3 s after the onset: 41 of 718 'GET /prices' requests in price-cache took 215 ms longer than usual in
#   calls to postgres (baseline 0.0%, control 0.0%), which is 51% of the added time
# postgres, 3 s after the onset: 630 of 725 'SELECT products' calls from product-catalog took 183 ms longer than usual
#   at postgres (baseline 0.0%, control 2.4%)
# valkey-cache (not in the chain), 5 s after the onset: 136 of 718 'MGET' calls from price-cache took 40 ms longer than
#   usual at valkey-cache (baseline 0.3%, control 2.1%)

# Candidates for the origin, ranked without the place of injection:
# 1. postgres (293.106)
# 2. reporting (63.155)
# 3. payment (16.909)
# 4. product-catalog (11.824)
# 5. sequencer (8.429)
# 6. order-queue (4.65)
# 7. accounting (4.042)
# 8. price-cache (3.535)
# 9. email (1.023)
# 10. shipping (0.855)
