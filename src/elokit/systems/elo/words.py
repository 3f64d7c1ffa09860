"""Elo's terms and margins in plain words."""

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
}

MARGIN_SENTENCES = {
    "football": "A win by two goals counts 1.5 times, by three 1.75 times, and each further goal adds an eighth.",
    "nfl": "A wider margin counts for more, by its logarithm, and for less when the winner was the favourite.",
    "nba": "A wider margin counts for more, and for less when the winner was the favourite.",
}
