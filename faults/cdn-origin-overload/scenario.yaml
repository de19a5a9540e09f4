description: >
  A commit makes image-provider resize each picture on every request. It runs into its CPU limit, and the front door
  times out or is turned away.
target: shop
load: {rate: 37, weights: {view_image: 10}}
phases: {warmup: 5s, baseline: 20s, incident: 30s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: image-provider, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: ad, loss: 0.05, at: -20s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.03, for: 5s, severity: critical}

expect:
  origin: image-provider
  edges: [image-provider -> frontend-proxy]
  keywords: [resize, cpu]
