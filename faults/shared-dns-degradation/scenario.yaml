description: >
  A commit makes accounting look up 256 names without pause. CoreDNS reaches its CPU limit, and every call that needs an
  address waits for it. Everything slows at once, and no callee's own spans show why.
target: shop
needs: [dns]
setup: [setup.patch]
load: {rate: 20, weights: {checkout: 6}}
phases: {warmup: 7s, baseline: 25s, incident: 48s, recovery: 20s}
distractors: {deploys: 7, incidents: 4}

faults:
  - {kind: deploy, service: accounting, patch: culprit.patch}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 0.08, for: 5s, severity: critical}

expect:
  origin: coredns
  trigger: accounting
  edges: [coredns -> frontend-proxy, coredns -> frontend, coredns -> checkout]
  # Any other caller may be hit clearly enough, and each passes its delay on.
  optional_edges:
    - accounting -> coredns
    - coredns -> ad
    - coredns -> cart
    - coredns -> egress-gateway
    - coredns -> email
    - coredns -> payment
    - coredns -> price-cache
    - coredns -> product-catalog
    - coredns -> recommendation
    - coredns -> shipping
    - coredns -> subscriptions
    - egress-gateway -> ad
    - egress-gateway -> email
    - egress-gateway -> payment
    - egress-gateway -> price-cache
    - egress-gateway -> shipping
    - price-cache -> product-catalog
    - product-catalog -> recommendation
    - product-catalog -> checkout
    - product-catalog -> frontend
    - payment -> checkout
    - shipping -> checkout
    - shipping -> frontend
    - cart -> checkout
    - cart -> frontend
    - ad -> frontend
    - recommendation -> frontend
    - checkout -> frontend
    - frontend -> frontend-proxy
    - frontend-proxy -> subscriptions
  keywords: [dns, lookup, resolve]

episode:
  tier: medium
  kind: dns-failure
  remedies: [{command: rollback_deploy, service: accounting}]
