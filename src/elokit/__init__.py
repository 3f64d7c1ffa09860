"""elokit: results in, leaderboards with reasons out. What `__all__` names is public; nothing else is."""

from __future__ import annotations

import importlib.util
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from elokit.analysis.audit import audit
    from elokit.analysis.backtest import backtest
    from elokit.analysis.simulate import simulate
    from elokit.analysis.tune import tune
    from elokit.boards.board import Board, board
    from elokit.chess.norm import chess_norm
    from elokit.chess.pair import chess_pair
    from elokit.chess.performance import chess_performance
    from elokit.chess.report import chess_report
    from elokit.engine.calculator import calc
    from elokit.engine.explanation import Explanation
    from elokit.engine.ratings import Ratings
    from elokit.engine.standings import Rating
    from elokit.formats.inputs import rate, read
    from elokit.league.league import League
    from elokit.matchmaking.match import match
    from elokit.model.errors import DataError, ElokitError, ElokitWarning, RulesError, UsageError
    from elokit.model.game import Game, Side
    from elokit.model.games import Games
    from elokit.model.start import Start
    from elokit.report.plot import plot
    from elokit.report.site import site
    from elokit.report.write import write
    from elokit.systems.loader import rules
    from elokit.systems.rules import Rules

__all__ = [
    "Board",
    "DataError",
    "ElokitError",
    "ElokitWarning",
    "Explanation",
    "Game",
    "Games",
    "League",
    "Rating",
    "Ratings",
    "Rules",
    "RulesError",
    "Side",
    "Start",
    "UsageError",
    "audit",
    "backtest",
    "board",
    "calc",
    "chess_norm",
    "chess_pair",
    "chess_performance",
    "chess_report",
    "match",
    "plot",
    "rate",
    "read",
    "rules",
    "simulate",
    "site",
    "tune",
    "write",
]

# Each name is imported on first use, so that a short job loads only what it needs.
_HOMES = {
    "Board": "boards.board",
    "DataError": "model.errors",
    "ElokitError": "model.errors",
    "ElokitWarning": "model.errors",
    "Explanation": "engine.explanation",
    "Game": "model.game",
    "Games": "model.games",
    "League": "league.league",
    "Rating": "engine.standings",
    "Ratings": "engine.ratings",
    "Rules": "systems.rules",
    "RulesError": "model.errors",
    "Side": "model.game",
    "Start": "model.start",
    "UsageError": "model.errors",
    "audit": "analysis.audit",
    "backtest": "analysis.backtest",
    "board": "boards.board",
    "calc": "engine.calculator",
    "chess_norm": "chess.norm",
    "chess_pair": "chess.pair",
    "chess_performance": "chess.performance",
    "chess_report": "chess.report",
    "match": "matchmaking.match",
    "plot": "report.plot",
    "rate": "formats.inputs",
    "read": "formats.inputs",
    "rules": "systems.loader",
    "simulate": "analysis.simulate",
    "site": "report.site",
    "tune": "analysis.tune",
    "write": "report.write",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'elokit' has no attribute {name!r}")
    lacks_extra = name == "League" and not all(map(importlib.util.find_spec, ("sqlalchemy", "alembic")))
    home = "league.unavailable" if lacks_extra else _HOMES[name]
    globals()[name] = getattr(importlib.import_module(f"elokit.{home}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
