"""Which presets are worth comparing on some games."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from elokit.model.errors import DataError, ElokitWarning, RulesError
from elokit.model.games import Games
from elokit.systems.base import RatingRules, Rewind
from elokit.systems.elo.rules import Elo
from elokit.systems.loader import preset_names, rules
from elokit.systems.settings import meanings

_CHESS_FILES = (".pgn", ".trf")
_MOST_PLAYERS_TO_REFIT = 1000
# A setting that one of these systems has keeps their meaning, whatever later ones use its name for.
_FIRST_SYSTEMS = {
    "elo",
    "glicko",
    "glicko2",
    "lichess",
    "weng-lin",
    "factor-graph",
    "kalman",
    "bradley-terry",
    "fide",
    "us-chess",
}
_OTHER_GAMES = ("fibs", "egf", "usatt", "ttr", "naspa", "showdown")
_NEEDS = {"goals": "few goals", "whr": "dates"}
_IN_RATING_POINTS = ("start", "home", "floor")  # These mean the same wherever they are.


def rating_presets() -> list[RatingRules]:
    return [preset for preset in map(rules, preset_names()) if isinstance(preset, RatingRules)]


def differently_meant(presets: Sequence[RatingRules], settings: Mapping[str, Any]) -> dict[str, str]:
    """The presets that have a namesake of one of these settings, with another meaning or range. And why."""
    usual = [meanings(type(preset)) for preset in presets if preset.system in _FIRST_SYSTEMS]
    found = {}
    for preset in presets:
        own = meanings(type(preset))
        for key, value in () if preset.system in _FIRST_SYSTEMS else settings.items():
            name = key.split(".")[0]
            texts = {each[name].text for each in usual if name in each}
            if name in own and texts:
                is_alike = name in _IN_RATING_POINTS or own[name].text in texts
                if not (is_alike and _accepts(preset, key, value)):
                    found[preset.name] = f"there, {name} means something else"
    return found


def _accepts(preset: RatingRules, key: str, value: Any) -> bool:
    try:
        preset.changed({key: value})
    except RulesError:
        return False
    return True


def unsuited(preset: RatingRules, games: Games) -> str | None:
    """Why a preset is not for these games, if it is not."""
    if preset.system in _OTHER_GAMES:
        return "for its own game"
    if preset.uses_entrants and not _is_chess(games):
        return "for chess files"
    if preset.duels_only and not games.all_duels:
        return "for one against one"
    if preset.system in _NEEDS and not _takes(preset, games):
        return f"for games with {_NEEDS[preset.system]}"
    if preset.rewind is Rewind.REFIT:
        return "slow to refit for so many players" if len(games.names) > _MOST_PLAYERS_TO_REFIT else None
    if not preset.takes_counts and games.count is not None and (games.count != 1).any():
        return "for games in order, not counted results"
    if not isinstance(preset, Elo):
        return None
    needs = (
        (preset.margin != "none" and games.score is None, "scores"),
        (preset.home and (games.home is None or not games.home.any()), "a home side"),
        (preset.reversion and "season" not in games.labels, "seasons"),
        (preset.matches and "kind" not in games.labels, "kinds of match"),
        ((preset.home or preset.matches) and np.diff(games.side_start).max() > 2, "two sides"),
    )
    return next((f"for games with {need}" for is_lacking, need in needs if is_lacking), None)


def _takes(preset: RatingRules, games: Games) -> bool:
    try:
        with warnings.catch_warnings(action="error", category=ElokitWarning):
            preset.check(games)
            preset.warn_of_idle_settings(games)
    except (DataError, ElokitWarning):
        return False
    return True


def _is_chess(games: Games) -> bool:
    files = games.file.values if games.file else ()
    return bool(games.entrants) or games.listed is not None or any(f.lower().endswith(_CHESS_FILES) for f in files)
