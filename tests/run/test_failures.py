"""Whatever fails beside a run stops it early, with its cause, and leaves later runs unharmed."""

import json
import shutil
import threading
import time
from types import SimpleNamespace

import psutil
import pytest

from faultreel.errors import BadInput, MachineError
from faultreel.injectors.pause import PauseInjector
from faultreel.recording.store import Recording
from faultreel.run import machine_watch, recorder
from faultreel.run.machine_watch import MachineWatch, Saturated
from faultreel.run.recorder import Recorder, RunOptions
from faultreel.runtimes import background
from faultreel.runtimes.background import Background
from faultreel.runtimes.leftovers import Undo, remove_folder, sweep, sweep_before_run
from faultreel.runtimes.local.observer import Observer
from faultreel.runtimes.local.runtime import LocalRuntime
from faultreel.spec.loading import load_spec
from faultreel.spec.resolving import resolve
from support.mini_shop import write_mini_shop

SCENARIO = """\
target: target.yaml
phases: {{warmup: 1s, baseline: 3s, incident: {seconds}s, recovery: 1s}}
distractors: {{flags: 0}}
noise: [{{kind: pause, service: config, at: -3s}}]
"""


def record(folder, seconds=600, control=False):
    """By default a run so long that the test ends only if it is stopped."""
    write_mini_shop(folder)
    (folder / "idle.yaml").write_text(SCENARIO.format(seconds=seconds))
    spec = load_spec(str(folder / "idle.yaml"))
    return Recorder(resolve(spec, 1, "local"), spec.target, RunOptions(1, control=control, out=folder / "out")).record()


@pytest.mark.live
def test_an_injector_that_crashes_halfway_is_reverted_and_stops_the_run(tmp_path, monkeypatch):
    inject, stop, paused_at_the_end = PauseInjector.inject, LocalRuntime.stop, []

    def crash(self):
        inject(self)
        raise KeyError("halfway")

    def look_and_stop(self):
        paused_at_the_end.extend(each.paused for each in self.instances("config"))
        stop(self)

    monkeypatch.setattr(PauseInjector, "inject", crash)
    monkeypatch.setattr(LocalRuntime, "stop", look_and_stop)
    with pytest.raises(MachineError, match="the pause noise on config failed: KeyError: 'halfway'"):
        record(tmp_path)
    assert paused_at_the_end == [False]
    kept = Recording.open(next(tmp_path.glob("out/*/*")))
    assert not kept.manifest.complete and kept.incident.info.actions[0].took_effect is False
    assert kept.incident.info.extent.end_ns <= time.time_ns()


@pytest.mark.live
def test_an_observer_that_crashes_stops_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(Observer, "observe", lambda *_: 1 / 0)
    with pytest.raises(MachineError, match="watching the processes failed: ZeroDivisionError"):
        record(tmp_path)


@pytest.mark.live
def test_a_receiver_that_dies_stops_the_run(tmp_path, monkeypatch):
    def kill_the_receiver(self):
        port = self.runtime._receiver_port
        (pid,) = {each.pid for each in psutil.net_connections() if each.status == "LISTEN" and each.laddr.port == port}
        psutil.Process(pid).kill()

    monkeypatch.setattr(PauseInjector, "inject", kill_the_receiver)
    with pytest.raises(MachineError, match="the OTLP receiver failed: it exited with code -9"):
        record(tmp_path)


@pytest.mark.live
def test_tables_that_do_not_fit_are_written_by_a_later_clean(tmp_path, monkeypatch):
    def full(folder, _manifest):
        raise OSError(28, "No space left on device", str(folder))

    monkeypatch.setattr(recorder, "seal", full)
    with pytest.raises(MachineError, match=f"could not write the tables of {tmp_path}.* No space left"):
        record(tmp_path, seconds=3)
    assert sweep()[1] == []
    assert Recording.open(next(tmp_path.glob("out/*/*"))).incident.count("spans")


@pytest.mark.live
def test_two_runs_that_saturate_the_machine_are_made_one_after_the_other(tmp_path, monkeypatch):
    end_phase, first_phases = MachineWatch.end_phase, iter([True])

    def saturated_once(self, phase, seconds):
        if next(first_phases, False):
            raise Saturated("too busy")
        end_phase(self, phase, seconds)

    monkeypatch.setattr(MachineWatch, "end_phase", saturated_once)
    manifest = record(tmp_path, seconds=3, control=True).manifest
    assert manifest.complete and [run.alone for run in manifest.runs.values()] == [True, True]


def test_an_undo_step_that_cannot_run_is_named_and_stops_no_other(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("FAULTREEL_CACHE", str(tmp_path))
    (tmp_path / "scratch").mkdir()
    Undo("scratch", remove_folder, folder=str(tmp_path / "scratch")).abandon()
    renamed, cut_off = tmp_path / "leftovers/renamed.json", tmp_path / "leftovers/cut-off.json"
    renamed.write_text(json.dumps({"what": "x", "step": "faultreel.run.folder:gone", "arguments": {}}))
    cut_off.write_text('{"what')
    sweep_before_run()
    warnings = capsys.readouterr().err
    assert f"delete {renamed}" in warnings and f"delete {cut_off}" in warnings
    assert not (tmp_path / "scratch").exists()


def test_a_round_that_fails_is_a_gap_and_a_long_gap_is_a_failure(monkeypatch):
    work, done, answers = Background(), threading.Event(), iter([MachineError("no answer"), None])

    def scrape():
        if error := next(answers):
            raise error
        done.set()

    work.repeat("scraping", scrape, 0, done).join()
    work.check()
    assert work.gaps == ["scraping failed in 1 of its rounds (no answer)"]

    monkeypatch.setattr(background, "LONGEST_GAP_SECONDS", 0)
    answers = iter([MachineError("still none")])
    work.repeat("scraping", scrape, 0, threading.Event()).join()
    with pytest.raises(MachineError, match="scraping failed: still none"):
        work.check()


def test_a_mistake_in_the_scenario_is_still_bad_input():
    work = Background()
    work.fail("the flag fault on ad", BadInput("no such variant"))
    with pytest.raises(BadInput, match="the flag fault on ad failed: no such variant"):
        work.check()


def test_a_disk_that_is_nearly_full(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=3_000_000))
    with pytest.raises(MachineError, match=f"the disk of {tmp_path} has only 3 MB left"):
        MachineWatch(tmp_path).check()


def test_a_machine_that_is_saturated_before_the_fault(tmp_path, monkeypatch):
    ticks = iter([(0, 0), (20, 20), (69.5, 70)])
    monkeypatch.setattr(machine_watch, "_cpu_ticks", lambda: next(ticks))
    watch = MachineWatch(tmp_path)
    watch.end_phase("warmup", 10)
    with pytest.raises(MachineError, match=r"99% busy before any fault.* Stop other work"):
        watch.end_phase("baseline", 25)
