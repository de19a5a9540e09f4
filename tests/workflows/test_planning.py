"""Which runs `record --all` still has to make."""

import shutil

from faultreel.paths import BUNDLED
from faultreel.run.recorder import RunOptions
from faultreel.spec.loading import load_spec
from faultreel.workflows.record import plan_runs


def test_a_run_of_the_users_own_counts_as_done_and_a_bundled_one_does_not(tmp_path):
    def left(out):
        return len(plan_runs([load_spec("all-clear")], RunOptions(out=out), seed=1, variants=99, resume=True))

    (shipped,) = BUNDLED.glob("recorded/all-clear/shipped-*")
    shutil.copytree(shipped, tmp_path / "all-clear/mine")
    assert left(tmp_path) == 98
    own = [run for run in shipped.parent.iterdir() if run != shipped]
    assert left(BUNDLED / "recorded") >= 99 - len(own)
