description: >
  A commit makes shipping open streams to the carrier and never finish them. They use up the egress gateway's slots,
  and only calls to outside providers fail.
target: shop
phases: {warmup: 5s, baseline: 20s, incident: 36s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: shipping, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: recommendation, loss: 0.04, at: -20s}

alerts:
  - {name: FrontendErrors, entity: frontend, signal: error_rate, above: 0.02, for: 5s, severity: critical}

expect:
  origin: egress-gateway
  trigger: shipping
  edges: [egress-gateway -> payment, payment -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges:
    - shipping -> egress-gateway
    - egress-gateway -> ad
    - egress-gateway -> price-cache
    - egress-gateway -> email
    - ad -> frontend
    - price-cache -> product-catalog
    - product-catalog -> frontend
    - product-catalog -> checkout
    - product-catalog -> recommendation
    - recommendation -> frontend
    - frontend-proxy -> subscriptions
  keywords: [leak, connection, slots]
