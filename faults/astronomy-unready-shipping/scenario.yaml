description: >
  Shipping gets a readiness probe that never passes, and so drops out of its Service.
target: astronomy-shop
phases: {warmup: 15s, baseline: 30s, incident: 60s, recovery: 35s}
distractors: {deploys: 4}

faults:
  - {kind: probe, service: shipping, readiness: {path: /ready}}

alerts:
  - {name: CheckoutErrors, entity: checkout, signal: error_rate, above: 0.1, window: 15s, for: 10s, severity: critical}

expect:
  origin: shipping
  edges: [shipping -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [shipping -> frontend]
  keywords: [readiness, probe]
