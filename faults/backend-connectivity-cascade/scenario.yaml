description: >
  A commit sends cart's writes to a socket that nothing listens on. Reads are fine, and the front door is loudest.
target: shop
phases: {warmup: 5s, baseline: 20s, incident: 30s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: cart, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: recommendation, loss: 0.04, at: -20s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.03, for: 5s, severity: critical}

expect:
  origin: cart
  edges: [cart -> frontend, frontend -> frontend-proxy, frontend-proxy -> subscriptions]
  keywords: [write, connection]
