import pytest

import faultreel
from support.otlp import START, imported, metrics, pairs

DELTA, CUMULATIVE = 1, 2


def point(at, since=-100, tags=None, **fields):
    times = {"timeUnixNano": str(START + at * 10**9), "startTimeUnixNano": str(START + since * 10**9)}
    return times | {"attributes": pairs(tags or {})} | fields


def values(tmp_path, kind, points, name="m", **data):
    recording = imported(tmp_path, metrics({"name": name, kind: {"dataPoints": points, **data}}))
    levels = faultreel.levels(recording)
    return dict(zip((levels["time_ns"] - START) // 10**9, levels["value"], strict=True))


def test_a_counter_becomes_a_rate_through_resets(tmp_path):
    points = [point(0, asInt=100), point(10, asInt=150), point(20, asInt=20), point(30, since=25, asInt=40)]
    rates = values(tmp_path, "sum", points, isMonotonic=True, aggregationTemporality=CUMULATIVE)
    assert rates == {10: 5, 20: 2, 30: 8}


def test_a_delta_counts_over_its_own_interval(tmp_path):
    points = [point(10, since=0, asInt=30), point(12, since=10, asInt=30)]
    assert values(tmp_path, "sum", points, isMonotonic=True, aggregationTemporality=DELTA) == {10: 3, 12: 15}


def test_a_sum_that_may_fall_is_a_level(tmp_path):
    points = [point(0, asInt=7), point(1, asInt=3)]
    assert values(tmp_path, "sum", points, aggregationTemporality=CUMULATIVE) == {0: 7, 1: 3}


@pytest.mark.parametrize("kind", ["histogram", "exponentialHistogram"])
def test_histograms_give_the_mean_of_what_is_new_weighted_by_count(tmp_path, kind):
    points = [point(0, tags={"r": route}, count=10, sum=10) for route in "ab"]
    points += [point(5, tags={"r": "a"}, count=13, sum=40), point(5, tags={"r": "b"}, count=11, sum=60)]
    assert values(tmp_path, kind, points, aggregationTemporality=CUMULATIVE) == {5: 20}


def test_series_that_report_at_different_moments_add_up_until_one_ends(tmp_path):
    points = [point(at, tags={"pod": "a"}, asDouble=1) for at in (0, 2, 4, 6)]
    points += [point(at, tags={"pod": "b"}, asDouble=10) for at in (1, 3)]
    assert values(tmp_path, "gauge", points) == {0: 1, 1: 11, 2: 11, 3: 11, 4: 11, 6: 1}


def test_shares_are_averaged_and_points_without_a_value_are_left_out(tmp_path):
    points = [point(0, tags={"cpu": 0}, asDouble=0.2), point(0, tags={"cpu": 1}, asDouble=0.4)]
    points += [point(1, asDouble="NaN"), point(2, asDouble=0, flags=1)]
    assert values(tmp_path, "gauge", points, name="system.cpu.utilization") == {0: pytest.approx(0.3)}


def test_a_tiny_level_is_not_rounded_away(tmp_path):
    assert values(tmp_path, "gauge", [point(0, asDouble=3e-12)]) == {0: 3e-12}
