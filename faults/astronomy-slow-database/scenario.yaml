description: >
  The network from product-catalog to its database gains 800 ms.
target: astronomy-shop
phases: {warmup: 15s, baseline: 30s, incident: 45s, recovery: 25s}
distractors: {deploys: 4}

faults:
  - {kind: link, caller: product-catalog, service: astronomy-db, delay: 800ms}

alerts:
  - {name: StorefrontLatency, entity: frontend-proxy, signal: mean_ms, above: 350, window: 15s, for: 10s}

# accounting finds the database well, so the fault is on product-catalog's side.
expect:
  origin: product-catalog
  edges: [product-catalog -> frontend, frontend -> frontend-proxy, product-catalog -> checkout, checkout -> frontend,
    product-catalog -> recommendation, recommendation -> frontend]
  keywords: [network, latency, database]
