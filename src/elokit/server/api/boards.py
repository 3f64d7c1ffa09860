"""Boards that count, and their activities."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response

from elokit.league import calls
from elokit.server.access import service_of
from elokit.server.api import shapes
from elokit.server.api.common import FAULTS, ROWS, Admin, Limit, Offset, Reader, Reporter, answer, page
from elokit.server.api.league import described, rules_asked_for

if TYPE_CHECKING:
    from elokit.boards.board import Board

router = APIRouter(tags=["boards"], responses=FAULTS)


def _counted(
    request: Request,
    league: Reader,
    name: str,
    window: Literal["day", "week", "month", "all"] = "all",
    as_of: Annotated[str | None, Query(description="A day or an instant. The default is now.")] = None,
) -> Any:
    from elokit.api.board import board

    rules = calls.board_rules(league, name)
    is_all_games = rules.system == "league-table" and window == "all"  # Games need have no dates to cut off at.
    return board(league, rules, window=window, as_of=as_of or (None if is_all_games else service_of(request).clock()))


Counted = Annotated[Any, Depends(_counted)]


@router.get("/boards", response_model=shapes.Table)
def boards(league: Reader) -> Response:
    """Each board's rules, and its formula in words."""
    return answer({"rows": [described(rules) for rules in league.boards().values()]})


@router.get("/boards/{name}", response_model=shapes.Page[dict[str, Any]])
def standings(board: Counted, limit: Limit = ROWS, offset: Offset = 0) -> Response:
    return _page(board, board.standings(), limit, offset)


@router.get("/boards/{name}/lines", response_model=shapes.Page[dict[str, Any]])
def lines(board: Counted, player: str | None = None, limit: Limit = ROWS, offset: Offset = 0) -> Response:
    """The lines behind the totals, or behind one player's or area's, with the reason for any that did not count."""
    return _page(board, board.lines() if player is None else board.explain(player), limit, offset)


@router.put("/boards/{name}", response_model=shapes.Rules)
def set_board(writer: Admin, name: str, wanted: shapes.RulesChange) -> Response:
    """Add a board, or change its rules."""
    chosen = rules_asked_for(wanted, lambda: calls.board_rules(writer.league, name))
    writer.league.set_board(name, chosen, by=writer.by)
    return answer(described(calls.board_rules(writer.league, name)))


@router.delete("/boards/{name}", status_code=204)
def remove_board(writer: Admin, name: str) -> None:
    """The activities stay."""
    writer.league.set_board(name, None, by=writer.by)


@router.post("/activities", status_code=201, response_model=shapes.Named, responses={200: {"model": shapes.Named}})
def record(request: Request, writer: Reporter, activity: shapes.Activity) -> Response:
    """Record an answer, an action or a case. Without a time it happened now. Retries are as for games."""
    receipt = writer.league.record_activity(activity.model_dump(), now=service_of(request).clock(), by=writer.by)
    return answer({"id": receipt.id}, 201 if receipt.added else 200)


@router.post(
    "/activities/batch", status_code=201, response_model=shapes.Batch, responses={200: {"model": shapes.Batch}}
)
def record_several(request: Request, writer: Reporter, batch: shapes.Activities) -> Response:
    """Record them all, or none."""
    documents = [activity.model_dump() for activity in batch.activities]
    receipt = writer.league.record_activity(documents, now=service_of(request).clock(), by=writer.by)
    return answer({"ids": receipt.ids, "added": receipt.added}, 201 if receipt.added else 200)


@router.patch("/activities/{id}", response_model=shapes.Named)
def amend(writer: Admin, id: str, changes: shapes.ActivityFields) -> Response:
    """Change the fields that are given, for instance to close a case. It counts again if it was struck out."""
    writer.league.amend_activity(id, changes.model_dump(exclude_unset=True), by=writer.by)
    return answer({"id": id})


@router.delete("/activities/{id}", response_model=shapes.Named)
def strike(writer: Admin, id: str) -> Response:
    """Strike it out. It stays among the lines, with that reason."""
    writer.league.strike(id, by=writer.by)
    return answer({"id": id})


def _page(board: Board, table: Any, limit: int, offset: int) -> Response:
    days = {"window": board.window, "first_day": board.first_day, "last_day": board.last_day}
    return page(table.slice(offset, limit).to_dicts(), limit, offset, table.height, **days)
