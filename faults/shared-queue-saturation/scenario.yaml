description: >
  A commit makes fraud-detection hash each address slowly. The bounded order queue fills, checkout blocks on it, and
  the front door times out.
target: shop
load: {rate: 36, weights: {checkout: 5}}
phases: {warmup: 5s, baseline: 20s, incident: 40s}
distractors: {deploys: 12, incidents: 7}

faults:
  - {kind: deploy, service: fraud-detection, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: recommendation, loss: 0.04, at: -20s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.03, for: 5s, severity: critical}

expect:
  origin: order-queue
  trigger: fraud-detection
  edges: [order-queue -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [fraud-detection -> order-queue, frontend-proxy -> subscriptions]
  keywords: [queue, consumer, backpressure]

episode:
  tier: medium
  kind: queue-backlog
  respond_at: 20s
  remedies:
    - {command: scale_up, service: fraud-detection}
    - {command: rollback_deploy, service: fraud-detection}
