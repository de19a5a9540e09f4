description: >
  A commit cuts the memory limit of cart below what it needs to serve, and it is killed again and again.
target: astronomy-shop
phases: {warmup: 15s, baseline: 30s, incident: 45s, recovery: 25s}

faults:
  - {kind: deploy, service: cart, patch: culprit.patch}

expect:
  origin: cart
  edges: [cart -> frontend, frontend -> frontend-proxy]
  optional_edges: [cart -> checkout, checkout -> frontend]
  keywords: [memory, limit]
