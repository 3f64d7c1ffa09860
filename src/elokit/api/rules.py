"""`elokit.rules`, with the settings of each preset known to editors."""

# A preset's name is also just text, which gives rules of any kind.
# mypy: disable-error-code="overload-overlap"

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, TypeVar, overload

from elokit.systems import loader

if TYPE_CHECKING:
    from elokit.systems.boards.effort import Effort
    from elokit.systems.boards.league_table import LeagueTable
    from elokit.systems.boards.points import Points
    from elokit.systems.boards.scorecard import Scorecard
    from elokit.systems.bradley_terry import BradleyTerry
    from elokit.systems.elo.rules import Elo
    from elokit.systems.factor_graph import FactorGraph
    from elokit.systems.fide import Fide
    from elokit.systems.glicko import Glicko
    from elokit.systems.glicko2 import Glicko2
    from elokit.systems.goals import Goals
    from elokit.systems.kalman import Kalman
    from elokit.systems.lichess import Lichess
    from elokit.systems.rulebooks.egf import Egf
    from elokit.systems.rulebooks.fibs import Fibs
    from elokit.systems.rulebooks.naspa import Naspa
    from elokit.systems.rulebooks.showdown import Showdown
    from elokit.systems.rulebooks.ttr import Ttr
    from elokit.systems.rulebooks.usatt import Usatt
    from elokit.systems.rules import Rules
    from elokit.systems.us_chess import UsChess
    from elokit.systems.weng_lin import WengLin
    from elokit.systems.whr import Whr

    class SomeRules(Rules):
        """Rules whose system is known only once they are loaded, so any setting may be asked for."""

        def __getattr__(self, name: str) -> Any: ...


R = TypeVar("R", bound="Rules")
EloPreset = Literal["elo", "fifa", "nba", "nfl", "party", "tennis", "world-football"]


@overload
def rules(source: EloPreset = "elo", /, **settings: Any) -> Elo: ...
@overload
def rules(source: Literal["fide", "fide-rapid", "fide-blitz"], /, **settings: Any) -> Fide: ...
@overload
def rules(source: Literal["us-chess"], /, **settings: Any) -> UsChess: ...
@overload
def rules(source: Literal["glicko"], /, **settings: Any) -> Glicko: ...
@overload
def rules(source: Literal["glicko2"], /, **settings: Any) -> Glicko2: ...
@overload
def rules(source: Literal["lichess"], /, **settings: Any) -> Lichess: ...
@overload
def rules(source: Literal["weng-lin", "online"], /, **settings: Any) -> WengLin: ...
@overload
def rules(source: Literal["factor-graph"], /, **settings: Any) -> FactorGraph: ...
@overload
def rules(source: Literal["kalman"], /, **settings: Any) -> Kalman: ...
@overload
def rules(source: Literal["bradley-terry"], /, **settings: Any) -> BradleyTerry: ...
@overload
def rules(source: Literal["goals"], /, **settings: Any) -> Goals: ...
@overload
def rules(source: Literal["whr"], /, **settings: Any) -> Whr: ...
@overload
def rules(source: Literal["fibs"], /, **settings: Any) -> Fibs: ...
@overload
def rules(source: Literal["egf"], /, **settings: Any) -> Egf: ...
@overload
def rules(source: Literal["usatt"], /, **settings: Any) -> Usatt: ...
@overload
def rules(source: Literal["ttr"], /, **settings: Any) -> Ttr: ...
@overload
def rules(source: Literal["naspa"], /, **settings: Any) -> Naspa: ...
@overload
def rules(source: Literal["showdown"], /, **settings: Any) -> Showdown: ...
@overload
def rules(source: Literal["points"], /, **settings: Any) -> Points: ...
@overload
def rules(source: Literal["league-table"], /, **settings: Any) -> LeagueTable: ...
@overload
def rules(source: Literal["effort"], /, **settings: Any) -> Effort: ...
@overload
def rules(source: Literal["ward-scorecard"], /, **settings: Any) -> Scorecard: ...
@overload
def rules(source: R, /, **settings: Any) -> R: ...
@overload
def rules(source: loader.RulesSource, /, **settings: Any) -> SomeRules: ...
def rules(source: loader.RulesSource = "elo", /, **settings: Any) -> Rules:
    """Load rules, and change any of their settings: `rules("elo", k=20)`.

    Args:
        source: A preset's name, a TOML file, or other rules.
        **settings: New values, by the names in `Rules.settings()`.

    Returns:
        Frozen rules, with each setting as an attribute.

    Raises:
        RulesError: There is no such preset, file or setting, or a value is out of range.
    """
    return loader.rules(source, **settings)
