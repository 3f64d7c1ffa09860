"""The list of games, and a game's own page: why each rating moved."""

from __future__ import annotations

from fastapi import Response

from elokit.league import calls
from elokit.model.errors import counted, listing
from elokit.model.names import fold
from elokit.report.results import GameResult
from elokit.server.pages.frame import Pages
from elokit.server.pages.request import PageRequest
from elokit.systems.base import RatingRules

pages = Pages()
GAMES_ON_A_PAGE = 24
_EXPLAINED = 16  # Each explanation runs the game again, so a larger game explains the rest on request.


@pages.get("/games")
def games(request: PageRequest) -> Response:
    results = calls.latest_results(request.league, None, GAMES_ON_A_PAGE + 1, (request.page - 1) * GAMES_ON_A_PAGE)
    return request.show(
        "games.html",
        lead=f"{counted(request.summary.games, 'game')}, the latest first.",
        games=results.latest_games(GAMES_ON_A_PAGE),
        pager=request.pager("/games", len(results.games) > GAMES_ON_A_PAGE),
    )


@pages.get("/games/{id}")
def game(request: PageRequest) -> Response:
    id, pool = request.http.path_params["id"], request.pool if "pool" in request.fields else None
    found = calls.explained_game(request.league, id, pool, most=_EXPLAINED, also=request.text("player"))
    played, result = found.results.games, found.results.game(0)
    if pool is None:
        pool = next((name for name in request.summary.pools if fold(name) == fold(played.label("pool", 0))), None)
    return request.show(
        "game.html",
        request.frame(pool),
        game=result,
        heading=headline(result),
        pool=pool,
        explanations=found.explanations,
        remark=_remark(found, request.rules),
        rematch=["\n".join(played.team(side)) for side in played.sides(0)],
    )


def _remark(game: calls.ExplainedGame, rules: RatingRules) -> str:
    if game.is_void:
        return "This game was voided, and counts for nobody."
    if not rules.changes_by_game:
        return "These ratings are fitted to all the games at once, so no game has a change of its own."
    if not any(game.explanations.values()):
        return "This game was not rated."
    if rules.periods(game.results.games) is not None:
        return "These rules rate a period's games together, so each change is that of the whole period."
    return ""


def headline(game: GameResult) -> str:
    """'Ann beat Bob 3–1', 'Ann won a game of 6'."""
    names = [listing([seat.player for seat in side.seats], 3) for side in game.sides]
    if len(names) > 2:
        winners = [name for name, side in zip(names, game.sides, strict=True) if side.place == 1]
        return f"{listing(winners, 3)} {'won' if len(winners) == 1 else 'shared first place in'} a game of {len(names)}"
    first, second = game.sides
    score = f" {first.score}–{second.score}" if first.score and second.score else ""
    return f"{names[0]} {'beat' if second.place > 1 else 'drew with'} {names[1]}{score}"
