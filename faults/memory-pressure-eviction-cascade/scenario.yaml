description: >
  A commit makes the reporting job hold 600 MB. Its node runs short of memory and evicts currency, which has nowhere
  else to go, and currency's callers fail. Reporting itself stays healthy.
target: shop
needs: [nodes]
load: {rate: 20, weights: {checkout: 6}}
phases: {warmup: 7s, baseline: 25s, incident: 40s, recovery: 32s}
distractors: {deploys: 7, incidents: 4}

faults:
  - {kind: deploy, service: reporting, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: ad, loss: 0.05, at: -20s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.07, for: 5s, severity: critical}

expect:
  origin: reel-worker3
  trigger: reporting
  edges:
    - reel-worker3 -> currency
    - currency -> checkout
    - currency -> frontend
    - checkout -> frontend
    - frontend -> frontend-proxy
  optional_edges: [reporting -> reel-worker3, frontend-proxy -> subscriptions]
  keywords: [memory, evicted, node]
