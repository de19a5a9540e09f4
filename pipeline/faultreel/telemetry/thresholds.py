"""Every threshold by which telemetry is judged. Each measurement saves the values that it was made with."""

# Slow, for a request against its operation's healthy median and 90th percentile, and for a level against its usual.
SLOW_FLOOR_MS = 20.0  # scheduling alone delays a request by this much on a busy machine
SLOW_FACTOR = 2.0
STALLED_FACTOR, STALLED_FLOOR_MS = 4.0, 80.0  # so slow that a sample must keep it
SHIFT_FACTOR_MIN, SHIFT_FACTOR_MAX = 1.3, 2.5  # times the median, for a shift of the whole distribution
SMALL_DELAY_FLOOR_MS = 2.0  # in place of the floor, for an optional edge
RARE_DELAY_MS, RARE_STALL_MS = 50.0, 250.0  # also for one: what hits few calls is lost in the jitter at lower limits
LAG_FLOOR_MS = 250.0  # in place of the floor, for a message in a queue
STREAM_MS = 300_000  # what lasts this long is a stream, and often ends in an error on a healthy system
MIN_HEALTHY_SAMPLES = 5
MAX_SPANS = 500_000  # of a larger run, whole traces are sampled down to about this many spans

# Who answers a call that got no answer.
SAME_CALLEE_SHARE = 0.95  # of the answered calls like it
ANSWERED_SHARE = 0.2  # of all calls like it, where it names no peer

# Blame within a request.
BLAME_SHARE = 0.1  # of its added time, the least for which a callee is blamed
CALLEE_AT_FAULT = 0.5  # of a call's added time, the part that the callee's own spans must show
CALLEE_PARTLY_AT_FAULT = 0.25
CALLEE_WHOLLY_AT_FAULT = 0.85

# Stalls.
STALL_MS, STALL_WAIT_MS = 100.0, 50.0  # the least silence of a process, and wait of a request to be taken up
WAKING_MS = 15.0  # what was overdue happens within this
FEWEST_STALLS = 3

# Findings.
ALPHA = 0.01  # the chance of any false finding in a recording, by Bonferroni's bound
BORDERLINE_P = 0.005  # enough for an optional edge, once its cause is known to be in trouble
MIN_RISE, LARGE_RISE = 0.015, 0.3  # in the share of bad requests, which must double unless it rose by this much
BURST_SECONDS = 2  # the worst are left out of the test: one stall hits many requests, and is one event
STRONG_RISE, STRONG_COUNT, STRONG_SHARE, STRONG_MS = 0.03, 12, 0.25, 50.0
ANOMALY_FACTOR = 2.0  # for events, metrics and error logs
MIN_ERROR_LOGS = 10
CLOCK_SKEW_SECONDS = 5

# Edges.
MORE_LOAD, MUCH_MORE_LOAD = 1.5, 2.0
LOAD_SHARE = 0.3  # of a callee's added load
STALLED_RATE = 0.5  # of a consumer's usual rate
STRONG_LAG_MS = 1000
TENANT_SHARE = 0.5  # of a tenant's trouble that is its own, or in requests that used the cache
DNS_HIT_SHARE = 0.25  # of an operation's requests, for a required edge
DNS_WIDESPREAD = 3  # callers, and callees
DATA_SECONDS = 5  # from the first answer of a new version to the reader's first failure
DATA_EARLY_SHARE = 0.05  # of the failures, the most that may come before that answer
DATA_STILL_FAILING = 0.25  # of the incident's share of failures, the least at the time of the last answer
DOWN_SHARE = 0.9  # of all calls to an entity, where there is no healthy baseline; less may be its normal background

# Harm to customers, and its causes.
HARM_FLOOR_MS = 100.0  # a customer notices no less
MOST_MACHINE_DELAY_MS = 150.0  # more than this is not put down to the runs beside an experiment
HARM_RISE, HARM_SLOW_RISE = 0.01, 0.08  # in a cohort's share of bad outcomes, which must double as a finding's must
HARM_P, FEWEST_HARMED = 2e-4, 6
COHORT_P, MOST_COHORTS = 0.002, 24  # what has more values than that is an id
MAIN_HARM_SHARE = 0.2  # of the customers who met the largest harm
HARM_GONE, HARM_STAYS = 0.25, 0.75  # the share of a harm that is left; between the two, a change is borderline
GONE_P = 0.002
SHOWN_P = 1e-7  # an experiment ends when the incident's harms were this clear, which leaves room for chance
REMEDY_SECONDS = 7  # for a rollout to end, and queues to drain

# The evidence in a task, whose few traces favour the bad ones.
SHOWN_SLOW_FACTOR = 1.5
SHOWN_DELAY_MS, SHOWN_LAG_MS = 60.0, 500.0  # where the traces are the only evidence
SHOWN_MORE_LOAD = 1.25

# Ranking of candidates. A surprise is on the scale of log(1 + added time / usual time).
NOTICEABLE_MS = 10.0
FAILURE_SURPRISE = 3.0
RARE_SURPRISE = 1.0  # that of what about a third of healthy requests do
CALLER_SIDE_WEIGHT = 0.9  # where either end could be at fault, the callee more often is
SECOND_HAND_WEIGHT = 0.3
OPTIONAL_VICTIM_WEIGHT = 0.25
CRASH_SCORE, LAG_SCORE, LOG_SCORE, EVENT_SCORE, METRIC_SCORE = 3.0, 3.0, 1.0, 0.5, 0.1
STALL_SCORE = 2.0


def in_use() -> dict[str, float]:
    return {name.lower(): value for name, value in globals().items() if name.isupper()}
