"""The words in a table that a newcomer would not know."""

from __future__ import annotations

from elokit.model.table import Columns

INTERVAL = (
    "The 95% interval is the range in which the true strength probably lies. "
    "Where two overlap widely, their order is not settled."
)
_COLUMNS = {
    "lower": INTERVAL,
    "best_rank": "Plausible ranks are the places that the intervals allow.",
    "k": "K is the most that one game can move a rating. Games counts rated games only, so none against the unrated.",
    "gain": "Gain is the points more, or fewer, than in the day, week or month before.",
}
_STATUSES = {
    "provisional": "A provisional rating rests on little evidence so far.",
    "K guessed": "“K guessed” means that K depends on an age or a record that the results do not give.",
    "prior": "“Prior” marks a rating that the results alone cannot fix, such as that of someone who never lost.",
    "island": "“Island” marks someone with no chain of games to the main group, so the two cannot be compared.",
}


def glossary(table: Columns) -> list[str]:
    marks = {mark for status in table.get("status", ()) if status for mark in status.split(", ")}
    columns = [text for name, text in _COLUMNS.items() if any(value is not None for value in table.get(name, ()))]
    return columns + [text for mark, text in _STATUSES.items() if mark in marks]
