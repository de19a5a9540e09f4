description: >
  A commit makes recommendation write megabytes on each request. The shared cache evicts everyone else's keys and
  raises no error, while prices and ads are fetched again and again.
target: shop
load: {rate: 37, weights: {get_recommendations: 5, get_ads: 4}}
phases: {warmup: 5s, baseline: 20s, incident: 36s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: recommendation, patch: culprit.patch}

noise:
  - {kind: link, caller: checkout, service: email, loss: 0.04, at: -20s}

alerts:
  - {name: CatalogLatency, entity: product-catalog, signal: mean_ms, above: 20, for: 5s}

expect:
  origin: valkey-cache
  trigger: recommendation
  edges:
    - valkey-cache -> price-cache
    - valkey-cache -> ad
    - price-cache -> product-catalog
    - product-catalog -> frontend
    - ad -> frontend
    - frontend -> frontend-proxy
  optional_edges:
    - recommendation -> valkey-cache
    - product-catalog -> checkout
    - checkout -> frontend
    - price-cache -> egress-gateway
    - price-cache -> postgres
    - recommendation -> frontend
    - frontend-proxy -> subscriptions
  keywords: [evict, maxmemory]

episode:
  tier: medium
  kind: [cache-eviction]
  held_out: true
  remedies: [{command: rollback_deploy, service: recommendation}]
