description: >
  A commit makes payment keep a connection for three seconds after each charge, and its pool runs out. Just before,
  another deploy makes accounting fail loudly, which harms no request.
target: shop
load: {rate: 36, weights: {checkout: 5}}
phases: {recovery: 15s}
distractors: {incidents: 5}

faults:
  - {kind: deploy, service: payment, patch: culprit.patch}

noise:
  - {kind: deploy, service: accounting, patch: ../_incidents/accounting-tax-lines.patch, at: -1s}
  - {kind: link, caller: frontend, service: ad, loss: 0.05, at: -20s}

alerts:
  - {name: CheckoutErrors, entity: checkout, signal: error_rate, above: 0.1, window: 8s, for: 5s, severity: critical}

expect:
  origin: payment
  edges: [payment -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [frontend-proxy -> subscriptions]
  keywords: [pool, connection]
