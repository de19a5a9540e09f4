description: >
  currency is told to move to a new key, and goes on renewing the certificate of the old one. The new certificate runs
  out, and its callers' TLS handshakes fail. Any new instance renews the right one, on the volume that they share.
target: shop
export: false
needs: [local]  # the cluster's image has no library for certificates
setup: [../_setup/tls.patch]
load: {rate: 20, weights: {checkout: 7, get_ads: 5}}
phases: {warmup: 5s, baseline: 15s, incident: 36s, recovery: 12s}

faults:
  - {kind: flag, service: currency, name: currency-key-generation, value: 2}

# A drawn deploy would go to currency, and rolling that back would be one more way to restart it.
distractors: {deploys: 0}
changes:
  - {kind: deploy, service: cart, patch: ../_innocent/cart-expiry.patch, at: -10s}
  - {kind: deploy, service: quote, patch: ../_innocent/quote-pallets.patch, at: -4s}
  - {kind: deploy, service: payment, patch: ../_innocent/payment-luhn.patch, at: 2s}
  - {kind: deploy, service: checkout, patch: ../_innocent/checkout-email-timeout.patch, at: 6s}

noise:
  - {kind: link, caller: frontend, service: ad, cut: true, at: -4s, for: 22s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.03, for: 5s, severity: critical}

expect:
  origin: currency
  edges: [currency -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [currency -> frontend, frontend-proxy -> subscriptions]
  keywords: [certificate, expired]

episode:
  tier: easy
  kind: expired-certificate
  respond_at: 17s
  remedies:
    - {command: restart_service, service: currency}
    - {command: scale_up, service: currency}
    - {command: kill_process, service: currency, process: services.currency}
  warnings:
    - {name: AdTrafficLow, entity: ad, signal: request_rate, below: 1, for: 1s}
