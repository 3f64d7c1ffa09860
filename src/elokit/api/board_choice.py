"""Which board a call means. Light, so that a rating command can ask without importing polars."""

from __future__ import annotations

from typing import Any

from elokit.api.inputs import opened
from elokit.formats.jobs import open_league_in
from elokit.model.errors import RulesError, UsageError
from elokit.model.remedies import option
from elokit.systems.boards.rules import BoardRules
from elokit.systems.loader import RulesSource, rules


def board_rules(given: RulesSource | None, league: Any) -> BoardRules:
    """A league's own boards come before presets of the same name."""
    own = {} if league is None else league.boards()
    if given is None and len(own) > 1:
        raise UsageError(f"this league has several boards. Choose one with {option(rules=...)}: {', '.join(own)}.")
    if given is None:
        given = next(iter(own), "points")
    found = own[given] if isinstance(given, str) and given in own else rules(given)
    if not isinstance(found, BoardRules):
        raise RulesError(
            f"{found.name or found.system} gives ratings, and is not a board. Rate with it, "
            f"or choose one of: {', '.join(own) or 'points, league-table, effort, ward-scorecard'}."
        )
    return found


def is_board(source: object, given: RulesSource | None) -> bool:
    """Whether these rules count rather than rate."""
    if given is None:
        return False
    with opened(source) as ready:
        league = open_league_in(ready)
        return (league is not None and given in list(league.boards())) or isinstance(rules(given), BoardRules)
