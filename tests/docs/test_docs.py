"""The docs' commands exist with their options, their links lead somewhere, and the tutorial works as written."""

import os
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from faultreel.cli.main import app
from faultreel.paths import BUNDLED

PAGES = [BUNDLED / "README.md", *sorted((BUNDLED / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@each_page
def test_commands_and_options_exist(page):
    commands = typer.main.get_command(app).commands
    for name, rest in re.findall(r"(?:^ *|`)faultreel ([a-z]+)([^`\n#>]*)", page.read_text(), flags=re.MULTILINE):
        assert name in commands
        known = {option for each in commands[name].params for option in (*each.opts, *each.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", rest)) <= {*known, "--help"}, f"faultreel {name}{rest}"


@each_page
def test_links_lead_to_files(page):
    links = re.findall(r"]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_first_scenario_can_be_written_word_for_word(tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (BUNDLED / "docs/first-scenario.md").read_text(), flags=re.DOTALL)
    # A recording takes a minute and a half; `.ci/run` makes one.
    script = "".join(block for block in blocks if shlex.split(block)[1] != "record")
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=env, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    assert "frozen-quote is valid" in done.stdout and "slow-rates is valid" in done.stdout


def test_the_library_table_is_current():
    for table in runpy.run_path(str(BUNDLED / "tools/library_table.py"))["tables"]():
        assert table in (BUNDLED / "docs/library.md").read_text(), "run: python tools/library_table.py"
