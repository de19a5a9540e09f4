description: >
  Larger mails pass the gateway's lowered audit threshold, and its blocking audit handler stalls the event loop, so the card
  processor looks slow. That hides a change to payment which really does slow the processor, for orders of three lines.
setup: [setup.patch]
load: {rate: 20, weights: {checkout: 12, view_image: 3, browse_product: 6}}
phases: {warmup: 5s, baseline: 19s, incident: 45s, recovery: 16s}
distractors: {commits: 18}

faults:
  - {kind: deploy, service: email, patch: canadian-template.patch}
  - {kind: deploy, service: payment, patch: line-items.patch, at: 8s}

changes:
  - {kind: deploy, service: egress-gateway, patch: [audit-handler.patch, mask-cards.patch], at: -6d}
  - {kind: deploy, service: payment, patch: payment-pool.patch, at: -2d}
  - {kind: deploy, service: egress-gateway, patch: partner-connections.patch, at: -1d}
  - {kind: deploy, service: egress-gateway, patch: audit-threshold.patch, at: -13s}
  - {kind: deploy, service: payment, patch: risk-check.patch, at: -8s}
  - {kind: deploy, service: payment, patch: processor-api.patch, at: -0.5s}

alerts:
  - {name: CheckoutLatency, entity: checkout, signal: p95_ms, above: 650, for: 5s}

expect:
  causes:
    - all_of: [audit-handler, audit-threshold, canadian-template]
    - line-items
