description: >
  A commit turns off the rotation of fraud-detection's decision log. Its node's disk fills, and it evicts three
  services, each of which has just had a change or some trouble of its own.
target: shop
needs: [nodes]
setup: [setup.patch]
load: {rate: 20, weights: {checkout: 6, get_recommendations: 4, get_ads: 4, estimate_shipping: 2}}
phases: {warmup: 7s, baseline: 25s, incident: 54s, recovery: 32s}
distractors: {deploys: 7, incidents: 4}

faults:
  - {kind: deploy, service: fraud-detection, patch: culprit.patch}

# A red herring for each victim.
changes:
  - {kind: deploy, service: quote, patch: ../_innocent/quote-pallets.patch, at: 1s}
  - {kind: flag, service: recommendation, name: recommendation-count, value: 8, at: 8s}
noise:
  - {kind: link, caller: ad, service: valkey-cache, loss: 0.1, at: -3s}

alerts:
  - {name: FrontendErrors, entity: frontend, signal: error_rate, above: 0.07, for: 5s, severity: critical}

expect:
  origin: reel-worker3
  trigger: fraud-detection
  edges:
    - reel-worker3 -> quote
    - reel-worker3 -> ad
    - reel-worker3 -> recommendation
    - quote -> shipping
    - shipping -> checkout
    - shipping -> frontend
    - checkout -> frontend
    - frontend -> frontend-proxy
  optional_edges:
    - fraud-detection -> reel-worker3
    - ad -> frontend
    - recommendation -> frontend
    - frontend-proxy -> subscriptions
  keywords: [disk, rotation, evicted, node]
