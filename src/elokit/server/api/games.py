"""Recording, reading and correcting games."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter, Response

from elokit.league.league import League
from elokit.league.queries.view import lower_wins, pool_of
from elokit.league.receipt import changes_rows
from elokit.league.writes import places
from elokit.league.writes.results import refuse_emptying
from elokit.model.documents import game_document
from elokit.model.errors import DataError
from elokit.model.game import Game, Side
from elokit.model.names import tidy
from elokit.server.api import shapes
from elokit.server.api.common import (
    FAULTS,
    ROWS,
    Admin,
    Limit,
    Member,
    Offset,
    Preview,
    Reader,
    Reporter,
    answer,
    correction,
    page,
    recorded,
)

router = APIRouter(prefix="/games", tags=["games"], responses=FAULTS)


@router.post("", status_code=201, response_model=shapes.Recorded, responses={200: {"model": shapes.Recorded}})
def record(writer: Member, game: shapes.Game) -> Response:
    """Record a game of any date. The same id and game again gives 200; the same id with another game, 409.

    A member records only their own games, and gets 202 if the result has to wait for an opponent.
    """
    league, played = writer.league, _game(game, _lower_wins(writer.league, [game])[game.pool])
    is_member = writer.holder.is_member
    return recorded(writer, league.report(played, writer.by) if is_member else league.record(played, by=writer.by))


@router.post("/batch", status_code=201, response_model=shapes.GameBatch, responses={200: {"model": shapes.GameBatch}})
def record_several(writer: Reporter, batch: shapes.Games) -> Response:
    """Record them all, or none. Those that the league already has are passed over."""
    is_low = _lower_wins(writer.league, batch.games)
    games = [_game(game, is_low[game.pool], where=f"games.{index}: ") for index, game in enumerate(batch.games)]
    receipt = writer.league.record(games, by=writer.by)
    content = {"ids": receipt.ids, "added": receipt.added, "changes": changes_rows(receipt)}
    return answer(content, 201 if receipt.added else 200)


@router.get("", response_model=shapes.Page[shapes.Game])
def latest(
    league: Reader, player: str | None = None, pool: str | None = None, limit: Limit = ROWS, offset: Offset = 0
) -> Response:
    """Games, the latest first."""
    games = league.latest(player=player, pool=pool, limit=limit, offset=offset)
    total = league.summary().games if player is None and pool is None else None
    is_low = {pool: lower_wins(league, pool) for pool in {game.pool for game in games}}
    return page([_document(game, is_low[game.pool]) for game in games], limit, offset, total)


@router.get("/{id}", response_model=shapes.RecordedGame)
def game(league: Reader, id: str) -> Response:
    found = league.game(id)
    return answer(_document(found, lower_wins(league, found.pool)) | {"changes": league.history(game=id).to_dicts()})


@router.put("/{id}", response_model=shapes.Correction)
def amend(writer: Admin, id: str, game: shapes.Amendment, preview: Preview = False) -> Response:
    """Put this game in place of an old one, void or not. Without a date or a pool, it keeps the old one's."""
    if game.pool is not None and not tidy(game.pool):
        refuse_emptying(writer.league.game(id, void=True), pool=game.pool)
    corrected = _game(game, lower_wins(writer.league, game.pool or pool_of(writer.league, id)))
    return correction(writer.league.amend(id, corrected, preview=preview, by=writer.by))


@router.delete("/{id}", response_model=shapes.Correction)
def void(writer: Admin, id: str, preview: Preview = False) -> Response:
    """Rate the league as if the game had never been. The log keeps it."""
    return correction(writer.league.void(id, preview=preview, by=writer.by))


def _lower_wins(league: League, games: Sequence[shapes.Game]) -> dict[str | None, bool]:
    """By pool. The database is asked only if there are scores."""
    has_scores = any(side.score is not None for game in games for side in game.sides)
    return {pool: has_scores and lower_wins(league, pool) for pool in {game.pool for game in games}}


def _document(game: Game, is_low: bool) -> dict[str, Any]:
    document = game_document(game)
    if places.are_implied(game.sides, lower_wins=is_low):
        for side in document["sides"]:
            del side["place"]
    return document


def _game(game: shapes.Game, is_low: bool, *, where: str = "") -> Game:
    try:
        sides = places.by_low_score([Side(**side.model_dump()) for side in game.sides], lower_wins=is_low)
        if where:  # The league would refuse it too, but could not say which of a batch it is.
            places.check(sides, lower_wins=is_low)
        return Game(sides, **game.model_dump(exclude={"sides", "changes"}))
    except DataError as error:
        raise DataError(f"{where}{error}") from None
