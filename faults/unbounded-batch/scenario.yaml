description: >
  A commit makes product-catalog collect views in a batch that never fills. Some ten seconds after each start, it is
  killed at its memory limit.
target: shop
phases: {warmup: 5s, baseline: 20s, incident: 48s, recovery: 15s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: product-catalog, patch: culprit.patch}

noise:
  - {kind: link, caller: checkout, service: email, loss: 0.04, at: -20s}

alerts:
  - {name: FrontendErrors, entity: frontend, signal: error_rate, above: 0.02, window: 10s, for: 5s, severity: critical}

expect:
  origin: product-catalog
  edges: [product-catalog -> frontend, frontend -> frontend-proxy]
  optional_edges:
    - product-catalog -> checkout
    - product-catalog -> recommendation
    - recommendation -> frontend
    - checkout -> frontend
    - frontend-proxy -> subscriptions
  keywords: [memory, batch]
