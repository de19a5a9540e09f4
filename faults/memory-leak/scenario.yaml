description: >
  A job that runs once, on the first start of a new version, keeps every page that it reads. cart reaches its soft
  memory limit and refuses reads. The job doesn't run again after a restart.
target: shop
export: false
load: {rate: 20, weights: {checkout: 6, view_cart: 5, get_ads: 5}}
phases: {warmup: 5s, baseline: 15s, incident: 32s, recovery: 12s}

faults:
  - {kind: deploy, service: cart, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: ad, cut: true, at: -4s, for: 19s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.03, for: 5s, severity: critical}

expect:
  origin: cart
  edges: [cart -> checkout, cart -> frontend, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [frontend-proxy -> subscriptions]
  keywords: [memory]

episode:
  tier: easy
  kind: memory-leak
  held_out: true
  remedies:
    - {command: restart_service, service: cart}
    - {command: kill_process, service: cart, process: services.cart}
    - {command: rollback_deploy, service: cart}
  warnings:
    - {name: AdTrafficLow, entity: ad, signal: request_rate, below: 1, for: 1s}
