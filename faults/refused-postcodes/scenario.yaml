description: >
  One commit in a release of the storefront takes the spaces out of postcodes. shipping has needed the space in Canadian
  ones for a week, so those orders, 2% of all requests, are charged and then refused. A refusal is no server error, and
  nothing pages.
load: {rate: 22, weights: {checkout: 8}}
phases: {warmup: 4s, baseline: 18s, incident: 45s, recovery: 18s}
distractors: {commits: 20}

faults:
  - {kind: deploy, service: frontend, patch: [default-currency.patch, tidy-forms.patch, banner-text.patch]}

changes:
  - {kind: deploy, service: shipping, patch: sorting-zones.patch, at: -7d}
  - {kind: deploy, service: payment, patch: foreign-cards.patch, at: -0.5s}

expect:
  causes:
    - all_of: [tidy-forms, sorting-zones]
