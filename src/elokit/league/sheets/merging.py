"""One game, changed since the last sync in the sheet, on the site, or in both."""

from __future__ import annotations

from typing import NamedTuple

from elokit.league.sheets.versions import Version
from elokit.model.names import fold


class Merged(NamedTuple):
    version: Version  # Where the two clash, it follows the sheet.
    clashes: bool


def merged(base: Version, site: Version, sheet: Version) -> Merged:
    """Each side's changes to `base`. The play is one thing, and each label another."""
    play, clashes = sheet, False
    if sheet.play in (base.play, site.play):
        play = site
    elif site.play != base.play:
        if sheet.agrees_in_play(site):
            play = sheet.filled_from(site)
        elif sheet.agrees_in_play(base):  # The sheet has only gained a column, or swapped the sides.
            play = site
        else:
            clashes = not site.agrees_in_play(base)
    labels = {}
    for name in base.labels | site.labels | sheet.labels:
        was, ours, theirs = (each.labels.get(name) for each in (base, site, sheet))
        if name == "pool":  # The league may have filled it in. It is never removed, and its case means nothing.
            was, theirs = was or ours, ours if fold(theirs or ours or "") == fold(ours or "") else theirs
        labels[name] = ours if theirs == was else theirs
        clashes = clashes or len({was, ours, theirs}) == 3
    return Merged(play.with_labels(labels), clashes)
