"""`elokit.near_matches`."""

from __future__ import annotations

from typing import Unpack

from elokit.api.inputs import AnySource, read
from elokit.formats import spellings
from elokit.model.options import ReadKeywords


def near_matches(source: AnySource, **reading: Unpack[ReadKeywords]) -> dict[str, str]:
    """Find names that may be one player. Two who share a game are never suggested.

    Args:
        source: A file, several files, a frame, games or a league.
        **reading: The options of `read`.

    Returns:
        From each rarer spelling to the commoner one. Once checked, it serves as the option `alias`.

    Raises:
        DataError: There are more than 50,000 names.
    """
    return dict(spellings.near_matches(read(source, **reading)))
