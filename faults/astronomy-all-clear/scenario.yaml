description: >
  Innocent deploys, with no fault. Nothing may page, and no chain may be found.
target: astronomy-shop
phases: {warmup: 15s, baseline: 30s, incident: 45s, recovery: 5s}
distractors: {deploys: 4}
