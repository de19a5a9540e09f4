description: >
  The network from product-catalog to its database gains 400 ms.
target: astronomy-shop
phases: {warmup: 15s, baseline: 30s, incident: 45s, recovery: 25s}

faults:
  - {kind: link, caller: product-catalog, service: astronomy-db, delay: 400ms}

alerts:
  - {name: StorefrontLatency, entity: frontend-proxy, signal: p95_ms, above: 400, window: 15s, for: 10s}

expect:
  origin: astronomy-db
  edges: [astronomy-db -> product-catalog, product-catalog -> frontend, frontend -> frontend-proxy]
  optional_edges: [product-catalog -> checkout, checkout -> frontend,
    product-catalog -> recommendation, recommendation -> frontend]
  keywords: [network, latency]
