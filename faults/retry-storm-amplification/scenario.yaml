description: >
  A commit makes recommendation run a full garbage collection over a large heap between requests. frontend times out
  on the pauses and sends each call up to four times.
target: shop
load: {rate: 37, weights: {get_recommendations: 6}}
phases: {warmup: 5s, baseline: 20s, incident: 30s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: recommendation, patch: culprit.patch}

noise:
  - {kind: link, caller: checkout, service: email, loss: 0.04, at: -20s}

alerts:
  - {name: FrontendLatency, entity: frontend, signal: mean_ms, above: 140, for: 5s}

expect:
  origin: recommendation
  edges: [recommendation -> frontend, frontend -> frontend-proxy]
  optional_edges: [recommendation -> product-catalog, recommendation -> valkey-cache]
  keywords: [garbage, pause, retries]
