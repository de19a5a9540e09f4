description: >
  Half of all charges fail in payment, and checkout passes the failure on.
target: astronomy-shop
phases: {warmup: 15s, baseline: 30s, incident: 45s, recovery: 25s}
distractors: {deploys: 4}

faults:
  - {kind: flag, service: payment, name: paymentFailure, value: 50%}

alerts:
  - {name: CheckoutErrors, entity: checkout, signal: error_rate, above: 0.1, window: 15s, for: 10s, severity: critical}

expect:
  origin: payment
  edges: [payment -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  keywords: [charge, token]
