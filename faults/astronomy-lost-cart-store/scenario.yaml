description: >
  The store behind cart is scaled to nothing.
target: astronomy-shop
phases: {warmup: 15s, baseline: 30s, incident: 45s, recovery: 35s}
distractors: {deploys: 4}

faults:
  - {kind: scale, service: valkey-cart, replicas: 0}

expect:
  origin: valkey-cart
  edges: [valkey-cart -> cart, cart -> frontend, frontend -> frontend-proxy]
  optional_edges: [cart -> checkout, checkout -> frontend]
  keywords: [valkey, replicas]
