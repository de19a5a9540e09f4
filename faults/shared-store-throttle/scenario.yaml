description: >
  A commit makes ad keep large bitmaps in the cart store, which goes over its quota and refuses writes. cart retries
  and fails, and looks like the cause.
target: shop
load: {rate: 37, weights: {get_ads: 6}}
phases: {warmup: 5s, baseline: 20s, incident: 30s, recovery: 13s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: ad, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: recommendation, loss: 0.04, at: -20s}

alerts:
  - {name: FrontendErrors, entity: frontend, signal: error_rate, above: 0.03, window: 8s, for: 5s, severity: critical}

expect:
  origin: valkey-cart
  trigger: ad
  edges: [valkey-cart -> cart, cart -> frontend, frontend -> frontend-proxy]
  optional_edges:
    - ad -> valkey-cart
    - cart -> checkout
    - checkout -> frontend
    - frontend-proxy -> subscriptions
  keywords: [quota, memory]
