"""The command that serves episodes."""

import importlib.util
import socket
import sys
from typing import Annotated

import typer

from faultreel.errors import BadInput, MachineError


def serve(
    recordings: Annotated[
        list[str] | None,
        typer.Argument(metavar="[REC]...", help="Recordings, or folders of them. By default, all that are verified."),
    ] = None,
    host: Annotated[
        str, typer.Option(help="There is no login: whoever can reach this address can play.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65_535, help="0 takes a free one.")] = 8000,
    sessions: Annotated[int, typer.Option(min=1, help="The most clients at once.")] = 256,
    live_sessions: Annotated[
        int | None, typer.Option(min=0, help="The most live systems at once. By default 1 on loopback, and else 0.")
    ] = None,
    idle_seconds: Annotated[float, typer.Option(min=1, help="A session ends after this long without a request.")] = 600,
    solutions: Annotated[bool, typer.Option("--solutions", help="Offer baseline scores and walkthroughs.")] = False,
) -> None:
    """Serve incidents as interactive episodes, with a dashboard."""
    if importlib.util.find_spec("openenv") is None:
        raise MachineError("serving needs the episodes extra; install it with: pip install 'faultreel[episodes]'")
    from faultreel.episodes.library import Library

    library = Library.load(recordings or [])
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise BadInput(f"cannot listen on {host}:{port} ({error.strerror}); choose another --host or --port") from None

    from faultreel.episodes.server.app import Settings, create_app, server_for
    from faultreel.episodes.server.guard import is_loopback

    live = int(is_loopback(host)) if live_sessions is None else live_sessions
    app = create_app(library, Settings(host, sessions, live, idle_seconds, solutions))
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    print(f"Serving {len(library.incidents)} recordings at {address}", file=sys.stderr, flush=True)
    server_for(app).run([listener])
