status: model-labelled
by: claude
accepted_as: sha256-acc363a1d477

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: RenewalsFailing, subscriptions error_rate is 83.3% (> 30.0% for 5s), 8 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: sequencer
  # 176 of 181 'POST /order-numbers' requests in sequencer took 1,199 ms longer than usual in its own work (baseline
  #   0.0%, control 0.0%), which is 100% of the added time; http.server.request.duration of sequencer rose from 0.00314
  #   to 1.2; http.server.active_requests of sequencer rose from 0.5 to 7.5 (p = 9e-122)
  # Traces: 982000531b21f9482d2468a7ef735533 f57402e9af4a739deb5987114257c9fa 992f7036c666cdd3595df71895706acf

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: sequencer
      effect: checkout
      kind: call
      required: true
      # 176 of 181 'POST /orders' requests in checkout took 1,202 ms longer than usual in calls to sequencer (baseline
      #   0.0%, control 0.0%), which is 100% of the added time (p = 9e-122)
      # Traces: 982000531b21f9482d2468a7ef735533 f57402e9af4a739deb5987114257c9fa 992f7036c666cdd3595df71895706acf
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 176 of 181 'POST /api/checkout' requests in frontend took 1,217 ms longer than usual in calls to checkout
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 9e-122)
      # Traces: 982000531b21f9482d2468a7ef735533 f57402e9af4a739deb5987114257c9fa 992f7036c666cdd3595df71895706acf
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 176 of 181 'POST /api/checkout' requests in frontend-proxy took 1,220 ms longer than usual in calls to frontend
      #   (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 9e-122)
      # Traces: 982000531b21f9482d2468a7ef735533 f57402e9af4a739deb5987114257c9fa 992f7036c666cdd3595df71895706acf
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 30 of 30 'renew subscription' requests in subscriptions took 1,219 ms longer than usual in calls to
      #   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added time (p = 3e-22)
      # Traces: cd8dc33e59ab08d02099ab9cc611f4b3 e5256dbf0c014e4617d00f9cb2868991 df4eec9cb77d4beb20d676bdf920613f

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "7fbc5afb74883efeb71299b955a0072791ac1544"
keywords: [lock, timeout]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 1 s after the onset: 176 of 181 'POST /api/checkout' requests in frontend-proxy took 1,220 ms longer
#   than usual in calls to frontend (baseline 0.0%, control 0.0%), which is 100% of the added time
# frontend, 1 s after the onset: 176 of 181 'POST /api/checkout' requests in frontend took 1,217 ms longer than usual in
#   calls to checkout (baseline 0.0%, control 0.0%), which is 100% of the added time
# checkout, 1 s after the onset: 176 of 181 'POST /orders' requests in checkout took 1,202 ms longer than usual in calls
#   to sequencer (baseline 0.0%, control 0.0%), which is 100% of the added time
# sequencer, 1 s after the onset: 176 of 181 'POST /order-numbers' requests in sequencer took 1,199 ms longer than usual
#   in its own work (baseline 0.0%, control 0.0%), which is 100% of the added time
# subscriptions, 1 s after the onset: 30 of 30 'renew subscription' requests in subscriptions took 1,219 ms longer than
#   usual in calls to frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added time

# Candidates for the origin, ranked without the place of injection:
# 1. sequencer (60.606)
# 2. shipping (1.224)
# 3. checkout (0.738)
# 4. frontend (0.66)
# 5. frontend-proxy (0.52)
# 6. subscriptions (0.424)
# 7. cart (0.413)
