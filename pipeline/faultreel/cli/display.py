"""Shows runs as they go: live bars on a terminal, and plain lines elsewhere."""

import contextlib
import signal
import threading
import time
from collections.abc import Iterator

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from faultreel.run.progress import Progress

PLAIN_LINE_SECONDS = 10
_COLOURS = {"baseline": "green", "incident": "red", "recovery": "cyan"}


@contextlib.contextmanager
def watching(runs: list[Progress], stopping: threading.Event) -> Iterator[None]:
    """Show the runs on standard error, and set `stopping` on Ctrl-C, SIGTERM or a closed terminal."""
    console = Console(stderr=True, highlight=False)
    with contextlib.ExitStack() as held:
        for signum in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(signum) != signal.SIG_IGN:  # as under nohup
                held.callback(signal.signal, signum, signal.signal(signum, lambda *_: stopping.set()))
        if console.is_terminal:
            held.enter_context(Live(console=console, get_renderable=lambda: _bars(runs), transient=True))
        else:
            finished = threading.Event()
            threading.Thread(target=_print_lines, args=(console, runs, finished), daemon=True).start()
            held.callback(finished.set)
        yield


def _bars(runs: list[Progress]) -> Table:
    table = Table.grid(padding=(0, 1))
    for run in (each for each in runs if each.stage != "done"):
        total, colour = sum(run.phases.values()), _COLOURS.get(run.stage, "yellow")
        bar = ProgressBar(total, run.seconds_done, width=16, complete_style=colour)
        clock = f"{run.seconds_done:3.0f}/{total:.0f}s"
        table.add_row(Text(run.name), Text(f"{run.stage:8}", colour), bar, clock, run.traffic())
    return table


def _print_lines(console: Console, runs: list[Progress], finished: threading.Event) -> None:
    last: dict[int, tuple[str, float]] = {}
    while not finished.wait(0.25):
        for number, run in enumerate(runs):
            stage, at = last.get(number, ("waiting", 0))
            is_due = run.stage in run.phases and time.monotonic() - at >= PLAIN_LINE_SECONDS
            if run.stage not in ("done", stage) or is_due:
                last[number] = run.stage, time.monotonic()
                clock = f"{run.seconds_done:3.0f}/{sum(run.phases.values()):.0f}s"
                console.out(f"{run.name}: {run.stage:8} {clock}  {run.traffic()}".rstrip())
