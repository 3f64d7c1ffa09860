"""What each side stands to win or lose. A page promises only what recording the result would give."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from elokit.league.receipt import Rows, moved_rows
from elokit.model.game import Game, Side
from elokit.model.games import Games
from elokit.model.names import fold
from elokit.model.table import as_rows
from elokit.server.pages.request import PageRequest

Teams = Sequence[Sequence[str]]
_PLACES = {"if_win": (1, 2), "if_draw": (1, 1), "if_loss": (2, 1)}  # Of the first side and the second.


def stakes_of(request: PageRequest, teams: Teams, pool: str | None, details: dict[str, str]) -> tuple[Rows, str]:
    """The rows of `League.predict`, and a remark on them."""
    rules = request.rules
    rows = as_rows(request.league.predict(*teams, pool=pool, neutral=True, newcomers=True, details=details))
    game = Game([Side(team, place=1) for team in teams], date=request.now, pool=pool, details=details, exact_names=True)
    games = Games.of([game], exact_names=request.summary.exact_names)
    if rules.unrated_games(games) is not None:
        why = rules.why_unrated(games, 0) or "one of these players is unrated"
        return _without_points(rows), f"This game would count for nobody, as {why}."
    if not rules.rewind.has_periods:
        return rows, ""
    remark = "These rules rate a period's games together, so the points depend on the others in it."
    if len(teams) == 2 and request.may("reporter"):  # A preview takes the write lock, which a stranger may not.
        return _previewed(request, game, rows), ""
    return (_without_points(rows), remark) if _joins_a_period(request, game) else (rows, "")


def _without_points(rows: Rows) -> Rows:
    return [{name: value for name, value in row.items() if name not in _PLACES} for row in rows]


def _joins_a_period(request: PageRequest, game: Game) -> bool:
    """Whether the game would be rated together with the league's latest."""
    latest = request.league.latest(limit=1)
    periods = request.rules.periods(Games.of([*latest, game], exact_names=True))
    return len(latest) > 0 and periods is not None and periods[0] == periods[-1]


def _previewed(request: PageRequest, game: Game, rows: Rows) -> Rows:
    """A forecast begins a new period, but a real game joins the open one. So each result is tried, and rolled back."""
    for name, places in _PLACES.items():
        if name not in rows[0]:
            continue
        sides = [replace(side, place=place) for side, place in zip(game.sides, places, strict=True)]
        receipt = request.league.record(replace(game, sides=sides), preview=True, by=request.by)
        moves = {move["player"]: move for move in moved_rows(receipt) if fold(move["pool"]) == fold(game.pool or "")}
        mirror = {"if_win": "if_loss", "if_loss": "if_win"}.get(name, name)
        for side, (row, column) in enumerate(zip(rows, (name, mirror), strict=True), 1):
            players = {seat["player"] for seat in as_rows(receipt.changes) if seat["side"] == side}
            changes = [_change(moves.get(player), row["rating"]) for player in players]
            row[column] = None if not changes or None in changes else fmean(each or 0 for each in changes)
    return rows


def _change(move: dict[str, Any] | None, rating: float | None) -> float | None:
    """A newcomer's move is from the rating that the page shows for them."""
    if move is None:
        return None if rating is None else 0.0
    before = rating if move["before"] is None else move["before"]
    return None if before is None or move["after"] is None else float(move["after"] - before)
