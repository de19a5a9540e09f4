description: >
  A commit gives the reporting job sixteen heavy queries that run without rest. They hold PostgreSQL's connections and
  all of its CPU, and services that never call each other slow down together.
target: shop
phases: {warmup: 5s, baseline: 20s, incident: 36s, recovery: 13s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: reporting, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: ad, loss: 0.05, at: -20s}

alerts:
  - {name: FrontendLatency, entity: frontend, signal: mean_ms, above: 130, for: 5s}

expect:
  origin: postgres
  trigger: reporting
  edges:
    - postgres -> product-catalog
    - postgres -> payment
    - postgres -> sequencer
    - postgres -> accounting
    - product-catalog -> frontend
    - frontend -> frontend-proxy
  # Checkout's added time is split between three callees, and the caches reach PostgreSQL only on a miss.
  optional_edges:
    - reporting -> postgres
    - postgres -> price-cache
    - price-cache -> product-catalog
    - product-catalog -> checkout
    - product-catalog -> recommendation
    - payment -> checkout
    - sequencer -> checkout
    - checkout -> frontend
    - recommendation -> frontend
    - accounting -> order-queue
    - order-queue -> checkout
    - frontend-proxy -> subscriptions
  keywords: [query, connections, cpu]

episode:
  tier: medium
  kind: [database-overload, connection-exhaustion]
  remedies: [{command: rollback_deploy, service: reporting}]
