"""A row a game, with everyone who played in one cell and the winner in another."""

from __future__ import annotations

import re

import numpy as np

from elokit.formats.layouts.seats import Seats, assembled
from elokit.formats.layouts.sheet import Sheet
from elokit.formats.tables.table import TEAM_JOINER
from elokit.model.arrays import Labels
from elokit.model.games import Games

TITLE = "a row a game, with a list of players and the winner"

_BETWEEN = re.compile(rf"\s*[,;|{TEAM_JOINER}]\s*")


def claim(sheet: Sheet) -> bool:
    players, winner = sheet.find("player"), sheet.find("winner")
    if players is None or winner is None or not sheet.mostly(players, _BETWEEN.search):
        return False
    # "Last, First" is one name if the winner is written that way too.
    lists = set(sheet.table.sample(players))
    return sheet.mostly(winner, lambda text: text not in lists and len(text) > 1) and not sheet.is_numeric(winner)


def read(sheet: Sheet, _: bool) -> Games:
    table, facts = sheet.table, sheet.facts()
    players, winners = (sheet.names(sheet.roles[role][0]) for role in ("player", "winner"))

    def listed(cell: str) -> list[str]:
        return [sheet.aliases.get(sheet.key(name), name) for name in _BETWEEN.split(cell) if name]

    rows, names, places, strangers = [], [], [], []
    for row in range(len(table)):
        played, won = listed(players[row]), set(map(sheet.key, listed(winners[row])))
        if not won <= set(map(sheet.key, played)):
            strangers.append(row)
        rows += [row] * len(played)
        names += played
        places += [(1.0 if sheet.key(name) in won else 2.0) if won else np.nan for name in played]
    table.complain(
        np.array(strangers, np.intp),
        lambda row: sheet.no_such_winner(winners[row]),
    )
    game = np.array(rows, np.intp)
    return assembled(sheet, Seats(row=game, game=game, names=Labels.of(names), place=np.array(places)), facts)
