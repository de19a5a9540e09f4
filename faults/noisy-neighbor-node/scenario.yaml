description: >
  A commit removes the memory limit by which accounting sizes its buffer. Its node runs short, and evicts pictures, mail
  and recommendations, which have nothing else in common. Accounting itself stays healthy.
target: shop
needs: [nodes]
setup: [setup.patch]
load: {rate: 20, weights: {checkout: 7, view_image: 11, get_recommendations: 5}}
phases: {warmup: 7s, baseline: 25s, incident: 52s, recovery: 32s}
distractors: {deploys: 7, incidents: 4}

faults:
  - {kind: deploy, service: accounting, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: ad, loss: 0.05, at: -20s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.08, for: 5s, severity: critical}

expect:
  origin: reel-worker3
  trigger: accounting
  edges:
    - reel-worker3 -> image-provider
    - reel-worker3 -> email
    - reel-worker3 -> recommendation
    - image-provider -> frontend-proxy
    - recommendation -> frontend
  optional_edges:
    - accounting -> reel-worker3
    - email -> checkout
    - frontend -> frontend-proxy
    - frontend-proxy -> subscriptions
  keywords: [memory, limit, evicted, node]
