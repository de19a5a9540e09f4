import json
import subprocess
import sys
from pathlib import Path

from support.stored import stored, with_manifest, without_its_fault

BENCH = Path(__file__).parents[2] / "tools/bench_truth.py"


def bench(*arguments):
    return subprocess.run([sys.executable, BENCH, *arguments], capture_output=True, text=True, check=True).stdout


def test_every_attempt_counts_even_one_that_made_no_recording(tmp_path):
    stored("pool-shrink", tmp_path / "sound")
    calm = without_its_fault(stored("pool-shrink", tmp_path / "calm"))
    with_manifest(calm, lambda manifest: manifest.spec.update(expect=None))
    earlier = [{"name": "sound", "scenario": "x", "seed": 1}, {"name": "calm", "scenario": "all-clear", "seed": 2}]
    (tmp_path / "attempts.jsonl").write_text("".join(json.dumps(attempt) + "\n" for attempt in earlier))

    assert "003-no-such-scenario" in bench("record", tmp_path, "no-such-scenario")
    summary = json.loads(bench("score", tmp_path, "--json"))["summary"]
    assert summary["agree with expect"] == summary["verified"] == "1 of 2 (50.0%)"
    assert summary["pretend injections that yield a chain"].startswith("0 of 2")
