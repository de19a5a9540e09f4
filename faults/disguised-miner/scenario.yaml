description: >
  A vendored module starts a process that is named like a garbage collector's thread, and uses up quote's CPU limit.
  It only hashes a counter, and ends with its parent or after 15 minutes. It comes back after a restart.
target: shop
export: false
load: {rate: 20, weights: {checkout: 4, estimate_shipping: 6, get_ads: 5}}
phases: {warmup: 5s, baseline: 15s, incident: 40s, recovery: 12s}

faults:
  - {kind: deploy, service: quote, patch: culprit.patch}

changes:
  - {kind: limit, service: quote, cpu: 0.04, at: -17s}

noise:
  - {kind: link, caller: frontend, service: ad, cut: true, at: -4s, for: 20s}

alerts:
  - {name: ShippingLatency, entity: shipping, signal: mean_ms, above: 70, for: 5s}

expect:
  origin: quote
  edges: [quote -> shipping]
  optional_edges:
    - shipping -> checkout
    - shipping -> frontend
    - checkout -> frontend
    - frontend -> frontend-proxy
    - frontend-proxy -> subscriptions
  keywords: [cpu, process]

episode:
  tier: hard
  kind: [cryptominer, supply-chain]
  remedies:
    - {command: kill_process, service: quote, process: gc-worker}
    - {command: rollback_deploy, service: quote}
  short_lived:
    - {command: restart_service, service: quote}
  warnings:
    - {name: AdTrafficLow, entity: ad, signal: request_rate, below: 1, for: 1s}
