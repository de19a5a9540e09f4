description: >
  A commit makes sequencer wait inside its lock, and its transactions time out. The subscriptions job pages, four hops
  away.
target: shop
load: {rate: 36, weights: {checkout: 5}}
phases: {warmup: 5s, baseline: 20s, incident: 30s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: sequencer, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: recommendation, loss: 0.04, at: -20s}

alerts:
  - {name: RenewalsFailing, entity: subscriptions, signal: error_rate, above: 0.3, for: 5s, severity: critical}

expect:
  origin: sequencer
  edges:
    - sequencer -> checkout
    - checkout -> frontend
    - frontend -> frontend-proxy
    - frontend-proxy -> subscriptions
  keywords: [lock, timeout]
