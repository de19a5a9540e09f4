status: model-labelled
by: claude
accepted_as: sha256-44bbf75e6d64

# The ground truth of this recording. Read each claim beside its evidence, and edit what is wrong. Then:
#   faultreel label REC                        checks it, and shows where it differs from the measurement
#   faultreel label REC --accept --by NAME     makes it hand-labelled (a model uses --model NAME)

# No incident was measured. To state one, write:
#   chain: {origin: NAME, edges: [{cause: NAME, effect: NAME}]}
chain: null

# The commit that caused it, and words that a right explanation is likely to use.
culprit: null
keywords: []

# A person who accepts a chain that differs from the measured one says why here. The verdict shows it.
overrule: ""
