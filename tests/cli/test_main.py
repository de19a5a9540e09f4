"""What holds for every command."""

import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

import pytest


def run(*arguments, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
    buffered = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
    return subprocess.run([sys.executable, "-m", "faultreel", *arguments], env=buffered, check=False, **options)


def test_help_shows_whole_summaries_and_there_is_a_version():
    assert "...\n" not in run("-h").stdout.partition("Commands:")[2]
    assert run("--version").stdout == f"faultreel {version('faultreel')}\n"


@pytest.mark.parametrize("command", ["check", "inspect", "leaderboard"])
def test_a_path_that_the_system_refuses_is_bad_input(command):
    done = run(command, "x" * 300)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "File name too long" in done.stderr


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        assert run("check", "pool-shrink", stdout=pipe).stderr == ""


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_that_is_lost_is_a_failure():
    with Path("/dev/full").open("wb") as full:
        done = run("check", "pool-shrink", stdout=full)
    assert (done.returncode, done.stderr) == (3, "error: No space left on device.\n")


def test_clean_claims_no_cluster_where_there_is_none(tmp_path, monkeypatch):
    monkeypatch.setenv("FAULTREEL_CACHE", str(tmp_path))
    assert run("clean", "--cluster").stdout == "Nothing was left behind\n"
