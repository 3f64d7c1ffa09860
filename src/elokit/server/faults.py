"""How a request fails: a status, and `{"detail": "what is wrong, and the remedy"}`."""

from __future__ import annotations

import json
import logging
from collections.abc import Mapping
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from elokit.league.errors import ConflictError, ForbiddenError, StorageError
from elokit.model.errors import PROBLEMS_SHOWN, ElokitError, UnknownError
from elokit.server.remedies import for_api

_STATUSES = {ConflictError: 409, ForbiddenError: 403, UnknownError: 404, StorageError: 503}


def status_of(error: ElokitError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 422)


def message_of(error: ElokitError) -> str:
    """What a client may be told. Where the database is, and what ails it, goes only to the server's log."""
    if not isinstance(error, StorageError):
        return str(error)
    logging.getLogger("uvicorn.error").error("%s", error)
    return "the league's database is full, busy or out of reach. Send the request again later, with the same id."


def install(app: FastAPI, body_limit: int) -> None:
    app.add_exception_handler(ElokitError, _refused)
    app.add_exception_handler(RequestValidationError, _malformed)
    app.add_middleware(_BodyLimit, most=body_limit)


def is_for_api(scope: Scope) -> bool:
    return bool(scope["path"].startswith(f"{scope.get('root_path', '')}/api/"))


def claims_more_than(scope: Scope, most: int) -> bool:
    claimed = dict(scope.get("headers", ())).get(b"content-length", b"")
    return bool(claimed.isdigit() and int(claimed) > most)


def _fault(status: int, detail: str) -> Response:
    return Response(json.dumps({"detail": detail}), status, media_type="application/json")


async def _refused(request: Request, error: Any) -> Response:
    return _fault(status_of(error), for_api(message_of(error)))


async def _malformed(request: Request, error: Any) -> Response:
    def text(problem: Mapping[str, Any]) -> str:
        if problem["type"] == "json_invalid":
            return f"the body is not valid JSON, at character {problem['loc'][-1]}: {problem['ctx']['error']}."
        return f"{'.'.join(map(str, problem['loc'])):.100}: {problem['msg']}"

    return _fault(422, "\n".join(map(text, error.errors()[:PROBLEMS_SHOWN])))


class _BodyLimit:
    """Stops reading a body at the limit, whatever length it claimed."""

    def __init__(self, app: ASGIApp, most: int) -> None:
        self.app, self.most = app, most

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        seen = 0
        too_large = f"the body is larger than {self.most:,} bytes. Send it in parts."

        async def counting() -> Message:
            nonlocal seen
            message = await receive()
            seen += len(message.get("body", b""))
            if seen > self.most:
                raise HTTPException(413, too_large)
            return message

        if claims_more_than(scope, self.most) and is_for_api(scope):  # A page tells of it in its own way.
            await _fault(413, too_large)(scope, receive, send)
        else:
            await self.app(scope, counting, send)
