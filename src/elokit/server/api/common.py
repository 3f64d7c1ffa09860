"""What every route needs: the league by right of a role, paging, and a JSON answer."""

from __future__ import annotations

from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from fastapi.dependencies.models import Dependant
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic_core import to_json

from elokit.league.league import League
from elokit.league.receipt import Receipt, changes_rows, moved_rows
from elokit.league.writes.tokens import Holder
from elokit.model.errors import UsageError, listing
from elokit.server.access import holder_for, service_of
from elokit.server.api.shapes import Fault
from elokit.server.limits import PAGE_ROWS

# Never a cookie, so no other site can make a browser write here.
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
FAULTS: dict[int | str, dict[str, Any]] = {"4XX": {"model": Fault}, 503: {"model": Fault}}


@dataclass(frozen=True)
class Writer:
    league: League
    holder: Holder

    @property
    def by(self) -> str:
        return self.holder.name


async def refuse_unknown_parameters(request: Request) -> None:
    """Or a misspelt `preview`, or one on a route that has none, would make the change for real."""
    if request.scope["query_string"]:
        known = dict(_parameters(request.scope["route"].dependant))
        for name in request.query_params:
            if name not in known:
                choices = f"It takes {listing(known, 10)}." if known else "It takes none."
                raise UsageError(f"this route has no query parameter {name!r:.60}. {choices}")
            if not known[name] and len(request.query_params.getlist(name)) > 1:
                raise UsageError(f"the query parameter {name!r} is given more than once. Keep one.")


def _parameters(dependant: Dependant) -> Iterator[tuple[str, bool]]:
    """Each one's name, and whether it may be repeated."""
    yield from ((field.alias, field.field_info.annotation == list[str] | None) for field in dependant.query_params)
    for each in dependant.dependencies:
        yield from _parameters(each)


def _token(bearer: HTTPAuthorizationCredentials | None) -> str | None:
    return None if bearer is None else bearer.credentials


def as_reader(request: Request, bearer: Bearer) -> League:
    service = service_of(request)
    service.allow_read(_token(bearer))
    return service.league


def _overseer(request: Request, bearer: Bearer) -> League:
    service = service_of(request)
    service.require(_token(bearer), "admin")
    return service.league


async def _turn(request: Request) -> AsyncIterator[None]:
    """Writers queue here without a thread each, or a crowd behind a long correction would leave readers none."""
    async with service_of(request).write_turns:
        yield


async def writer_for(request: Request, bearer: HTTPAuthorizationCredentials | None, role: str) -> Writer:
    service, token = service_of(request), _token(bearer)
    return Writer(service.league, service.count_write(service.admit(token, await holder_for(request, token), role)))


def _writer(role: str) -> Any:
    async def check(request: Request, bearer: Bearer, _: Annotated[None, Depends(_turn)]) -> Writer:
        return await writer_for(request, bearer, role)

    return Depends(check)


Reader = Annotated[League, Depends(as_reader)]
Overseer = Annotated[League, Depends(_overseer)]  # An admin who only reads.
Member = Annotated[Writer, _writer("member")]
Reporter = Annotated[Writer, _writer("reporter")]
Admin = Annotated[Writer, _writer("admin")]

Limit = Annotated[int, Query(ge=1, le=PAGE_ROWS)]
Offset = Annotated[int, Query(ge=0, lt=2**31)]
Preview = Annotated[bool, Query(description="Say what would happen, and keep nothing.")]
ROWS = 100


def answer(content: Any, status: int = 200) -> Response:
    """Straight to bytes: checking each row against its shape would cost more than finding it."""
    return Response(to_json(content, inf_nan_mode="null"), status, media_type="application/json")


def page(rows: list[Any], limit: int, offset: int, total: int | None = None, **more: Any) -> Response:
    return answer({**more, "rows": rows, "limit": limit, "offset": offset, "total": total})


def recorded(writer: Writer, receipt: Receipt) -> Response:
    """201 for a new game, 200 for a retry, and 202 while a member's result waits for an opponent."""
    waits = writer.holder.is_member and not receipt.added and receipt.id in writer.league.reports()["id"]
    return answer({"id": receipt.id, "changes": changes_rows(receipt)}, 202 if waits else 201 if receipt.added else 200)


def correction(receipt: Receipt) -> Response:
    moved = moved_rows(receipt)
    return answer(
        {"id": receipt.id, "changes": changes_rows(receipt), "moved": moved[:PAGE_ROWS], "moved_total": len(moved)}
    )
