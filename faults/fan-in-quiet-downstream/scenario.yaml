description: >
  A commit makes config hold a lock while it waits for changes. It uses no CPU and logs no error, while each service
  that reads a flag stalls.
target: shop
phases: {warmup: 5s, baseline: 20s, incident: 30s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: config, patch: culprit.patch}

noise:
  - {kind: link, caller: checkout, service: email, loss: 0.04, at: -20s}

alerts:
  - {name: FrontendLatency, entity: frontend, signal: mean_ms, above: 150, for: 5s}

expect:
  origin: config
  edges:
    - config -> ad
    - config -> cart
    - config -> frontend
    - config -> recommendation
    - recommendation -> frontend
    - cart -> frontend
    - ad -> frontend
    - frontend -> frontend-proxy
  # A shopper who has just waited at the cart often reaches checkout while the lock is free.
  optional_edges: [config -> checkout, checkout -> frontend, frontend-proxy -> subscriptions]
  keywords: [lock, flags]
