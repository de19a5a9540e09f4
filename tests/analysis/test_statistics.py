from math import comb

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultreel.analysis.findings import fisher
from faultreel.telemetry.arrays import follow_to_end, quantiles

counts = st.integers(0, 60)


@settings(derandomize=True, deadline=None)
@given(counts, counts, counts, counts)
def test_fisher_is_the_hypergeometric_tail_wherever_the_rate_rose(bad, good, healthy_bad, healthy_good):
    total, healthy, all_bad = bad + good, healthy_bad + healthy_good, bad + healthy_bad
    tail = sum(comb(total, k) * comb(healthy, all_bad - k) for k in range(bad, all_bad + 1))
    rose = bad * healthy > healthy_bad * total
    expected = tail / comb(total + healthy, all_bad) if rose else 1
    assert fisher(bad, total, healthy_bad, healthy) == pytest.approx(expected)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 3), st.floats(0, 1e6))))
def test_grouped_quantiles_match_numpys(rows):
    groups, values = np.array([row[0] for row in rows], np.int64), np.array([row[1] for row in rows])
    found = quantiles(groups, values, 4, (0.9,), at_least=2)[0]
    for group in range(4):
        own = values[groups == group]
        np.testing.assert_equal(found[group], np.quantile(own, 0.9, method="nearest") if len(own) > 1 else np.nan)


def test_parents_that_form_a_loop_do_not_hang():
    ends = follow_to_end(np.array([0, 0, 1, 4, 5, 3]))
    assert ends[:3].tolist() == [0, 0, 0] and set(ends[3:]) <= {3, 4, 5}
