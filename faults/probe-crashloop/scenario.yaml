description: >
  A commit points shipping's liveness probe at a path that it does not serve. The kubelet keeps restarting a healthy
  service, whose own logs stay clean.
target: shop
needs: [kubernetes]
load: {rate: 20, weights: {checkout: 6, estimate_shipping: 3}}
phases: {warmup: 7s, baseline: 25s, incident: 38s, recovery: 20s}
distractors: {deploys: 8, incidents: 5}

faults:
  - {kind: deploy, service: shipping, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: ad, loss: 0.05, at: -20s}

alerts:
  - {name: CheckoutErrors, entity: checkout, signal: error_rate, above: 0.1, for: 5s, severity: critical}

expect:
  origin: shipping
  edges: [shipping -> checkout, shipping -> frontend, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [frontend-proxy -> subscriptions]
  keywords: [liveness, probe, restart]
