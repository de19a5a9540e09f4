description: >
  A commit pins currency to a tag that was never published, so no pod of it starts.
target: astronomy-shop
phases: {warmup: 15s, baseline: 30s, incident: 60s, recovery: 50s} # a gRPC client waits long before it dials again
distractors: {deploys: 4}

faults:
  - {kind: deploy, service: currency, patch: culprit.patch}

alerts:
  - {name: CheckoutErrors, entity: checkout, signal: error_rate, above: 0.1, window: 15s, for: 10s, severity: critical}

expect:
  origin: currency
  edges: [currency -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [currency -> frontend]
  keywords: [image, tag]
