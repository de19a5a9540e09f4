description: >
  A commit leaves payment with one database connection. Charges queue for it and time out, while PostgreSQL is idle.
target: shop
load: {rate: 36, weights: {checkout: 5}}
phases: {warmup: 5s, baseline: 20s, incident: 30s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: payment, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: ad, loss: 0.05, at: -20s}

alerts:
  - {name: CheckoutErrors, entity: checkout, signal: error_rate, above: 0.1, for: 5s, severity: critical}

expect:
  origin: payment
  edges: [payment -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [frontend-proxy -> subscriptions]
  keywords: [pool, connection]
