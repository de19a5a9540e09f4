description: >
  A commit makes recommendation run a full garbage collection over a large heap between requests. frontend times out
  on the pauses and sends each call up to four times.
target: shop
load: {rate: 37, weights: {get_recommendations: 6}}

faults:
  - {kind: deploy, service: recommendation, patch: culprit.patch}

noise:
  - {kind: link, caller: checkout, service: email, loss: 0.04, at: -20s}
  - {kind: link, caller: ad, service: egress-gateway, cut: true, at: -2s, for: 5s}

alerts:
  - {name: FrontendLatency, entity: frontend, signal: mean_ms, above: 140, for: 5s}
  - {name: FrontendErrors, entity: frontend, signal: error_rate, above: 0.03, for: 5s, severity: critical}

expect:
  origin: recommendation
  edges: [recommendation -> frontend, frontend -> frontend-proxy]
  optional_edges: [recommendation -> product-catalog, recommendation -> valkey-cache]
  keywords: [garbage, pause, retries]
