description: >
  payment's audit log is switched to its debug level, and fills its 16 KB quota before it is due to be rotated. No card
  is charged without an entry. The interval between rotations is chosen at start, so a new instance stays within it.
target: shop
export: false
setup: [audit-log.patch]
load: {rate: 20, weights: {checkout: 7, get_ads: 5}}
phases: {warmup: 5s, baseline: 15s, incident: 36s, recovery: 12s}

faults:
  - {kind: flag, service: payment, name: audit-level, value: debug}

# A drawn deploy would go to payment, and rolling that back would be one more way to restart it.
distractors: {deploys: 0}
changes:
  - {kind: deploy, service: sequencer, patch: ../_innocent/sequencer-pool.patch, at: -10s}
  - {kind: deploy, service: egress-gateway, patch: ../_innocent/egress-upload-timeout.patch, at: -5s}
  - {kind: deploy, service: checkout, patch: ../_innocent/checkout-line-limit.patch, at: 3s}
  - {kind: deploy, service: product-catalog, patch: ../_innocent/catalog-pool.patch, at: 7s}

noise:
  - {kind: link, caller: frontend, service: ad, cut: true, at: -4s, for: 22s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.03, for: 5s, severity: critical}

expect:
  origin: payment
  edges: [payment -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [frontend-proxy -> subscriptions]
  keywords: [log, quota]

episode:
  tier: easy
  kind: disk-full
  respond_at: 17s
  remedies:
    - {command: restart_service, service: payment}
    - {command: kill_process, service: payment, process: services.payment}
  warnings:
    - {name: AdTrafficLow, entity: ad, signal: request_rate, below: 1, for: 1s}
