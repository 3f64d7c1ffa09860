"""Which of some stored games were rated together with others."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import sqlalchemy as sa

from elokit.league.store import derived
from elokit.league.store.schema import results
from elokit.league.store.statements import SEVERAL, Prepared
from elokit.league.store.transaction import Transaction
from elokit.model.arrays import offsets
from elokit.model.games import Games
from elokit.report.results import PeriodShares

_IN_PERIODS = Prepared(sa.select(results).where(results.c.period.in_(SEVERAL), results.c.pool == sa.bindparam("key")))


def period_shares(tx: Transaction, played: Games, rated: Sequence[Any]) -> PeriodShares | None:
    """`rated` has each game's row of `results`, or nothing. A period counts whole, even if few of them are here."""
    in_periods = {game: row for game, row in enumerate(rated) if row and row.period is not None}
    if not in_periods:
        return None
    shares = PeriodShares.alone(len(played.player))
    for pool in {row.pool for row in in_periods.values()}:
        own = {game: row for game, row in in_periods.items() if row.pool == pool}
        whole = tx.rows_for(_IN_PERIODS, {row.period for row in own.values()}, key=pool)
        whole = sorted(whole, key=lambda row: (row.at, row.game))
        seats = derived.seats_in(tx.rules_of(pool), [row.seat_rows for row in whole])
        sizes = [len(row.seat_rows) // seats[0].nbytes for row in whole]
        found = PeriodShares.of(seats[:, derived.PLAYER].astype(int), np.repeat([row.period for row in whole], sizes))
        first = dict(zip((row.game for row in whole), offsets(sizes).tolist(), strict=False))
        out = tx.rules_of(pool).left_out(played)
        for game, row in own.items():
            kept = np.arange(*played.first_seats[game : game + 2])
            kept = kept if out is None else kept[~out[kept]]
            for column, values in zip(shares, found, strict=True):
                column[kept] = values[first[row.game] : first[row.game] + len(kept)]
    return shares
