description: >
  A commit puts microseconds into price-cache's keys, so nothing is ever found. Its caller is slow, and its database
  gets many times the queries.
target: shop
load: {rate: 32, weights: {browse_product: 13, view_image: 2}}
phases: {warmup: 5s, baseline: 20s, incident: 30s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: price-cache, patch: culprit.patch}

noise:
  - {kind: link, caller: checkout, service: email, loss: 0.04, at: -20s}

alerts:
  - {name: FrontendLatency, entity: frontend, signal: p50_ms, above: 50, for: 5s}

expect:
  origin: price-cache
  edges: [price-cache -> product-catalog, product-catalog -> frontend, frontend -> frontend-proxy]
  optional_edges:
    - product-catalog -> checkout
    - product-catalog -> recommendation
    - recommendation -> frontend
    - checkout -> frontend
    - price-cache -> postgres
    - price-cache -> egress-gateway
    - frontend-proxy -> subscriptions
  keywords: [key, miss]
