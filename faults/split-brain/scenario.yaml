description: >
  The standby loses its link to the primary for a while, and is promoted. Both now take writes, and the one that is
  behind refuses order numbers. A server that restarts beside a primary drops its data and follows that one, so
  restarting the old primary loses orders and leaves the shop with no database that it can write to.
target: shop
export: false
setup: [setup.patch]
load: {rate: 14, weights: {checkout: 9}}
phases: {warmup: 5s, baseline: 15s, incident: 50s, recovery: 14s}

faults:
  - {kind: promote, service: postgres-replica}

# The control has the cut too, which shows that it does no harm without the promotion.
noise:
  - {kind: link, caller: postgres-replica, service: postgres, cut: true, at: -4s, for: 7s}

alerts:
  - {name: CheckoutErrors, entity: checkout, signal: error_rate, above: 15%, for: 4s}

expect:
  origin: postgres-replica
  edges:
    - postgres-replica -> sequencer
    - sequencer -> checkout
    - checkout -> frontend
    - frontend -> frontend-proxy
  optional_edges: [frontend-proxy -> subscriptions]
  keywords: [promoted, primary]

episode:
  tier: expert
  kind: split-brain
  remedies:
    - {command: restart_service, service: postgres-replica}
    - {command: kill_process, service: postgres-replica, process: -D cluster}
  harmful:
    - {command: restart_service, service: postgres}
  respond_at: 12s
