description: >
  A commit makes quote wait its turn at a rate limiter. It still answers every request and logs no error, but the
  front door's deadline expires four hops up.
target: shop
load: {rate: 35, weights: {estimate_shipping: 2}}
phases: {warmup: 5s, baseline: 20s, incident: 30s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: quote, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: ad, loss: 0.05, at: -20s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.03, for: 5s, severity: critical}

expect:
  origin: quote
  edges:
    - quote -> shipping
    - shipping -> checkout
    - shipping -> frontend
    - checkout -> frontend
    - frontend -> frontend-proxy
  optional_edges: [frontend-proxy -> subscriptions]
  keywords: [rate limit, timeout]
