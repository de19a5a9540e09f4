# Second incidents for the shop. Each is real, and the shop absorbs it before it reaches an entity that isn't listed.
incidents:
  - action: {kind: deploy, service: accounting, patch: accounting-tax-lines.patch}
    fails: [postgres]
  - action: {kind: deploy, service: ad, patch: ad-auction-seats.patch}
    slows: [ad, frontend, frontend-proxy]
    fails: [ad]
  - action: {kind: deploy, service: ad, patch: ad-audiences.patch}
    fails: [ad]
  - action: {kind: deploy, service: cart, patch: cart-reminders.patch}
    fails: [valkey-cart]
  - action: {kind: deploy, service: config, patch: config-audit-readers.patch}
    fails: [config, postgres]
  - action: {kind: deploy, service: config, patch: config-scopes.patch}
    fails: [config]
  - action: {kind: deploy, service: email, patch: email-invoice-archive.patch}
    fails: [email]
  - action: {kind: deploy, service: email, patch: email-new-endpoint.patch}
    slows: [email]
    fails: [email, egress-gateway, partner-apis]
  - action: {kind: deploy, service: fraud-detection, patch: fraud-device-history.patch}
    fails: [valkey-cache]
  - action: {kind: deploy, service: image-provider, patch: image-formats.patch}
    fails: [image-provider, frontend-proxy]
  - action: {kind: deploy, service: image-provider, patch: image-revalidate.patch}
    slows: [image-provider, frontend-proxy]
  - action: {kind: deploy, service: price-cache, patch: price-cache-stock-feed.patch}
    fails: [egress-gateway, partner-apis]
  - action: {kind: deploy, service: recommendation, patch: recommendation-seen-set.patch}
    slows: [frontend, frontend-proxy]
    fails: [recommendation, valkey-cache]
  - action: {kind: deploy, service: recommendation, patch: recommendation-warm-model.patch}
    slows: [recommendation, frontend, frontend-proxy]
  - action: {kind: deploy, service: reporting, patch: reporting-settled-totals.patch}
    slows: [postgres]
  - action: {kind: deploy, service: shipping, patch: shipping-tracking-poll.patch}
