"""The Model Context Protocol over streamable HTTP: a tool for each command on offer, and one to begin an episode.

OpenEnv's own route answers no `initialize`, so a stock client can't use it.
"""

from importlib.metadata import version
from typing import Any

import orjson
from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from faultreel.episodes.commands import COMMANDS
from faultreel.episodes.environment import Options
from faultreel.episodes.server.adapter import IncidentEnvironment
from faultreel.episodes.server.sessions import Sessions, read_object
from faultreel.episodes.wire import IncidentAction
from faultreel.errors import BadInput, FaultreelError

Json = dict[str, Any]

HEADER = "Mcp-Session-Id"
START = "start_episode"
_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26")
_PARSE_ERROR, _INVALID_REQUEST, _NO_SUCH_METHOD = -32700, -32600, -32601
_TOOLS_CHANGED = {"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}


def mcp_routes(sessions: Sessions) -> APIRouter:
    routes = APIRouter()

    @routes.post("/mcp")
    async def message(request: Request) -> Response:
        try:
            body = await read_object(request)
        except BadInput as error:
            return _failure(None, _PARSE_ERROR, str(error))
        number, method, parameters = body.get("id"), body.get("method"), body.get("params") or {}
        if not (isinstance(method, str) and isinstance(parameters, dict)):
            return _failure(number, _INVALID_REQUEST, "give 'method' as a string, and 'params' as an object")
        if "id" not in body:
            return Response(status_code=202)
        if method == "initialize":
            return JSONResponse(_success(number, _greeting(parameters)), headers={HEADER: sessions.open()})
        async with sessions.use(request.headers.get(HEADER, "")) as environment:
            return await _answer(environment, number, method, parameters)

    @routes.delete("/mcp", status_code=204)
    async def close(request: Request) -> None:
        await sessions.close(request.headers.get(HEADER, ""))

    return routes


async def _answer(environment: IncidentEnvironment, number: object, method: str, parameters: Json) -> Response:
    if method == "ping":
        return JSONResponse(_success(number, {}))
    if method == "tools/list":
        return JSONResponse(_success(number, {"tools": _tools(environment)}))
    if method != "tools/call":
        return _failure(number, _NO_SUCH_METHOD, "this server has only tools/list and tools/call")
    before = _offered(environment)
    answer = _success(number, await _call(environment, parameters.get("name"), parameters.get("arguments") or {}))
    if _offered(environment) == before:
        return JSONResponse(answer)
    events = b"".join(b"event: message\ndata: %b\n\n" % orjson.dumps(each) for each in (_TOOLS_CHANGED, answer))
    return Response(events, media_type="text/event-stream")


async def _call(environment: IncidentEnvironment, name: object, arguments: object) -> Json:
    try:
        if not isinstance(arguments, dict):
            raise BadInput("'arguments' must be an object")
        if name == START:
            observation = await environment.begin(arguments)
        else:
            observation = await environment.step_async(IncidentAction.model_validate(arguments | {"command": name}))
    except FaultreelError as error:
        return {"content": [{"type": "text", "text": f"Error: {error}"}], "isError": True}
    progress = f"step {observation.step_count} of {observation.max_steps}, health {observation.system_health}"
    text = f"{observation.output}\n[{progress}]"
    return {
        "content": [{"type": "text", "text": text}],
        "structuredContent": observation.model_dump(),
        "isError": observation.error is not None,
    }


def _offered(environment: IncidentEnvironment) -> tuple[str, ...]:
    """Between episodes all are listed, for clients that read the list only once."""
    play = environment.core.play
    return play.commands if play and play.commands else tuple(COMMANDS)


def _tools(environment: IncidentEnvironment) -> list[Json]:
    start = {"name": START, "description": "Begin an incident.", "inputSchema": Options.model_json_schema()}
    commands = (COMMANDS[name] for name in _offered(environment))
    return [start, *({"name": e.name, "description": e.summary, "inputSchema": e.schema()} for e in commands)]


def _greeting(parameters: Json) -> Json:
    asked = parameters.get("protocolVersion")
    return {
        "protocolVersion": asked if asked in _VERSIONS else _VERSIONS[0],
        "capabilities": {"tools": {"listChanged": True}},
        "serverInfo": {"name": "faultreel", "version": version("faultreel")},
        "instructions": f"Call {START}, repair the system, and finish with submit_root_cause.",
    }


def _success(number: object, result: Json) -> Json:
    return {"jsonrpc": "2.0", "id": number, "result": result}


def _failure(number: object, code: int, message: str) -> Response:
    return JSONResponse({"jsonrpc": "2.0", "id": number, "error": {"code": code, "message": message}})
