description: >
  Three times the usual traffic arrives, and the front door turns nearly half of it away. By seed it comes from nine machines
  that never load a picture, or from many people who follow a link to one product. The limit is shared by all instances
  of the front door, so no command lifts it.
target: shop
export: false
setup: [setup.patch]
load: {rate: 12}
phases: {warmup: 5s, baseline: 15s, incident: 45s, recovery: 14s}

faults:
  - kind: surge
    service: frontend-proxy
    rate: 17
    crowds: {hostile-flood: locustfile_bots.py, organic-spike: locustfile_readers.py}

# The page is on customers who are not in the crowd, so the crowd's own requests can't raise or dilute it.
alerts:
  - {name: RenewalsFailing, entity: subscriptions, signal: error_rate, above: 20%, window: 8s, for: 4s}

expect:
  origin: frontend-proxy
  edges: [frontend-proxy -> subscriptions]
  keywords: [traffic, capacity]

episode:
  tier: hard
  kind: [hostile-flood, organic-spike]
