status: model-labelled
by: claude
accepted_as: sha256-13c5a627965c

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: CheckoutErrors, checkout error_rate is 50.0% (> 15.0% for 4s), 6 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: postgres-replica
  # postgresql.rollbacks of postgres-replica rose from 0 to 2

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: postgres-replica
      effect: sequencer
      kind: call
      required: true
      # 103 of 205 'POST /order-numbers' requests in sequencer failed in calls to postgres-replica (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 1e-44)
      # Traces: a12c89120ad730f89988da7594751170 c3ccc47a6961699022ef72c436334582 e9b4cfb2349414fd2d9f4bd16904e0ff
    - cause: sequencer
      effect: checkout
      kind: call
      required: true
      # 103 of 205 'POST /orders' requests in checkout failed in calls to sequencer (baseline 0.0%, control 0.0%), which
      #   is 100% of the added errors (p = 1e-44)
      # Traces: a12c89120ad730f89988da7594751170 c3ccc47a6961699022ef72c436334582 e9b4cfb2349414fd2d9f4bd16904e0ff
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 103 of 205 'POST /api/checkout' requests in frontend failed in calls to checkout (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors (p = 1e-44)
      # Traces: a12c89120ad730f89988da7594751170 c3ccc47a6961699022ef72c436334582 e9b4cfb2349414fd2d9f4bd16904e0ff
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 103 of 205 'POST /api/checkout' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors (p = 1e-44)
      # Traces: a12c89120ad730f89988da7594751170 c3ccc47a6961699022ef72c436334582 e9b4cfb2349414fd2d9f4bd16904e0ff
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 23 of 50 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 5e-10)
      # Traces: 5aaa69f340b6b51cafdb3db959933813 a9a1102e200d2070f4b4a9e9f599176c c3790880f511cb8b2bdc45950dc29f0c

# The commit that caused it, and words that a right explanation is likely to use.
culprit: null
keywords: [promoted, primary]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 0 s after the onset: 103 of 205 'POST /api/checkout' requests in frontend-proxy failed in calls to
#   frontend (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 0 s after the onset: 103 of 205 'POST /api/checkout' requests in frontend failed in calls to checkout
#   (baseline 0.0%, control 0.0%), which is 100% of the added errors
# checkout, 0 s after the onset: 103 of 205 'POST /orders' requests in checkout failed in calls to sequencer (baseline
#   0.0%, control 0.0%), which is 100% of the added errors
# sequencer, 0 s after the onset: 103 of 205 'POST /order-numbers' requests in sequencer failed in calls to
#   postgres-replica (baseline 0.0%, control 0.0%), which is 100% of the added errors
# subscriptions, 1 s after the onset: 23 of 50 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors

# Candidates for the origin, ranked without the place of injection:
# 1. postgres-replica (7.518)
# 2. sequencer (6.289)
# 3. checkout (0.671)
# 4. frontend (0.6)
# 5. frontend-proxy (0.52)
# 6. subscriptions (0.424)
