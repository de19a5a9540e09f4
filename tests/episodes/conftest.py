from collections.abc import Iterator

import pytest

from faultreel.episodes.environment import Environment
from faultreel.episodes.library import Library
from support.episodes import MINER, serving


@pytest.fixture(scope="session")
def library() -> Library:
    return Library.load([MINER])


@pytest.fixture
def environment(library: Library) -> Environment:
    """At the page of the miner's episode, with the recorded names."""
    begun = Environment(library)
    begun.reset(seed=0)
    return begun


@pytest.fixture(scope="session")
def server(library: Library) -> Iterator[str]:
    with serving(library) as address:
        yield address
