description: >
  Innocent deploys, flag changes and background noise, with no fault. Nothing may page, and no chain may be found.
target: shop
phases: {warmup: 5s, baseline: 20s, incident: 30s}

noise:
  - {kind: link, caller: frontend, service: ad, loss: 0.05, at: -20s}
  - {kind: link, caller: checkout, service: email, loss: 0.04, at: -20s}
  - {kind: link, caller: ad, service: egress-gateway, cut: true, at: -3s, for: 5s}
