status: model-labelled
by: claude
accepted_as: sha256-51fd01f4798c

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 16.9% (> 8.0% for 5s), 11 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: coredns
  # dns.failed_queries of coredns rose from 0 to 918; dns.queries of coredns rose from 52.9 to 955; cpu.throttled of
  #   coredns rose from 0.0571 to 1

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: accounting

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: accounting
      effect: coredns
      kind: trigger
      required: false
      # accounting was changed, and uses coredns; process.runtime.gc.time of accounting rose from 0.000127 to 0.00636;
      #   messaging.consumer.lag of accounting rose from 0.00281 to 0.00729
    - cause: coredns
      effect: frontend
      kind: dns
      required: true
      # 258 of 313 'GET /api/products/{id}' requests in frontend took 604 ms longer than usual in calls to
      #   product-catalog (baseline 5.9%, control 4.1%), which is 97% of the added time; 69% of it all is lost on the
      #   way to currency, product-catalog, outside the callee's own spans; dns.failed_queries of coredns rose from 0 to
      #   918; cpu.throttled of coredns rose from 0.0571 to 1 (p = 2e-115)
      # Traces: 219ac3c679c9ea34986a5242dea7f713 9f96c7c7370cb712390ca3062ab99784 271ae938238a83ba3d0bd755d587b249
    - cause: coredns
      effect: product-catalog
      kind: dns
      required: true
      # 260 of 499 'GET /products' requests in product-catalog took 295 ms longer than usual in calls to price-cache
      #   (baseline 8.1%, control 8.4%), which is 100% of the added time; 73% of it all is lost on the way to
      #   price-cache, outside the callee's own spans; dns.failed_queries of coredns rose from 0 to 918; cpu.throttled
      #   of coredns rose from 0.0571 to 1 (p = 3e-55)
      # Traces: 25f0d87be5968f929dde1a9b52941287 3eb138a7e231951958a13a3c0d5d86c2 bc54fbc4a45958890cc9ca0afd990818
    - cause: coredns
      effect: checkout
      kind: dns
      required: true
      # 127 of 162 'POST /orders' requests in checkout took 1,018 ms longer than usual in calls to shipping (baseline
      #   0.0%, control 0.0%), which is 50% of the added time; 46% of it all is lost on the way to cart, config,
      #   payment, product-catalog, shipping, outside the callee's own spans; dns.failed_queries of coredns rose from 0
      #   to 918; cpu.throttled of coredns rose from 0.0571 to 1 (p = 7e-72)
      # Traces: 9ba3b23f9669b40534a700765facd6e4 16894a656377798c713cc6f4fc2c4d57 c374e1e31a2a00a004cc9ec0bf33ae6d
    - cause: coredns
      effect: cart
      kind: dns
      required: true
      # 123 of 308 'POST /cart/items' requests in cart took 296 ms longer than usual in calls to config (baseline 1.1%,
      #   control 0.0%), which is 98% of the added time; 97% of it all is lost on the way to config, outside the
      #   callee's own spans; dns.failed_queries of coredns rose from 0 to 918; cpu.throttled of coredns rose from
      #   0.0571 to 1 (p = 2e-46)
      # Traces: be330c08155e5f2a1a5b105d8341ea77 7f9f1a470c81ee00db03e9ed30b1d694 057bcdafec63b0fe3fca2b87e7959b88
    - cause: coredns
      effect: frontend-proxy
      kind: dns
      required: true
      # 124 of 181 'GET /images/products/{picture}' requests in frontend-proxy took 2,500 ms longer than usual in calls
      #   to image-provider (baseline 6.0%, control 1.7%), which is 100% of the added time; 100% of it all is lost on
      #   the way to image-provider, outside the callee's own spans; dns.failed_queries of coredns rose from 0 to 918;
      #   cpu.throttled of coredns rose from 0.0571 to 1 (p = 2e-51)
      # Traces: 9710ed300c86bc4c231d8eec590d92b3 964f2ecdb6fd096ca47b5db0e5d5c97c b941c3bc6c7aad6261b0853cc5f3e9e5
    - cause: coredns
      effect: shipping
      kind: dns
      required: true
      # 103 of 119 'POST /ship-order' requests in shipping took 303 ms longer than usual in calls to egress-gateway
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time; 85% of it all is lost on the way to
      #   egress-gateway, outside the callee's own spans; dns.failed_queries of coredns rose from 0 to 918;
      #   cpu.throttled of coredns rose from 0.0571 to 1 (p = 7e-69)
      # Traces: dfe2956170957add4a73f93d151771d8 f937edeae5e498612afb50bf368cac9a 9c1cedc3485cbc7ac44ee4f4de82b975
    - cause: coredns
      effect: email
      kind: dns
      required: true
      # 71 of 100 'POST /send_order_confirmation' requests in email took 296 ms longer than usual in calls to
      #   egress-gateway (baseline 1.8%, control 2.5%), which is 100% of the added time; 94% of it all is lost on the
      #   way to egress-gateway, outside the callee's own spans; dns.failed_queries of coredns rose from 0 to 918;
      #   cpu.throttled of coredns rose from 0.0571 to 1 (p = 3e-32)
      # Traces: 19a9d589b6445358943840c1db7b756b ceddabba5549a9008c9adf4ac658768f ac90a061781ab46b16de8becba1af21b
    - cause: coredns
      effect: price-cache
      kind: dns
      required: false
      # 55 of 467 'GET /prices' requests in price-cache took 495 ms longer than usual in calls to valkey-cache (baseline
      #   0.9%, control 0.4%), which is 58% of the added time; 86% of it all is lost on the way to egress-gateway,
      #   valkey-cache, outside the callee's own spans; dns.failed_queries of coredns rose from 0 to 918; cpu.throttled
      #   of coredns rose from 0.0571 to 1 (p = 5e-09)
      # Traces: f046f9fabff9d4d63a69784b44fd8585 847d33c1a075df6314db05f14a0acfaf a384a780d7bcdf826d09ad1734ac8cb4
    - cause: coredns
      effect: egress-gateway
      kind: dns
      required: false
      # 28 of 451 'POST /partners/{partner}' requests in egress-gateway took 698 ms longer than usual in calls to
      #   partner-apis (baseline 0.0%, control 0.0%), which is 100% of the added time; 100% of it all is lost on the way
      #   to partner-apis, outside the callee's own spans; dns.failed_queries of coredns rose from 0 to 918;
      #   cpu.throttled of coredns rose from 0.0571 to 1 (p = 2e-07)
      # Traces: f100594a5fe614cf48ab308f08ffa75d f345b3370859b37f184ad08acdbceaff 259d77f43cf04183488b5c56aa838a01
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: false
      # 133 of 166 'POST /api/checkout' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors (p = 6e-79)
      # Traces: 54389f698096fa1e3f04eed12380fa49 4f16ba48fb4a5923f9b07f79d4eb446d 361be2ab743a9ba59d9e6643db7944ec
    - cause: product-catalog
      effect: frontend
      kind: call
      required: false
      # 258 of 313 'GET /api/products/{id}' requests in frontend took 604 ms longer than usual in calls to
      #   product-catalog (baseline 5.9%, control 4.1%), which is 97% of the added time; they retried 0.2 times each (p
      #   = 2e-115)
      # Traces: 219ac3c679c9ea34986a5242dea7f713 9f96c7c7370cb712390ca3062ab99784 271ae938238a83ba3d0bd755d587b249
    - cause: product-catalog
      effect: checkout
      kind: call
      required: false
      # 50 of 162 'POST /orders' requests in checkout took 697 ms longer than usual in calls to product-catalog
      #   (baseline 0.9%, control 0.0%), which is 9% of the added time (p = 2e-20)
      # Traces: cbd9d4057e8b93d2ff50e0c16266226d 3d02b03d419d4caef70c80b6569b9b37 1e70f316dd85f1a4b91e3894c66a6346
    - cause: checkout
      effect: frontend
      kind: call
      required: false
      # 80 of 162 'POST /api/checkout' requests in frontend failed in calls to checkout (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors (p = 9e-37)
      # Traces: 65ccb943b8c6e5c50030d2e219b62d3f 4f74cbc397af45345ebea022b3052e91 45f8d4e1bc0b954cf1c97e82fef7335f
    - cause: cart
      effect: frontend
      kind: call
      required: false
      # 36 of 322 'POST /api/cart' requests in frontend failed in calls to cart (baseline 0.0%, control 0.0%), which is
      #   100% of the added errors (p = 3e-10)
      # Traces: 807b379033f4c0c263427abc8f054b81 9386a2bf8679b63fb6514b4304530f85 6d3fffaa1205b3e3ca35e9202a4f71d9
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 48 of 48 'renew subscription' requests in subscriptions took 2,696 ms longer than usual in calls to
      #   frontend-proxy (baseline 3.8%, control 2.1%), which is 100% of the added time (p = 3e-31)
      # Traces: 32e39e00f58d851edb5da0c379dca6ee 1a57def04400deb004c02147646d5482 b4adb8dea57f45a4f57bc2abfa8b457d
    - cause: shipping
      effect: checkout
      kind: call
      required: false
      # 29 of 162 'POST /orders' requests in checkout failed in calls to shipping (baseline 0.0%, control 0.0%), which
      #   is 49% of the added errors (p = 7e-07)
      # Traces: 21367382b7c4030a8855e510e40efd30 4f74cbc397af45345ebea022b3052e91 67c08f58a0a3bd8c70b6ce9561703168
    - cause: shipping
      effect: frontend
      kind: call
      required: false
      # 23 of 24 'GET /api/shipping' requests in frontend took 595 ms longer than usual in calls to shipping (baseline
      #   0.0%, control 0.0%), which is 100% of the added time (p = 5e-14)
      # Traces: 2491f9c52dc1e5b2168556dde3ed6f61 1630ef35e0c3580c3196c5de40500e30 2bce77a295bb82732448c9a1ced5f95f
    - cause: price-cache
      effect: product-catalog
      kind: call
      required: false
      # 260 of 499 'GET /products' requests in product-catalog took 295 ms longer than usual in calls to price-cache
      #   (baseline 8.1%, control 8.4%), which is 100% of the added time (p = 3e-55)
      # Traces: 25f0d87be5968f929dde1a9b52941287 3eb138a7e231951958a13a3c0d5d86c2 bc54fbc4a45958890cc9ca0afd990818
    - cause: egress-gateway
      effect: payment
      kind: call
      required: false
      # 102 of 130 'POST /charge' requests in payment took 311 ms longer than usual in calls to egress-gateway (baseline
      #   0.0%, control 0.5%), which is 91% of the added time (p = 2e-62)
      # Traces: ac726643b112837660ae2355538158b9 26b7bc6f7bfe968a99eb5f567e3428ab 6ddabd2dfe74163087a7a95585f4f3ed
    - cause: payment
      effect: checkout
      kind: call
      required: false
      # 106 of 162 'POST /orders' requests in checkout took 644 ms longer than usual in calls to payment (baseline 0.0%,
      #   control 1.0%), which is 16% of the added time (p = 1e-49)
      # Traces: 062f76f2ee0a39c2e2aa34ad87b64831 f937edeae5e498612afb50bf368cac9a 185af302c6bad683594fe8063a04ea40
    - cause: cart
      effect: checkout
      kind: swallowed
      required: false
      # 29 of 162 'GET cart' calls from checkout failed at cart (baseline 0.0%, control 0.0%); checkout answered all the
      #   same (p = 2e-07)
      # Traces: a258b65efc2edaee5d3949468ceef2e6 896ddc7334aaffd39cba00447a3e1731 32e39e00f58d851edb5da0c379dca6ee
    - cause: coredns
      effect: payment
      kind: dns
      required: false
      # Added by the labeller, from the aggregates: payment's calls to egress-gateway took 622 ms, and 293 ms in the control.
    - cause: coredns
      effect: recommendation
      kind: dns
      required: false
      # Added by the labeller, from the aggregates: recommendation's calls to config took 260 ms, and 4 ms in the control.
    - cause: egress-gateway
      effect: shipping
      kind: call
      required: false
      # Added by the labeller, from the aggregates: shipping's calls to egress-gateway took 853 ms, and 46 ms in the control.

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "72a4fc0b74466abfa1f6baa23c610073da8f1208"
keywords: [dns, lookup, resolve]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# subscriptions, 1 s after the onset: 48 of 48 'renew subscription' requests in subscriptions took 2,696 ms longer than
#   usual in calls to frontend-proxy (baseline 3.8%, control 2.1%), which is 100% of the added time
# checkout, 1 s after the onset: 127 of 162 'POST /orders' requests in checkout took 1,018 ms longer than usual in calls
#   to shipping (baseline 0.0%, control 0.0%), which is 50% of the added time
# valkey-cart (not in the chain), 1 s after the onset: 36 of 621 calls from cart took 303 ms longer than usual at
#   valkey-cart (baseline 0.2%, control 0.0%)
# email, 1 s after the onset: 71 of 100 'POST /send_order_confirmation' requests in email took 296 ms longer than usual
#   in calls to egress-gateway (baseline 1.8%, control 2.5%), which is 100% of the added time
# shipping, 1 s after the onset: 103 of 119 'POST /ship-order' requests in shipping took 303 ms longer than usual in
#   calls to egress-gateway (baseline 0.0%, control 0.0%), which is 100% of the added time
# ad (not in the chain), 2 s after the onset: 52 of 77 'GET ad' calls from frontend took 514 ms longer than usual at ad
#   (baseline 0.0%, control 0.0%)
# quote (not in the chain), 3 s after the onset: 98 of 153 'POST quote' calls from shipping took 260 ms longer than
#   usual at quote (baseline 0.8%, control 0.0%)
# cart, 3 s after the onset: 123 of 308 'POST /cart/items' requests in cart took 296 ms longer than usual in calls to
#   config (baseline 1.1%, control 0.0%), which is 98% of the added time
# config (not in the chain), 3 s after the onset: 113 of 137 'GET config' calls from cart took 314 ms longer than usual
#   at config (baseline 4.0%, control 0.0%)
# valkey-cache (not in the chain), 3 s after the onset: 50 of 467 'MGET' calls from price-cache took 394 ms longer than
#   usual at valkey-cache (baseline 0.6%, control 0.4%)
# price-cache, 3 s after the onset: 55 of 467 'GET /prices' requests in price-cache took 495 ms longer than usual in
#   calls to valkey-cache (baseline 0.9%, control 0.4%), which is 58% of the added time
# currency (not in the chain), 3 s after the onset: 99 of 131 'POST currency' calls from checkout took 220 ms longer
#   than usual at currency (baseline 0.9%, control 2.0%)
# sequencer (not in the chain), 3 s after the onset: 97 of 129 'POST sequencer' calls from checkout took 283 ms longer
#   than usual at sequencer (baseline 2.7%, control 1.5%)
# frontend-proxy, 4 s after the onset: 287 of 318 'GET /api/products/{id}' requests in frontend-proxy took 616 ms longer
#   than usual in calls to frontend (baseline 12.4%, control 10.1%), which is 100% of the added time
# frontend, 4 s after the onset: 258 of 313 'GET /api/products/{id}' requests in frontend took 604 ms longer than usual
#   in calls to product-catalog (baseline 5.9%, control 4.1%), which is 97% of the added time
# image-provider (not in the chain), 5 s after the onset: 124 of 181 'GET image-provider' calls from frontend-proxy took
#   2,498 ms longer than usual at image-provider (baseline 6.0%, control 1.7%)
# product-catalog, 5 s after the onset: 260 of 499 'GET /products' requests in product-catalog took 295 ms longer than
#   usual in calls to price-cache (baseline 8.1%, control 8.4%), which is 100% of the added time
# payment, 5 s after the onset: 102 of 130 'POST /charge' requests in payment took 311 ms longer than usual in calls to
#   egress-gateway (baseline 0.0%, control 0.5%), which is 91% of the added time
# egress-gateway, 20 s after the onset: 28 of 451 'POST /partners/{partner}' requests in egress-gateway took 698 ms
#   longer than usual in calls to partner-apis (baseline 0.0%, control 0.0%), which is 100% of the added time
# partner-apis (not in the chain), 20 s after the onset: 28 of 450 'POST partner-apis' calls from egress-gateway took
#   698 ms longer than usual at partner-apis (baseline 0.0%, control 0.0%)

# Candidates for the origin, ranked without the place of injection:
# 1. coredns (391.588)
# 2. config (107.211)
# 3. cart (72.396)
# 4. product-catalog (70.379)
# 5. egress-gateway (57.123)
# 6. checkout (46.727)
# 7. currency (37.417)
# 8. ad (33.309)
# 9. frontend (32.441)
# 10. image-provider (31.091)
