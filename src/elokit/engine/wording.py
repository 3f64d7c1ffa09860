"""Terms as sentences. The numbers all come from the kernel; this only chooses the words."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

from elokit.model.errors import counted, listing
from elokit.model.games import Games
from elokit.systems.terms import Term

# Any system may use these, and adds its own as `phrases`.
PHRASES = {
    "opponent": "{result} {side} ({own:.0f} against {rating:.0f}): expected {expected:.2f}, scored {score:g}",
    "reversion": "A new season: {share:.0%} of the way back to {mean:g}",
    "restart": "The starting ratings set {rating:g} from {date}",
    "rounding": "Rounding {exact:+.2f} to a whole number",
    "floor": "No rating falls below {floor:g}",
    "own_floor": "This player's floor is {floor:g}",
    "played": "Played {share:.0%} of the game, and moves accordingly",
    "left": "Quit, and so is rated as if they had played the whole game and come last",
    "left_unharmed": "Quit, and shares the side's result",
    "leaver_penalty": "The penalty for quitting",
    "spared": "A team mate quit, so the game costs nothing",
    "fixed": "A bot, fixed at {rating:g}",
    "decay": "Idle for {idle:.0f} days: each day after the first {days:g} costs {rate:g}",
    "visible_moved": "The visible rank went from {was:.0f} to {shown:.0f}",
    "visible": "The visible rank holds at {shown:.0f}; {hidden} is {rating:.0f}",
    "placement": "Placement game {game_count:.0f} of {of}: a rank comes with the last of them",
}
_RESULTS = {1.0: "Beat", 0.5: "Drew with", 0.0: "Lost to"}
_ADJUSTMENTS_THAT_HOLD = {
    "fixed": "a bot's rating is fixed",
    "left": "they quit, which counts as coming last",
    "leaver_penalty": "they quit, and paid the penalty",
    "spared": "a team mate quit",
    "floor": "the floor of {floor:g} held",
    "own_floor": "their floor of {floor:g} held",
    "protected": "a knock-out match cannot cost points",
}


def side_name(games: Games, side: int) -> str:
    return listing(games.team(side), 3)


def term_text(games: Games, phrases: Mapping[str, str], term: Term) -> str:
    values: dict[str, Any] = dict(term.values)
    if "side" in values:
        values["side"] = side_name(games, values["side"])
    if "score" in values:
        values["result"] = _RESULTS.get(values["score"], "Drew with")
    if "game" in values:
        values["match"] = ", ".join(filter(None, (games.label(name, values["game"]) for name in ("kind", "stage"))))
    return (phrases.get(term.kind) or PHRASES[term.kind]).format_map(values)


def points_text(points: float) -> str:
    """'1 point', '15.2 points', '0.03 points'."""
    size = f"{abs(points):.{1 if abs(points) >= 0.95 else 2}f}".rstrip("0").rstrip(".")
    return "under 0.01 points" if size == "0" else f"{size} point{'' if size == '1' else 's'}"


def opening(games: Games, player: str, sides: Sequence[int], change: float, terms: Sequence[Term]) -> str:
    """One sentence: what the player did, what it was worth, and the chief cause."""
    moved = "stayed put" if not change else f"{'gained' if change > 0 else 'lost'} {points_text(change)}"
    moved = "has no change of rating to show" if math.isnan(change) else moved
    meetings = [term.values for term in terms if {"side", "score", "expected"} <= term.values.keys()]
    by_kind = {term.kind: term for term in terms}
    causes = [_chief_cause(games, change, meetings, by_kind), *_further_causes(by_kind)]
    because = "; ".join(filter(None, causes))
    return f"{player} {_deed(games, sides)} and {moved}{': ' if because else ''}{because}."


def _deed(games: Games, sides: Sequence[int]) -> str:
    if len(sides) > 1:
        return f"played {len(sides)} games"
    (side,) = sides
    everyone = games.sides(int(games.side_start.searchsorted(games.side_start.dtype.type(side), "right")) - 1)
    if len(everyone) > 2:
        shared = sum(games.place[other] == games.place[side] for other in everyone) > 1
        return f"{'shared' if shared else 'came'} {ordinal(int(games.place[side]))} of {len(everyone)}"
    (other,) = set(everyone) - {side}
    result = "beat" if games.place[other] > 1 else "lost to" if games.place[side] > 1 else "drew with"
    scored = games.score is not None and not math.isnan(games.score[side] + games.score[other])
    score = f" {games.score[side]:g}–{games.score[other]:g}" if scored and games.score is not None else ""
    return f"{result} {side_name(games, other)}{score}"


def _chief_cause(games: Games, change: float, meetings: list[Mapping[str, Any]], by_kind: Mapping[str, Term]) -> str:
    for kind, phrase in _ADJUSTMENTS_THAT_HOLD.items():
        if kind in by_kind:
            return phrase.format_map(by_kind[kind].values)
    if "performance" in by_kind:
        return "a newcomer's rating is their performance so far"
    cause = _duel_cause(meetings[0]) if len(meetings) == 1 else _field_cause(games, change, meetings)
    return f"{cause}, and the change rounded to zero" if not change and "rounding" in by_kind else cause


def _duel_cause(meeting: Mapping[str, Any]) -> str:
    expected, score = meeting["expected"], meeting["score"]
    if math.isnan(expected):
        return ""
    percent = "over 99%" if expected > 0.99 else "under 1%" if expected < 0.01 else f"{expected:.0%}"
    share = f"expected to score {percent}"
    if score not in _RESULTS:
        return f"winning the shoot-out scores {score:g}, and they were {share}"
    if score == 0.5 and expected != 0.5:
        return f"a draw is {'more' if expected < 0.5 else 'less'} than their rating promised, as they were {share}"
    if abs(expected - 0.5) < 0.05:
        return f"it was an even match, in which they were {share}"
    if (expected > 0.5) == (score == 1):
        return f"they were the {'favourite' if score else 'underdog'}, {share}"
    return f"it was an upset, as they were {share}"


def _field_cause(games: Games, change: float, meetings: list[Mapping[str, Any]]) -> str:
    if not meetings:
        return ""
    wins, losses = ([m for m in meetings if m["score"] == score] for score in (1, 0))
    if change < 0 and losses and len(wins) > len(losses):
        worst = max(losses, key=lambda meeting: meeting["expected"])
        lower = "the lower-rated " if worst["expected"] > 0.5 else ""
        return f"the loss to {lower}{side_name(games, worst['side'])} outweighed the expected wins"
    if change > 0 and wins and len(losses) > len(wins):
        best = min(wins, key=lambda meeting: meeting["expected"])
        return f"the win over {side_name(games, best['side'])} outweighed the expected losses"
    if len(wins) == len(meetings) and all(meeting["expected"] > 0.55 for meeting in meetings):
        return "they were the favourite against everyone"
    verdict = "better than" if change > 0 else "worse than" if change < 0 else "about what"
    return f"that is {verdict} their rating predicted"


def _further_causes(by_kind: Mapping[str, Term]) -> list[str]:
    causes = []
    if "k_games" in by_kind and (k := by_kind["k_games"].values)["k"] > k["standard"]:
        lasts = f"lasts {counted(k['left'], 'more game')}" if k["left"] else "ends with this game"
        causes.append(f"a newcomer's K of {k['k']:g} {lasts}")
    if "margin" in by_kind and by_kind["margin"].values["times"] > 1:
        causes.append(f"the margin made it count {by_kind['margin'].values['times']:.3g} times")
    if "reversion" in by_kind:
        causes.append(f"this includes the new season's pull towards {by_kind['reversion'].values['mean']:g}")
    if "decay" in by_kind:
        causes.append(f"this includes the decay of {by_kind['decay'].values['idle']:.0f} idle days")
    return causes


def ordinal(place: int) -> str:
    return f"{place}{'th' if 10 < place % 100 < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(place % 10, 'th')}"
