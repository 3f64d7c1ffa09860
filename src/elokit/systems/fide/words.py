"""FIDE's terms and settings in plain words."""

from __future__ import annotations

from collections.abc import Sequence

from elokit.model.errors import counted
from elokit.systems.fide.editions import Edition
from elokit.systems.terms import Term

_GAME = "{result} {side} ({own} against {rating}%s): expected {expected:.2f}, scored {score:g} (%s)"
PHRASES = {
    "game": _GAME % ("", "8.3.2"),
    "capped": _GAME % (", counted as a gap of {cap}", "8.3.1, 8.3.2"),
    "uncapped": _GAME % (", with the whole gap counted", "8.3.1, 8.3.2"),
    "unrated": "{result} {side}: not rated, as {why}",
    "pooled": "{result} {side} ({rating}): towards a first rating (8.2)",
    "printed": "The event's file gives {rating:.0f}, where the earlier games had led to {was:.0f}",
    "lift": "In March 2024 every rating under 2000 rose by two fifths of the shortfall",
    "k_given": "K is {k:g}, as given with the starting rating (8.3.3)",
    "k_top": "K is {k:g}{mark}: the rating has reached 2400 (8.3.3)",
    "k_title": "K is {k:g}{mark}: the title suggests that the rating once reached 2400 (8.3.3)",
    "k_junior": "K is {k:g}{mark}: a junior who has never been rated 2300 (8.3.3)",
    "k_new": "K is {k:g}{mark}: fewer than 30 rated games (8.3.3)",
    "k_standard": "K is {k:g}{mark}: 30 games or more, never rated 2400, and no junior under 2300 (8.3.3)",
    "k_cut": "K is cut to {k:g}, as {was:g} × {games} games is over 700 (8.3.3)",
    "rounding": "{exact:+.2f} is rounded once, for {list} (8.3.4; FIDE Handbook B.02, edition {edition})",
    "below_floor": "{rating:.0f} is below {floor}, so the next list shows no rating (7.2.1)",
    "scoreless": "The first event brought no points, so it is left out (8.2.1)",
    "too_few": "A first rating needs {needed} games against rated players within 26 months; so far {games} (7.1.4)",
    "first": "{total:g} out of {games} against an average of {average:.0f}, with two imaginary draws against "
    "1800, gives {rating} (8.2.2, 8.2.3)",
    "first_of_old": "{total:g} out of {games} against an average of {average:.0f} gives {rating} (8.2)",
    "first_too_low": "A first rating is published only from {floor} (7.1.4)",
}


def opening(player: str, terms: Sequence[Term]) -> str:
    last = {term.kind: term.values for term in terms}
    if "below_floor" in last:
        return f"{player} fell to {last['below_floor']['rating']:.0f}, below the floor, and is unrated again."
    if "too_few" in last or "first_too_low" in last:
        return f"{player} has no rating yet."
    if first := last.get("first") or last.get("first_of_old"):
        return f"{player} earned a first rating of {first['rating']}, on {counted(first['games'], 'game')}."
    if "rounding" not in last:
        return f"{player} stayed put: none of the period's games was rated."
    games = [term.values for term in terms if "expected" in term.values]
    score, expected = (sum(game[name] for game in games) for name in ("score", "expected"))
    whole = last["rounding"]["rounded"]
    moved = f"{'gained' if whole > 0 else 'lost'} {counted(abs(whole), 'point')}" if whole else "stayed put"
    rated = counted(len(games), "rated game")
    return f"{player} scored {score:g} in {rated}, where {expected:.2f} was expected, and {moved}."


def edition_in_words(edition: Edition) -> list[str]:
    cap = f"A gap of more than {edition.cap} points counts as {edition.cap}"
    cap += ", in one game a tournament" if edition.cap_once else ""
    cap += f", except for a player rated {edition.uncapped_from} or more" if edition.uncapped_from else ""
    juniors = " and for juniors under 2300" if edition.junior_age else ""
    sentences = [
        "Each game is worth K times the difference between the result (1, ½ or 0) and the score that FIDE's "
        "table expects, from the ratings at the start of the tournament.",
        f"{cap}.",
        f"K is {edition.k_new} for the first 30 games{juniors}, {edition.k_top} once a rating has reached 2400, "
        f"and otherwise {edition.k_standard}.",
        f"K times a period's games is at most {edition.k_times_games}." if edition.k_times_games else "",
        "A game across 600 points is not rated if either player is above 2600." if edition.unrated_gap else "",
        "The changes are added up and rounded once for each list.",
        f"A first rating needs {edition.first_games} games against rated players. Below {edition.floor} a player "
        "is unrated.",
    ]
    return list(filter(None, sentences))
