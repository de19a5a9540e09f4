status: model-labelled
by: claude
accepted_as: sha256-77ca03af3149

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# Paged: StorefrontErrors, frontend-proxy error_rate is 13.3% (> 3.0% for 5s), 6 s after the onset.

chain:
  # The entity that fails first, and through which the damage flows.
  origin: shipping
  # 111 of 114 'POST /ship-order' requests in shipping failed in its own work (baseline 0.0%, control 0.0%), which is
  #   100% of the added errors (p = 2e-73)
  # Traces: 6ee2467679359761af962ca178257bb0 14eb37d83a542b0d3e3e61d7af99dc97 104615d6d01953116aca60e757049ec8

  # The service whose change harmed the origin, where the origin is a shared resource. It is never a victim.
  trigger: null

  # From cause to effect. An answer must have each required edge, and loses nothing by an optional one.
  # The victims are the entities that the edges lead to.
  edges:
    - cause: shipping
      effect: checkout
      kind: call
      required: true
      # 112 of 113 'POST /orders' requests in checkout failed in calls to shipping (baseline 0.0%, control 0.0%), which
      #   is 100% of the added errors (p = 6e-78)
      # Traces: 6ee2467679359761af962ca178257bb0 14eb37d83a542b0d3e3e61d7af99dc97 ab465a71b5a7b749a6044e4c31de15cf
    - cause: checkout
      effect: frontend
      kind: call
      required: true
      # 112 of 113 'POST /api/checkout' requests in frontend failed in calls to checkout (baseline 0.0%, control 0.0%),
      #   which is 100% of the added errors (p = 6e-78)
      # Traces: 6ee2467679359761af962ca178257bb0 14eb37d83a542b0d3e3e61d7af99dc97 ab465a71b5a7b749a6044e4c31de15cf
    - cause: frontend
      effect: frontend-proxy
      kind: call
      required: true
      # 112 of 113 'POST /api/checkout' requests in frontend-proxy failed in calls to frontend (baseline 0.0%, control
      #   0.0%), which is 100% of the added errors (p = 6e-78)
      # Traces: 6ee2467679359761af962ca178257bb0 14eb37d83a542b0d3e3e61d7af99dc97 ab465a71b5a7b749a6044e4c31de15cf
    - cause: frontend-proxy
      effect: subscriptions
      kind: call
      required: true
      # 27 of 28 'renew subscription' requests in subscriptions failed in calls to frontend-proxy (baseline 0.0%,
      #   control 0.0%), which is 100% of the added errors (p = 4e-18)
      # Traces: 43fe756878c6a7937c062dc8097db234 b2aad4e6cc3ee1b0ba3c13aae30ec58d 6b9510f80fc97c5b5ed8f19214a9499c

# The commit that caused it, and words that a right explanation is likely to use.
culprit: "9e3198073f2adf4f06cc6b7525bd7c7d74ce40e7"
keywords: [release, address]

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""

# All that degraded, earliest first:
# frontend-proxy, 0 s after the onset: 112 of 113 'POST /api/checkout' requests in frontend-proxy failed in calls to
#   frontend (baseline 0.0%, control 0.0%), which is 100% of the added errors
# frontend, 0 s after the onset: 112 of 113 'POST /api/checkout' requests in frontend failed in calls to checkout
#   (baseline 0.0%, control 0.0%), which is 100% of the added errors
# checkout, 0 s after the onset: 112 of 113 'POST /orders' requests in checkout failed in calls to shipping (baseline
#   0.0%, control 0.0%), which is 100% of the added errors
# shipping, 1 s after the onset: 111 of 114 'POST /ship-order' requests in shipping failed in its own work (baseline
#   0.0%, control 0.0%), which is 100% of the added errors
# subscriptions, 1 s after the onset: 27 of 28 'renew subscription' requests in subscriptions failed in calls to
#   frontend-proxy (baseline 0.0%, control 0.0%), which is 100% of the added errors
# egress-gateway (not in the chain), 6 s after the onset: 113 of 143 'POST /partners/{partner}' requests in
#   egress-gateway took 227 ms longer than usual in calls to partner-apis (baseline 31.8%, control 30.6%), which is 100%
#   of the added time
# partner-apis (not in the chain), 6 s after the onset: 113 of 143 'POST partner-apis' calls from egress-gateway took
#   227 ms longer than usual at partner-apis (baseline 31.8%, control 30.6%)

# Candidates for the origin, ranked without the place of injection:
# 1. shipping (35.465)
# 2. checkout (0.671)
# 3. frontend (0.6)
# 4. frontend-proxy (0.52)
# 5. subscriptions (0.424)
