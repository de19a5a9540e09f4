description: >
  A flag turns on code that converts an order's products to the shopper's currency in place. checkout has cached those
  products for days, so each Canadian order raises the price for whoever buys the same thing next. Nothing fails, nothing is
  slow, and a customer writes in. Turning the flag off leaves the wrong prices in the cache.
load: {rate: 18, weights: {checkout: 12, view_image: 3, browse_product: 6}}
phases: {warmup: 4s, baseline: 18s, incident: 45s, recovery: 20s}
reported_by: ticket
distractors: {commits: 20}

faults:
  - {kind: flag, service: checkout, name: detailed-confirmation, value: true}

changes:
  - {kind: deploy, service: checkout, patch: recent-answers.patch, at: -9d}
  - {kind: deploy, service: checkout, patch: [describe-lines.patch, line-pictures.patch], at: -2d}
  - {kind: deploy, service: currency, patch: rate-update.patch, at: -1s}

remedies:
  - {name: flag-off-and-restart, undo: detailed-confirmation, do: {kind: restart, service: checkout, at: 1s}, heals: true}

expect:
  causes:
    - all_of: [recent-answers, describe-lines, detailed-confirmation]
  evidence:
    recent-answers: &same-basket >
      SELECT * FROM (
        SELECT time, attribute(attributes, 'app.order.id') AS id, 0 + attribute(attributes, 'app.order.cents') AS cents,
          min(0 + attribute(attributes, 'app.order.cents')) OVER (
            PARTITION BY attribute(attributes, 'app.order.items'), attribute(attributes, 'app.currency')
          ) AS lowest_for_this_basket
        FROM spans WHERE service = 'payment' AND name = 'POST /charge'
      ) WHERE cents > 1.2 * lowest_for_this_basket
    describe-lines: *same-basket
    detailed-confirmation: *same-basket
