"""Rows and columns such as "Total" and "Out of", which stand among the players but are none."""

from __future__ import annotations

from functools import cache

import numpy as np

from elokit.formats.vocabulary import words
from elokit.model.arrays import Flags, Floats, Ints, Labels

_KINDS = ("total", "ceiling", "par")


@cache
def _kinds() -> dict[str, str]:
    return {word: kind for kind in _KINDS for word in words(kind)}


def summary_names(names: list[str]) -> dict[int, str]:
    """The names that may be summaries, by code, each with its kind."""
    keys, kinds = "\n".join(names).lower().replace(":", "").split("\n"), _kinds()
    if len(keys) != len(names) or kinds.keys().isdisjoint(keys):
        return {}
    return {code: kinds[key] for code, key in enumerate(keys) if key in kinds}


def summaries(names: Labels, game: Ints, score: Floats, *, has_par: bool) -> tuple[list[int], Flags]:
    """The codes of the names whose scores do sum up the others' in every game, and their seats."""
    suspects = {code: kind for code, kind in summary_names(list(names.values)).items() if has_par or kind != "par"}
    if not suspects or not len(game):
        return [], np.zeros(len(game), bool)
    real = ~np.isin(names.codes, list(suspects)) & ~np.isnan(score)
    size = int(game.max()) + 1
    total, entries = np.bincount(game[real], score[real], size), np.bincount(game[real], minlength=size)
    highest = np.full(size, -np.inf)
    np.maximum.at(highest, game[real], score[real])
    found = []
    for code, kind in suspects.items():
        seats = np.flatnonzero((names.codes == code) & ~np.isnan(score))
        own, at = score[seats], game[seats]
        fits = own >= highest[at]
        if kind == "total":  # Or an average, perhaps rounded.
            fits |= np.isclose(own, total[at]) | (np.abs(own - total[at] / np.maximum(entries[at], 1)) <= 0.5)
        # Two rows are a player and an opponent, whatever their names.
        if (kind == "par" or fits.all()) and (not len(seats) or entries[at].max() > (kind != "par")):
            found.append(code)
    return found, np.isin(names.codes, found)
