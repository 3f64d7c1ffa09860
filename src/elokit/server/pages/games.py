"""The list of games, and a game's own page: why each rating moved."""

from __future__ import annotations

from dataclasses import replace

from fastapi import Response

from elokit.league import calls, club_calls
from elokit.model.errors import counted
from elokit.model.names import fold
from elokit.report.telling import headline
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
        replace(request.frame(), names_pools=len(request.pools) > 1),
        lead=f"{counted(request.games_played, 'game')}, the latest first.",
        games=results.latest_games(GAMES_ON_A_PAGE),
        pager=request.pager("/games", len(results.games) > GAMES_ON_A_PAGE),
    )


@pages.get("/games/{id}")
def game(request: PageRequest) -> Response:
    id = request.http.path_params["id"]
    # A link may name a pool that the game has since been moved out of.
    rated_in = calls.pools_of_game(request.league, id)
    pool = next(
        (name for name in rated_in if "pool" in request.fields and fold(name) == fold(request.text("pool"))), None
    )
    found = calls.explained_game(request.league, id, pool, most=_EXPLAINED, also=request.text("player"))
    played, result = found.results.games, found.results.game(0)
    if pool is None:
        pool = next((name for name in request.summary.pools if fold(name) == fold(played.label("pool", 0))), None)
    return request.show(
        "game.html",
        request.frame(pool),
        game=result,
        heading=headline(result, request.shown_name),
        pool=pool,
        is_void=found.is_void,
        explanations=found.explanations,
        remark=_remark(found, request.rules_of(pool)),
        may_undo=request.holder and request.holder.is_member and club_calls.may_undo(request.league, id, request.by),
        rematch=["\n".join(played.team(side)) for side in played.sides(0)],
    )


def _remark(game: calls.ExplainedGame, rules: RatingRules) -> str:
    if game.is_void:
        return "This game was voided, and counts for nobody."
    if not rules.changes_by_game:
        return "These ratings are fitted to all the games at once, so no game has a change of its own."
    result = game.results.game(0)
    if not any(game.explanations.values()):
        return "This game was not played, so it was not rated." if result.is_forfeit else "This game was not rated."
    if any(seat.period for side in result.sides for seat in side.seats):
        return "These rules rate a period's games together, so someone with several has one change for them all."
    return ""
