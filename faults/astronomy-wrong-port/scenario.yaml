description: >
  A commit moves quote off the port that its Service points at. It starts without an error, and gets no calls.
target: astronomy-shop
phases: {warmup: 15s, baseline: 30s, incident: 60s, recovery: 35s}
distractors: {deploys: 4}

faults:
  - {kind: deploy, service: quote, patch: culprit.patch}

alerts:
  - {name: CheckoutErrors, entity: checkout, signal: error_rate, above: 0.1, window: 15s, for: 10s, severity: critical}

expect:
  origin: quote
  edges: [quote -> shipping, shipping -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [shipping -> frontend]
  keywords: [port]
