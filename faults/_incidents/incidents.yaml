# Second incidents for the shop. Each is real, and the shop absorbs it before it reaches an entity that isn't listed.
incidents:
  - action: {kind: deploy, service: ad, patch: ad-auction-seats.patch}
    slows: [ad, frontend, frontend-proxy]
    fails: [ad]
  - action: {kind: deploy, service: ad, patch: ad-audiences.patch}
    fails: [ad]
  - action: {kind: deploy, service: cart, patch: cart-reminders.patch}
    slows: [cart, valkey-cart]
    fails: [cart]
  - action: {kind: deploy, service: config, patch: config-audit-readers.patch}
    fails: [config, postgres]
  - action: {kind: deploy, service: config, patch: config-scopes.patch}
    fails: [config]
  - action: {kind: deploy, service: currency, patch: currency-rate-refresh.patch}
    slows: [currency]
    fails: [currency]
  - action: {kind: deploy, service: email, patch: email-invoice-archive.patch}
    fails: [email]
  - action: {kind: deploy, service: email, patch: email-new-endpoint.patch}
    slows: [email]
    fails: [email, egress-gateway, partner-apis]
  - action: {kind: deploy, service: fraud-detection, patch: fraud-review-verdicts.patch}
    slows: [valkey-cache]
  - action: {kind: deploy, service: image-provider, patch: image-formats.patch}
    fails: [image-provider, frontend-proxy]
  - action: {kind: deploy, service: image-provider, patch: image-revalidate.patch}
    slows: [image-provider, frontend-proxy]
  - action: {kind: deploy, service: payment, patch: payment-settlement.patch}
    slows: [payment]
    fails: [payment]
  - action: {kind: deploy, service: price-cache, patch: price-cache-stock-feed.patch}
    slows: [price-cache]
    fails: [price-cache, egress-gateway, partner-apis]
  - action: {kind: deploy, service: product-catalog, patch: catalog-reindex.patch}
    slows: [product-catalog, postgres]
    fails: [product-catalog, postgres]
  - action: {kind: deploy, service: quote, patch: quote-tariff-warmup.patch}
    slows: [quote]
  - action: {kind: deploy, service: recommendation, patch: recommendation-seen-set.patch}
    slows: [frontend, frontend-proxy]
    fails: [recommendation, valkey-cache]
  - action: {kind: deploy, service: recommendation, patch: recommendation-warm-model.patch}
    slows: [recommendation, frontend, frontend-proxy]
  - action: {kind: deploy, service: reporting, patch: reporting-settled-totals.patch}
    slows: [postgres]
  - action: {kind: deploy, service: sequencer, patch: sequencer-reservations.patch}
    slows: [sequencer]
    fails: [sequencer, postgres]
  - action: {kind: deploy, service: shipping, patch: shipping-tracking-poll.patch}
    slows: [shipping]
    fails: [shipping]
  - action: {kind: deploy, service: ad, patch: ad-conversions.patch}
    carrier: {kind: deploy, service: frontend, patch: ad-conversions-calls.patch}
    slows: [ad]
    fails: [ad]
  - action: {kind: deploy, service: currency, patch: currency-exposures.patch}
    carrier: {kind: deploy, service: frontend, patch: currency-exposures-calls.patch}
    slows: [currency]
    fails: [currency]
  - action: {kind: deploy, service: recommendation, patch: recommendation-signals.patch}
    carrier: {kind: deploy, service: frontend, patch: recommendation-signals-calls.patch}
    slows: [recommendation]
    fails: [recommendation]
