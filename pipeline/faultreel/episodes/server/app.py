"""The server: OpenEnv's own, with stateful routes in place of those that forget the episode."""

import gc
import threading
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import uvicorn
from fastapi import APIRouter, FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse
from openenv.core.env_server.http_server import HTTPEnvServer

from faultreel.episodes import policies
from faultreel.episodes.environment import Environment
from faultreel.episodes.library import SPLITS, Library
from faultreel.episodes.server import dashboard
from faultreel.episodes.server.adapter import IncidentEnvironment
from faultreel.episodes.server.guard import Guard, is_loopback
from faultreel.episodes.server.mcp import mcp_routes
from faultreel.episodes.server.play_routes import play_routes, review_routes
from faultreel.episodes.server.sessions import MAX_MESSAGE_BYTES, Sessions
from faultreel.episodes.wire import IncidentAction, IncidentObservation, IncidentState
from faultreel.errors import BadInput, FaultreelError
from faultreel.spec.episode import FAULT_KINDS, PARS, STEP_LIMITS

_KEPT_FROM_OPENENV = ("/ws", "/health", "/metadata", "/schema")
_PAGE_POLICY = (
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; connect-src 'self'; img-src data:"
)


@dataclass(frozen=True)
class Settings:
    host: str = "127.0.0.1"
    sessions: int = 256
    """Over WebSocket, and as many again over HTTP and MCP."""
    live_sessions: int = 0
    idle_seconds: float = 600
    solutions: bool = False


def create_app(library: Library | None = None, settings: Settings = Settings()) -> FastAPI:
    library = library or Library.load()
    factory = partial(IncidentEnvironment, library, threading.Semaphore(settings.live_sessions))
    sessions = Sessions(factory, settings.sessions, settings.idle_seconds)
    # The version is that of OpenEnv's HTTP API. The generated docs pages would load scripts from another site.
    app = FastAPI(
        title="Faultreel", version="1.0.0", docs_url=None, redoc_url=None, lifespan=lambda _: sessions.expiring()
    )
    stock = FastAPI()
    HTTPEnvServer(
        factory, IncidentAction, IncidentObservation, settings.sessions, env_name="faultreel", state_cls=IncidentState
    ).register_routes(stock)
    app.router.routes += [route for route in stock.routes if getattr(route, "path", "") in _KEPT_FROM_OPENENV]
    for routes in (
        play_routes(sessions),
        review_routes(sessions),
        mcp_routes(sessions),
        _library_routes(library, settings),
    ):
        app.include_router(routes)
    app.add_exception_handler(FaultreelError, _refusal)
    app.add_middleware(Guard, loopback_only=is_loopback(settings.host), idle_seconds=settings.idle_seconds)
    return app


def server_for(app: FastAPI) -> uvicorn.Server:
    gc.freeze()  # or each full collection walks all that OpenEnv imports, while every client waits
    config = uvicorn.Config(app, log_level="warning", ws_max_size=MAX_MESSAGE_BYTES, ws_per_message_deflate=False)
    return uvicorn.Server(config)


def _refusal(_request: Request, error: Exception) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 400 if isinstance(error, BadInput) else 503)


def _library_routes(library: Library, settings: Settings) -> APIRouter:
    routes = APIRouter()
    scores = cache(partial(policies.baselines, library))

    def require_solutions() -> None:
        if not settings.solutions:
            raise HTTPException(403, "this holds answers; serve with --solutions to offer it")

    @routes.get("/", include_in_schema=False)
    def page() -> HTMLResponse:
        html = dashboard.page(library, live=settings.live_sessions > 0)
        return HTMLResponse(html, headers={"Content-Security-Policy": _PAGE_POLICY})

    @routes.get("/tasks")
    def tasks() -> dict[str, Any]:
        """How many scenarios each task has in each split. Their names would hint at the answers."""
        tiers = {task: library.scenarios(task)[0][0].episode.tier for task in library.tasks}
        listed = [
            {"task_id": task, "max_steps": STEP_LIMITS[tier], "par": PARS[tier]}
            | {"scenarios": {split: len(library.scenarios(task, split)) for split in SPLITS}}
            for task, tier in tiers.items()
        ]
        return {"tasks": listed, "kinds": FAULT_KINDS}

    @routes.get("/baseline")
    def baseline() -> dict[str, dict[str, float]]:
        """Mean scores of the scripted policies, by scenario."""
        require_solutions()
        return scores()

    @routes.get("/walkthrough")
    def walkthrough(task_id: str | None = None, seed: int = 0, scenario_index: int = -1) -> list[dict[str, Any]]:
        require_solutions()
        options = {"task_id": task_id, "seed": seed, "scenario_index": scenario_index}
        return [
            {
                "action": action and dict(zip(("command", "target", "parameters"), action, strict=True)),
                "observation": observation,
            }
            for action, observation in policies.run(Environment(library), policies.walkthrough, **options)
        ]

    return routes
