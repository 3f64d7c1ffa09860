"""Reading text as a file, and games as short strings."""

import io

import pytest

from elokit.api.inputs import read
from elokit.model.errors import DataError
from elokit.model.remedies import as_flags, reworded


def file(content, name="results.csv"):
    stream = io.BytesIO(content.encode() if isinstance(content, str) else content)
    stream.name = name
    return stream


def games_in(content, **options):
    return read(file(content), **options)


def worded(message):
    """An error or a note as the command line words it."""
    return reworded(str(message), as_flags)


def refusal(content, **options):
    """Why a file stops."""
    with pytest.raises(DataError) as stop:
        games_in(content, **options)
    return worded(stop.value)


def brief(games):
    """'Ann 3 > Bob+Cy 1 = Di 1; ...': each game's sides from first to last."""

    def told(game):
        text, before = "", None
        for side in sorted(game.sides, key=lambda side: side.place):
            text += "" if before is None else " = " if side.place == before else " > "
            text += "+".join(side.players) + ("" if side.score is None else f" {side.score:g}") + "*" * side.shootout
            before = side.place
        return text + " forfeit" * game.forfeit + f" x{game.count}" * (game.count > 1)

    return "; ".join(map(told, games))
