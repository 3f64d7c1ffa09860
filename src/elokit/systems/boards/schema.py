"""What the activities of a board look like, in files and in a league."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

WHEN_HEADERS = {
    "time": "time, timestamp, datetime, date time, when, at, answered at, submitted at, created at, created",
    "date": "date, day",
}
PLAYER_HEADERS = (
    "player, user, username, name, player name, participant, member, citizen, person, who, player id, user id"
)


@dataclass(frozen=True, eq=False, kw_only=True)
class Schema:
    fields: tuple[str, ...]  # Those of one activity.
    telling: tuple[str, ...]  # An activity with any of these belongs to this kind of board.
    in_words: str  # The columns that a file needs.
    headers: Mapping[str, str]  # For each role, the headers that it goes by, between commas.
