description: >
  A commit makes payment keep a connection for three seconds after each charge, and its pool runs out. Just before,
  another deploy makes accounting fail loudly, which harms no request.
target: shop
load: {rate: 36, weights: {checkout: 5}}
phases: {warmup: 5s, baseline: 20s, incident: 30s, recovery: 15s}
distractors: {deploys: 12, incidents: 6}

faults:
  - {kind: deploy, service: payment, patch: culprit.patch}

noise:
  - {kind: deploy, service: accounting, patch: tax-lines.patch, at: -1s}
  - {kind: link, caller: frontend, service: ad, loss: 0.05, at: -20s}

alerts:
  - {name: FrontendErrors, entity: frontend, signal: error_rate, above: 0.015, window: 8s, for: 5s, severity: critical}

expect:
  origin: payment
  edges: [payment -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [frontend-proxy -> subscriptions]
  keywords: [pool, connection]
