"""The busiest route skips FastAPI's solving of dependencies, which costs as much as rating and storing the game."""

from __future__ import annotations

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import ValidationError
from starlette.requests import ClientDisconnect

from elokit.server.api import shapes
from elokit.server.api.common import writer_for

_bearer = HTTPBearer(auto_error=False)


class GameRoute(APIRoute):
    """For an endpoint that takes a request, a member's `Writer` and a game. Anything unusual goes the long way."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        long_way = super().get_route_handler()

        async def handle(request: Request) -> Response:
            if request.scope["query_string"] or request.headers.get("content-type") != "application/json":
                return await long_way(request)
            try:
                game = shapes.Game.model_validate_json(await request.body())
            except ValidationError:
                return await long_way(request)
            except ClientDisconnect:
                return Response(status_code=400)
            answer: Response = await self.endpoint(
                request, await writer_for(request, await _bearer(request), "member"), game
            )
            return answer

        return handle
