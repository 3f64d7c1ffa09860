"""Which presets are worth comparing on some games."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from elokit.model.errors import RulesError
from elokit.model.games import Games
from elokit.systems.base import RatingRules, Rewind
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
    if preset.is_for_one_game:
        return "for its own game"
    if preset.uses_entrants and not _is_chess(games):
        return "for chess files"
    if preset.duels_only and not games.all_duels:
        return "for one against one"
    if need := preset.lacking_in(games):
        return f"for games with {need}"
    if preset.rewind is Rewind.REFIT:
        return "slow to refit for so many players" if len(games.names) > _MOST_PLAYERS_TO_REFIT else None
    if not preset.takes_counts and games.count is not None and (games.count != 1).any():
        return "for games in order, not counted results"
    return None


def _is_chess(games: Games) -> bool:
    files = games.file.values if games.file else ()
    return bool(games.entrants) or games.listed is not None or any(f.lower().endswith(_CHESS_FILES) for f in files)
