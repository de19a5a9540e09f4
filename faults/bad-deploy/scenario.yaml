description: >
  A release of shipping reads a field that orders don't have, so no order can be shipped.
target: shop
export: false
load: {rate: 20, weights: {checkout: 6, get_ads: 5}}
phases: {warmup: 5s, baseline: 15s, incident: 28s, recovery: 12s}

faults:
  - {kind: deploy, service: shipping, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: ad, cut: true, at: -4s, for: 14s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.03, for: 5s, severity: critical}

expect:
  origin: shipping
  edges: [shipping -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [frontend-proxy -> subscriptions]
  keywords: [release, address]

episode:
  tier: easy
  kind: bad-deploy
  remedies:
    - {command: rollback_deploy, service: shipping}
  warnings:
    - {name: AdTrafficLow, entity: ad, signal: request_rate, below: 1, for: 1s}
