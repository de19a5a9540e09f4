status: model-labelled
by: claude
accepted_as: sha256-4cfa26714dbc

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 15.9% (> 3.0% for 5s), 14 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: currency
  # 252 of 289 'POST currency' calls from checkout failed at currency (baseline 0.0%, control 0.0%);
  #   process.runtime.gc.time of currency rose from 0 to 6.88e-05 (p = 5e-103)
  # Traces: c0a19f8d40a44515689e691972b7c441 963bf001492fd977587d4d135432476e 7b83c14960dd3ce4ed841ee7818109fc

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: currency
      effect: checkout
      kind: call
      required: true
      # 126 of 163 'POST /orders' requests in checkout failed in calls to currency (baseline 0.0%, control 0.0%), which
      #   is 100% of the added errors; they retried 1.0 times each (p = 5e-65)
      # Traces: c0a19f8d40a44515689e691972b7c441 963bf001492fd977587d4d135432476e f51a770ca90d7ab27c8254ce956781c2
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 126 of 163 'POST /api/checkout' requests in frontend failed in calls to checkout (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors (p = 7e-65)
      # Traces: c0a19f8d40a44515689e691972b7c441 963bf001492fd977587d4d135432476e f51a770ca90d7ab27c8254ce956781c2
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 126 of 163 'POST /api/checkout' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors (p = 7e-65)
      # Traces: c0a19f8d40a44515689e691972b7c441 963bf001492fd977587d4d135432476e f51a770ca90d7ab27c8254ce956781c2
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 28 of 36 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 2e-15)
      # Traces: 77040b37c04645c1841dec670a1c3267 424b415fd49d8af57be208e7e453c14c f51a770ca90d7ab27c8254ce956781c2
    - cause: currency
      effect: frontend
      kind: swallowed
      required: false
      # 30 of 31 'POST currency' calls from frontend failed at currency (baseline 0.0%, control 0.0%); frontend answered
      #   all the same (p = 1e-11)
      # Traces: 0cce45284aa08cc424879a84ed73c071 3c8a5e256b64eaf46656fed3f02c3f9a 8ccd78e603ebde45d98738071a513233

# The commit that caused it, and words that a right explanation is likely to use.
culprit: null
keywords: [certificate, expired]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 8 s after the onset: 126 of 163 'POST /api/checkout' requests in frontend-proxy failed in calls to
#   frontend (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 8 s after the onset: 126 of 163 'POST /api/checkout' requests in frontend failed in calls to checkout
#   (baseline 0.0%, control 0.0%), which is 100% of the added errors
# checkout, 8 s after the onset: 126 of 163 'POST /orders' requests in checkout failed in calls to currency (baseline
#   0.0%, control 0.0%), which is 100% of the added errors
# currency, 9 s after the onset: 252 of 289 'POST currency' calls from checkout failed at currency (baseline 0.0%,
#   control 0.0%)
# subscriptions, 9 s after the onset: 28 of 36 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. currency (56.297)
# 2. checkout (2.584)
# 3. frontend (0.675)
# 4. frontend-proxy (0.52)
# 5. subscriptions (0.424)
