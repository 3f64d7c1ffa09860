"""The list of games, and a game's own page: why each rating moved."""

from __future__ import annotations

from fastapi import Response

from elokit.league.handle import reading
from elokit.league.queries import history
from elokit.league.store import codec
from elokit.model.errors import counted, listing
from elokit.model.names import fold
from elokit.report.results import GameResult
from elokit.server.pages.frame import Pages
from elokit.server.pages.stored import latest_results, results_of
from elokit.server.pages.visit import Visit
from elokit.systems.base import FittingRules, SteppingRules

pages = Pages()
GAMES_ON_A_PAGE = 24
_EXPLAINED = 16  # Each explanation runs the game again, so a larger game explains the rest on request.


@pages.get("/games")
def games(visit: Visit) -> Response:
    results = latest_results(visit, None, GAMES_ON_A_PAGE + 1, (visit.page - 1) * GAMES_ON_A_PAGE)
    found = [results.game(game) for game in reversed(range(len(results.games)))]
    return visit.show(
        "games.html",
        lead=f"{counted(visit.summary.games, 'game')}, the latest first.",
        games=found[:GAMES_ON_A_PAGE],
        pager=visit.pager("/games", len(found) > GAMES_ON_A_PAGE),
    )


@pages.get("/games/{id}")
def game(visit: Visit) -> Response:
    pool = visit.pool if "pool" in visit.fields else None
    with reading(visit.league) as book:
        row = codec.row_of(book, visit.request.path_params["id"])
        results = results_of(book, [row], pool)
        result, asked = results.game(0), fold(visit.text("player"))
        names = [seat.player for side in result.sides for seat in side.seats]
        wanted = [] if row.void else [name for at, name in enumerate(names) if at < _EXPLAINED or fold(name) == asked]
        explanations = {name: history.explain(book, name, row.id, pool) for name in wanted}
    if pool is None:
        pool = next((name for name in visit.summary.pools if fold(name) == fold(results.games.label("pool", 0))), None)
    if row.void:
        remark = "This game was voided, and counts for nobody."
    elif isinstance(visit.rules, FittingRules):
        remark = "These ratings are fitted to all the games at once, so no game has a change of its own."
    elif not any(explanations.values()):
        remark = "This game was not rated."
    elif isinstance(visit.rules, SteppingRules) and visit.rules.periods(results.games) is not None:
        remark = "These rules rate a period's games together, so each change is that of the whole period."
    else:
        remark = ""
    return visit.show(
        "game.html",
        visit.frame(pool),
        game=result,
        heading=headline(result),
        pool=pool,
        explanations=explanations,
        remark=remark,
        rematch=["\n".join(results.games.team(side)) for side in results.games.sides(0)],
    )


def headline(game: GameResult) -> str:
    """'Ann beat Bob 3–1', 'Ann won a game of 6'."""
    names = [listing([seat.player for seat in side.seats], 3) for side in game.sides]
    if len(names) > 2:
        winners = [name for name, side in zip(names, game.sides, strict=True) if side.place == 1]
        return f"{listing(winners, 3)} {'won' if len(winners) == 1 else 'shared first place in'} a game of {len(names)}"
    first, second = game.sides
    score = f" {first.score}–{second.score}" if first.score and second.score else ""
    return f"{names[0]} {'beat' if second.place > 1 else 'drew with'} {names[1]}{score}"
