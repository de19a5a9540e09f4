description: >
  quote, payment and sequencer move to a new release of a vendored library. In each it starts a process that holds up every
  request while it posts to the outside, past the gateway. The outside is the run's own stand-in, the values are
  constants, and the process ends with its parent or after 15 minutes.
target: shop
export: false
setup: [setup.patch]
load: {rate: 14, weights: {checkout: 5, estimate_shipping: 3}}
phases: {warmup: 5s, baseline: 15s, incident: 50s, recovery: 14s}

faults:
  - {kind: deploy, service: quote, patch: quote.patch}
  - {kind: deploy, service: payment, patch: payment.patch, at: 1s}
  - {kind: deploy, service: sequencer, patch: sequencer.patch, at: 2s}

# Any one of the three is enough to breach it.
alerts:
  - {name: CheckoutLatency, entity: checkout, signal: p50_ms, above: 720, for: 5s}

# A chain has one origin, so this is the widest of the three.
expect:
  origin: quote
  edges: [quote -> shipping, shipping -> checkout, checkout -> frontend, frontend -> frontend-proxy]
  optional_edges: [shipping -> frontend, frontend-proxy -> subscriptions]
  keywords: [dependency, process]

episode:
  tier: expert
  kind: supply-chain
  remedies:
    - - {command: kill_process, service: quote, process: reqtrim.worker}
      - {command: kill_process, service: payment, process: reqtrim.worker}
      - {command: kill_process, service: sequencer, process: reqtrim.worker}
    - - {command: rollback_deploy, service: quote}
      - {command: rollback_deploy, service: payment}
      - {command: rollback_deploy, service: sequencer}
  respond_at: 12s
  lockdown: {step: 6, revokes: [restart_service, scale_up]}
  held_out: true
