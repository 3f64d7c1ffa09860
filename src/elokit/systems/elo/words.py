"""Elo's terms and settings in plain words."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from elokit.systems.elo.rules import Elo

PHRASES = {
    "shootout": "Drew with {side} and won the shoot-out ({own:.0f} against {rating:.0f}): "
    "expected {expected:.2f}, scored {score:g}",
    "k_own": "K is {k:g}, as given with the starting rating",
    "k_match": "K is {k:g}, the weight of this kind of match ({match})",
    "k_games": "K is {k:g} until {threshold:.0f} games are played: {left:.0f} more to go",
    "k_rating": "K is {k:g} for a rating of {threshold:g} or more",
    "k_standard": "K is {k:g}, the standard weight",
    "k_decay": "K is {k:.1f} after {games:.0f} games: {base:g} / (games + {offset:g})^{decay:g}",
    "room": "Each of the {opponents} opponents counts for 1/{opponents} of K",
    "team": "The team plays at its members' mean rating, {mean:.0f}",
    "home": "{side} at home: {bonus:+g} points, in the expectation only",
    "cap": "The gap of {gap:.0f} points counts as {cap:g}",
    "margin": "A margin of {margin:g} multiplies the change by {times:.3g}",
    "margins": "The margins of victory and defeat",
    "protected": "This knock-out match cannot cost points",
    "performance": "Performance over {games:.0f} of the first {until} games: "
    "opponents' mean + {scale:g} × (wins − losses) / games",
    "visible": "The visible rank holds at {shown:.0f}; the hidden rating is {rating:.0f}",
}

_MARGINS = {
    "football": "A win by two goals counts 1.5 times, by three 1.75 times, and each further goal adds an eighth.",
    "nfl": "A wider margin counts for more, by its logarithm, and for less when the winner was the favourite.",
    "nba": "A wider margin counts for more, and for less when the winner was the favourite.",
}


def elo_in_words(elo: Elo) -> list[str]:
    sentences: list[tuple[object, str]] = [
        (True, f"Everyone starts at {elo.start:g}."),
        (True, f"A lead of {elo.scale:g} points makes a player a ten-to-one favourite."),
        (
            True,
            "After a game a rating moves by K times the difference between the result (1, ½ or 0) and what was "
            "expected: an upset moves it far, an expected win hardly at all.",
        ),
        (True, _k_in_words(elo)),
        (
            True,
            "With three or more sides, each is compared with every other. A team plays at its mean rating.",
        ),
        (elo.home, f"The home side is treated as {elo.home:g} points stronger."),
        (elo.margin != "none", _MARGINS.get(elo.margin, "")),
        (elo.cap, f"A gap of more than {elo.cap or 0:g} points counts as that much."),
        (
            (elo.shootout_win, elo.shootout_loss) != (0.5, 0.5),
            f"A shoot-out scores {elo.shootout_win:g} for its winner and {elo.shootout_loss:g} for its loser.",
        ),
        (
            any(match.protected for match in elo.matches),
            "Knock-out matches of final tournaments cost no points.",
        ),
        (
            elo.reversion,
            f"Each new season takes a rating {elo.reversion:.0%} of the way back to {elo.target():g}.",
        ),
        (
            elo.performance_games,
            f"For the first {elo.performance_games} games, the rating is the performance.",
        ),
        (elo.rounded, "Each change is rounded to a whole number."),
        (elo.floor is not None, f"No rating falls below {elo.floor or 0:g}."),
        (
            elo.earned_floor is not None,
            f"No rating falls below its peak less {elo.earned_floor or 0:g}, cut down to a whole hundred.",
        ),
        (
            elo.pool_weight is not None,
            f"Each surface has its own rating too, which makes up {elo.pool_weight or 0:.0%} of a prediction.",
        ),
        (
            elo.visible,
            "The number shown follows a hidden rating, but never falls on an outright win, and leaves a tier "
            f"only when the rating is {elo.visible_margin:g} points below it.",
        ),
    ]
    return [sentence for applies, sentence in sentences if applies]


def _k_in_words(elo: Elo) -> str:
    weights = sorted({match.k for match in elo.matches if match.k is not None})
    steps = [f"{weights[0]:g} to {weights[-1]:g} by the kind of match"] if weights else []
    steps += [f"{k:g} until {games} games are played" for games, k in sorted(elo.k_under_games.items())]
    steps += [f"{k:g} from a rating of {at}" for at, k in sorted(elo.k_from_rating.items(), reverse=True)]
    steps.append(f"otherwise {elo.k:g}" if steps else f"{elo.k:g}")
    decay = f", divided by (games played + {elo.k_offset:g})^{elo.k_decay:g}" if elo.k_decay else ""
    return f"K is {', '.join(steps)}{decay}."
