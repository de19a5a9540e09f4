description: >
  One product fails to load, on its own page, among recommendations and at checkout.
target: astronomy-shop
phases: {warmup: 15s, baseline: 30s, incident: 45s, recovery: 25s}
distractors: {deploys: 4}

faults:
  - {kind: flag, service: product-catalog, name: productCatalogFailure, value: "on"}

expect:
  origin: product-catalog
  edges: [product-catalog -> frontend, frontend -> frontend-proxy]
  optional_edges: [product-catalog -> checkout, checkout -> frontend]
  keywords: [product]
