description: >
  The carrier takes most of a second over each label. shipping and the gateway were deployed just before, and neither
  has anything to do with it.
load: {rate: 20, weights: {checkout: 7}}
phases: {warmup: 4s, baseline: 20s, incident: 35s, recovery: 14s}

faults:
  - {kind: deploy, service: partner-apis, patch: carrier-backlog.patch}

changes:
  - {kind: deploy, service: shipping, patch: label-contents.patch, at: -9s}
  - {kind: deploy, service: egress-gateway, patch: partner-connections.patch, at: -1s}

alerts:
  - {name: CheckoutLatency, entity: checkout, signal: p95_ms, above: 800, for: 5s}

remedies:
  - {name: revert-ours, undo: [label-contents, partner-connections], heals: false}

expect:
  causes: [carrier-backlog]
