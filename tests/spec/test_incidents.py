"""Second incidents are drawn by seed, and keep clear of the fault and of the page."""

from dataclasses import replace

import pytest

from faultreel.errors import BadInput
from faultreel.spec.loading import load_spec
from faultreel.spec.resolving import resolve


def drawn(spec, seed):
    return resolve(spec, seed, "local").noise[len(spec.scenario.noise) :]


@pytest.mark.parametrize("seed", range(4))
def test_each_has_a_service_of_its_own_off_the_chain(seed):
    spec = load_spec("backend-connectivity-cascade")
    incidents = drawn(spec, seed)
    assert incidents.pop(1).service == "frontend"  # the first one's carrier
    services = {each.service for each in incidents}
    assert len(services) == len(incidents) == spec.scenario.distractors.incidents > 0
    assert not services & {"cart", "frontend", "frontend-proxy"}
    assert all(-6 < each.at < 6 for each in incidents)


def test_the_seed_decides_which_happen():
    spec = load_spec("pool-shrink")
    assert drawn(spec, 1) == drawn(spec, 1) != drawn(spec, 2)


def test_none_could_page_or_trouble_the_origin():
    spec = load_spec("shared-postgres-saturation")
    subjects = {each.patches[0].subject for seed in range(6) for each in drawn(spec, seed)}
    assert "Record who reads the flags" not in subjects  # makes errors in postgres
    assert "Prefer the personalised model" not in subjects  # slows the entity that pages
    assert "Scope flags by environment" in subjects


def test_a_target_without_a_pool_is_refused():
    spec = load_spec("pool-shrink")
    with pytest.raises(BadInput, match="lists no 'incidents'"):
        resolve(replace(spec, target=spec.target.model_copy(update={"incidents": None})), 0, "local")
