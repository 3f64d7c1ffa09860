"""elokit: results in, leaderboards with reasons out. What `__all__` names is public; nothing else is."""

from __future__ import annotations

import importlib.util
from typing import TYPE_CHECKING

from elokit.model.version import __version__ as __version__

if TYPE_CHECKING:
    from elokit.analysis.backtest import Backtest
    from elokit.analysis.simulate import simulate
    from elokit.analysis.tune import Tuning
    from elokit.api.audit import audit
    from elokit.api.backtest import backtest
    from elokit.api.board import board
    from elokit.api.calc import calc
    from elokit.api.chess import chess_norm, chess_performance, chess_report
    from elokit.api.chess_pair import chess_pair
    from elokit.api.inputs import rate, read
    from elokit.api.match import match
    from elokit.api.rules import rules
    from elokit.api.site import site
    from elokit.api.tune import tune
    from elokit.boards.board import Board
    from elokit.chess.norm_result import Norm
    from elokit.chess.titles import Requirement
    from elokit.engine.explanation import Explanation, Line
    from elokit.engine.ratings import Ratings
    from elokit.engine.standings import Rating
    from elokit.league.league import League
    from elokit.league.receipt import Receipt
    from elokit.model.errors import DataError, ElokitError, ElokitWarning, Problem, RulesError, UsageError
    from elokit.model.game import Game, Side
    from elokit.model.games import Games
    from elokit.model.start import Start
    from elokit.report.plot import plot
    from elokit.report.write import write
    from elokit.systems.rules import Rules

__all__ = [
    "Backtest",
    "Board",
    "DataError",
    "ElokitError",
    "ElokitWarning",
    "Explanation",
    "Game",
    "Games",
    "League",
    "Line",
    "Norm",
    "Problem",
    "Rating",
    "Ratings",
    "Receipt",
    "Requirement",
    "Rules",
    "RulesError",
    "Side",
    "Start",
    "Tuning",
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
    "Backtest": "analysis.backtest",
    "Board": "boards.board",
    "DataError": "model.errors",
    "ElokitError": "model.errors",
    "ElokitWarning": "model.errors",
    "Explanation": "engine.explanation",
    "Game": "model.game",
    "Games": "model.games",
    "League": "league.league",
    "Line": "engine.explanation",
    "Norm": "chess.norm_result",
    "Problem": "model.errors",
    "Rating": "engine.standings",
    "Ratings": "engine.ratings",
    "Receipt": "league.receipt",
    "Requirement": "chess.titles",
    "Rules": "systems.rules",
    "RulesError": "model.errors",
    "Side": "model.game",
    "Start": "model.start",
    "Tuning": "analysis.tune",
    "UsageError": "model.errors",
    "audit": "api.audit",
    "backtest": "api.backtest",
    "board": "api.board",
    "calc": "api.calc",
    "chess_norm": "api.chess",
    "chess_pair": "api.chess_pair",
    "chess_performance": "api.chess",
    "chess_report": "api.chess",
    "match": "api.match",
    "plot": "report.plot",
    "rate": "api.inputs",
    "read": "api.inputs",
    "rules": "api.rules",
    "simulate": "analysis.simulate",
    "site": "api.site",
    "tune": "api.tune",
    "write": "report.write",
}


def _imported(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'elokit' has no attribute {name!r}")
    lacks_extra = _HOMES[name].startswith("league.") and not all(
        map(importlib.util.find_spec, ("sqlalchemy", "alembic"))
    )
    home = "league.unavailable" if lacks_extra else _HOMES[name]
    globals()[name] = getattr(importlib.import_module(f"elokit.{home}"), name)
    return globals()[name]


if not TYPE_CHECKING:  # Or a misspelt name would pass the type checker.
    __getattr__ = _imported


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
