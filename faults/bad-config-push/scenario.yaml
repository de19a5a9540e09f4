description: >
  A release of config puts names that nobody calls into the certificates that it hands out. currency and recommendation
  install them, and their callers' TLS handshakes fail. config itself is quick and free of errors.
target: shop
export: false
needs: [local]  # the cluster's image has no library for certificates
setup: [../_setup/tls.patch]
load: {rate: 20, weights: {checkout: 5, get_recommendations: 4, get_ads: 5}}
phases: {warmup: 5s, baseline: 15s, incident: 44s, recovery: 14s}

faults:
  - {kind: deploy, service: config, patch: culprit.patch}

noise:
  - {kind: link, caller: frontend, service: ad, cut: true, at: -4s, for: 20s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.03, for: 5s, severity: critical}

expect:
  origin: config
  edges:
    - config -> currency
    - config -> recommendation
    - currency -> checkout
    - checkout -> frontend
    - frontend -> frontend-proxy
  optional_edges: [currency -> frontend, recommendation -> frontend, frontend-proxy -> subscriptions]
  keywords: [certificate, name]

episode:
  tier: hard
  kind: bad-config
  held_out: true
  remedies:
    - {command: rollback_deploy, service: config}
  warnings:
    - {name: AdTrafficLow, entity: ad, signal: request_rate, below: 1, for: 1s}
