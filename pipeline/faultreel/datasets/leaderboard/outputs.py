"""A leaderboard as Markdown, JSON and an SVG chart."""

import re
from pathlib import Path

from faultreel.datasets.leaderboard.ranking import Leaderboard
from faultreel.errors import BadInput
from faultreel.templating import render

_TIER_ORDER = {"easy": 0, "medium": 1, "hard": 2}


def as_markdown(board: Leaderboard) -> str:
    return render(
        "leaderboard/leaderboard.md.j2",
        board=board,
        tiers=sorted({trial.tier for trial in board.trials}, key=lambda tier: (_TIER_ORDER.get(tier, 3), tier)),
        scenarios=sorted({trial.scenario for trial in board.trials}),
        text=_as_text,
    )


def write_outputs(board: Leaderboard, folder: Path) -> None:
    files = {
        "leaderboard.md": as_markdown(board) + "\n![Mean graded reward by model](leaderboard.svg)\n",
        "leaderboard.json": board.model_dump_json(indent=2) + "\n",
        "leaderboard.svg": render("leaderboard/chart.svg.j2", standings=board.standings),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (folder / name).write_text(content, encoding="utf-8")
    except OSError as error:
        raise BadInput(f"Can't write to {folder}: {error.strerror}. Give --out another folder.") from None


def _as_text(value: str) -> str:
    """A name that stays text in a Markdown table's cell."""
    return re.sub(r"[\\`*_\[\]<>|&~]", r"\\\g<0>", " ".join(value.split()))
