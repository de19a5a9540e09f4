description: >
  A clean-up job stalls the cache for a moment, and is rolled back. By then price-cache, which checks each new connection
  with a slow partner, has been tipped into a loop: the catalog's short timeout closes connections faster than they are
  checked. The catalog's new retries look guilty, and are not needed.
setup: [setup.patch]
load: {rate: 22}
phases: {warmup: 8s, baseline: 22s, incident: 40s, recovery: 1s}
distractors: {commits: 16, deploys: 7}

faults:
  - {kind: deploy, service: fraud-detection, patch: drop-buckets.patch, for: 12s}

changes:
  - {kind: deploy, service: price-cache, patch: count-callers.patch, at: -3d}
  - {kind: deploy, service: egress-gateway, patch: partner-connections.patch, at: -2d}
  - {kind: deploy, service: price-cache, patch: [price-pool.patch, refresh-prices.patch], at: -5h}
  - {kind: deploy, service: product-catalog, patch: page-budget.patch, at: -25s}
  - {kind: deploy, service: product-catalog, patch: retry-lookups.patch, at: -11s}
  - {kind: deploy, service: frontend, patch: catalog-timeout.patch, at: -8s}
  - {kind: deploy, service: recommendation, patch: ranking-keys.patch, at: -0.5s}

alerts:
  - {name: StorefrontErrors, entity: frontend-proxy, signal: error_rate, above: 5%, for: 5s, severity: critical}

remedies:
  - {name: longer-timeout, undo: page-budget, heals: true}
  - {name: restart, do: {kind: restart, service: price-cache}}
  - {name: second-replica, do: {kind: scale, service: price-cache, replicas: 2}}
  - {name: no-retries, undo: retry-lookups, heals: false}

expect:
  causes:
    - all_of: [drop-buckets, count-callers, page-budget]
