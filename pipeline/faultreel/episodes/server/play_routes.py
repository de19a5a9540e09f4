"""Reset, step and state over HTTP, with an episode for each client."""

from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Request, Response
from openenv.core.env_server.serialization import serialize_observation

from faultreel.episodes.server.dashboard import board, service_map
from faultreel.episodes.server.sessions import Sessions, read_object
from faultreel.episodes.wire import IncidentAction
from faultreel.errors import BadInput

HEADER, COOKIE = "X-Session-Id", "faultreel_session"


def _session_of(request: Request) -> str:
    return request.headers.get(HEADER, request.cookies.get(COOKIE, ""))


def play_routes(sessions: Sessions) -> APIRouter:
    routes = APIRouter()

    @routes.post("/reset")
    async def reset(request: Request, response: Response) -> dict[str, Any]:
        """Begin an episode. Send `session_id` back in the X-Session-Id header, or keep the cookie."""
        options, known = await read_object(request), _session_of(request)
        name = known if known in sessions else sessions.open()
        try:
            async with sessions.use(name) as environment:
                observation = await environment.begin(options)
        except Exception:
            if name != known:
                await sessions.close(name)
            raise
        response.set_cookie(COOKIE, name, httponly=True, samesite="strict")
        return serialize_observation(observation) | {"session_id": name}

    @routes.post("/step")
    async def step(request: Request) -> dict[str, Any]:
        """Takes {"action": {command, target, parameters}}, or the action alone."""
        body = await read_object(request)
        given = body.get("action", body)
        action = IncidentAction.model_validate(given if isinstance(given, dict) else {"command": given})
        async with sessions.use(_session_of(request)) as environment:
            return serialize_observation(await environment.step_async(action))

    @routes.get("/state")
    async def state(request: Request) -> dict[str, Any]:
        async with sessions.use(_session_of(request)) as environment:
            return environment.state.model_dump()

    @routes.delete("/session", status_code=204)
    async def close(request: Request) -> None:
        await sessions.close(_session_of(request))

    return routes


def review_routes(sessions: Sessions) -> APIRouter:
    routes = APIRouter()

    @routes.get("/grader")
    async def grader(request: Request) -> dict[str, Any]:
        """The score and its terms, once the episode is over."""
        async with sessions.use(_session_of(request)) as environment:
            if (grade := environment.core.current.grade) is None:
                raise BadInput("the episode is not over; submit a root cause first")
            return asdict(grade)

    @routes.get("/postmortem")
    async def postmortem(request: Request) -> dict[str, Any]:
        """The answer and the timeline, once the episode is over."""
        async with sessions.use(_session_of(request)) as environment:
            return environment.core.current.postmortem()

    @routes.get("/dashboard/board", include_in_schema=False)
    async def dashboard_board(request: Request) -> dict[str, Any]:
        async with sessions.use(_session_of(request)) as environment:
            return board(environment.core.current)

    @routes.get("/dashboard/map", include_in_schema=False)
    async def dashboard_map(request: Request) -> dict[str, str]:
        async with sessions.use(_session_of(request)) as environment:
            return {"svg": service_map(environment.core.current)}

    return routes
