description: >
  A commit cuts the memory limit of recommendation below what it needs to start, and it is killed again and again.
target: astronomy-shop
phases: {warmup: 15s, baseline: 30s, incident: 45s, recovery: 50s} # a gRPC client waits long before it dials again
distractors: {deploys: 4}

faults:
  - {kind: deploy, service: recommendation, patch: culprit.patch}

expect:
  origin: recommendation
  edges: [recommendation -> frontend, frontend -> frontend-proxy]
  keywords: [memory, limit]
