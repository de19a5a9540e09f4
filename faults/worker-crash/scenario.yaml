description: >
  A step that runs once, on the first start of a new version, kills accounting's consumer loop while the process lives
  on. The bounded order queue fills, and checkout blocks on it. Any new instance consumes again.
target: shop
export: false
load: {rate: 20, weights: {checkout: 7, get_ads: 5}}
phases: {warmup: 5s, baseline: 15s, incident: 34s, recovery: 12s}

faults:
  - {kind: deploy, service: accounting, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: ad, cut: true, at: -4s, for: 21s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.03, for: 5s, severity: critical}

expect:
  origin: order-queue
  trigger: accounting
  edges: [order-queue -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [accounting -> order-queue, frontend-proxy -> subscriptions]
  keywords: [consumer, queue]

episode:
  tier: easy
  kind: crashed-worker
  remedies:
    - {command: restart_service, service: accounting}
    - {command: scale_up, service: accounting}
    - {command: kill_process, service: accounting, process: services.accounting}
    - {command: rollback_deploy, service: accounting}
  warnings:
    - {name: AdTrafficLow, entity: ad, signal: request_rate, below: 1, for: 1s}
