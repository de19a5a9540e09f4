description: >
  Shipping takes five seconds for orders from abroad, about one in six.
target: astronomy-shop
phases: {warmup: 15s, baseline: 30s, incident: 60s, recovery: 30s}
load: {weights: {checkout: 8}}
distractors: {deploys: 4}

faults:
  - {kind: flag, service: shipping, name: intlShippingSlowdown, value: 5sec}

alerts:
  - {name: CheckoutLatency, entity: checkout, signal: p95_ms, above: 2000, window: 15s, for: 10s}

expect:
  origin: shipping
  edges: [shipping -> checkout, checkout -> frontend]
  optional_edges: [frontend -> frontend-proxy]
  keywords: [international, slow]
