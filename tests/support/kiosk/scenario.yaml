name: slow-printer
target: kiosk.yaml
phases: {warmup: 2s, baseline: 10s, incident: 16s, recovery: 12s}
faults:
  - {kind: deploy, service: printer, patch: culprit.patch}
expect:
  origin: printer
  edges: [printer -> tickets, tickets -> counter]
