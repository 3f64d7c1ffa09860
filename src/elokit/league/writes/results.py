"""Recording, importing, amending and voiding games."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from typing import Any

import numpy as np
import sqlalchemy as sa

from elokit.league.errors import ConflictError
from elokit.league.log import ledger
from elokit.league.log.ledger import Entry
from elokit.league.queries.history import seats_of
from elokit.league.receipt import Receipt
from elokit.league.store import codec, people, schema
from elokit.league.store.codec import Stored
from elokit.league.store.derived import Move
from elokit.league.store.statements import Prepared
from elokit.league.store.transaction import Transaction, as_json
from elokit.league.writes import places, rewind
from elokit.league.writes.checks import Comparison
from elokit.model.arrays import Labels
from elokit.model.errors import DataError, RulesError
from elokit.model.game import Game, check_detail_names
from elokit.model.games import Games
from elokit.model.names import tidy
from elokit.model.times import from_seconds, to_seconds
from elokit.systems.base import FittingRules

_BEFORE_ALL_DATES = -1e18
_END_OF_CALENDAR = to_seconds("9999-12-01")  # Its period could not end, nor its time be read back.
_games = schema.games.c
_LAST_PLACE = Prepared(sa.select(_games.at).where(~_games.void).order_by(_games.at.desc()).limit(1))
_EVERY_GAME = sa.select(*codec.STORED, _games.fingerprint, _games.void).order_by(_games.number)


def record(tx: Transaction, games: Games) -> Receipt:
    """A game that comes again under its id is a retry. One without an id is always new."""
    ids = [games.label("id", game) and codec.checked_id(games.label("id", game)) for game in range(len(games))]
    prints, known = codec.fingerprints(games), codec.rows_by_id(tx, ids)
    first_sent, fresh = {id: row.fingerprint for id, row in known.items()}, []
    for game, id in enumerate(ids):
        if id not in first_sent:
            fresh.append(game)
            first_sent |= {id: prints[game]} if id else {}
        elif first_sent[id] != prints[game]:
            raise ConflictError(f"the id {id!r} is that of a different game. Use a new id, or amend that game.")
    new, moved = _add(tx, games, fresh, ids, prints)
    rows = {id: row for id, row in known.items() if not row.void} | {row.id: row for row in new}
    return Receipt(tuple(ids), len(new), (), moved, seats_of(tx, [rows[id] for id in dict.fromkeys(ids) if id in rows]))


def import_games(tx: Transaction, games: Games, *, append: bool = False) -> Receipt:
    """Add the games that the league lacks. Each that it has, as first sent or as corrected, accounts for one row.

    With `append`, only its id can show that the league has a game.
    """
    stored = tx.rows(_EVERY_GAME)
    by_id, by_print = {row.id: row for row in stored}, defaultdict(list)
    held = codec.decoded(tx, stored)
    current = codec.fingerprints(held)
    versions = {row.id: {row.fingerprint, now} for row, now in zip(stored, current, strict=True)}
    for id in reversed(versions):
        for version in versions[id]:
            by_print[version].append(id)
    prints, times = codec.fingerprints(games), codec.times(games)
    own_ids = [games.label("id", game) for game in range(len(games))]
    ids, matched = [""] * len(games), set()
    for game, id in enumerate(own_ids):
        if id not in matched and prints[game] in versions.get(id, ()):
            ids[game] = id
            matched.add(id)
    for game, fingerprint in enumerate(() if append else prints):
        candidates = by_print.get(fingerprint)
        while candidates and not ids[game]:
            if (id := candidates.pop()) not in matched:
                ids[game] = id
                matched.add(id)
    fresh = [game for game, id in enumerate(ids) if not id]
    is_fresh = set(fresh)
    advice = "differs from the league's game of that id and date. Amend it there to agree, or give it another id."
    unmatched = by_id.keys() - matched
    if edited := [g for g in fresh if own_ids[g] in unmatched and by_id[own_ids[g]].time == times[g]]:
        raise ConflictError(*(games.problem(game, f"{own_ids[game]!r} {advice}") for game in edited))
    if not append:
        Comparison(stored, held, games, times, ids).warn()
    taken = set(by_id)
    for game in fresh:
        if own_ids[game] not in taken and codec.is_id(own_ids[game]):
            ids[game] = own_ids[game]
            taken.add(own_ids[game])
    if None in times:  # A file's undated rows keep their places while the rest are sorted round them.
        fresh = [game for game in (replace(games, number=None).in_order().numbers() - 1).tolist() if game in is_fresh]
    if fresh:
        tx.rules.warn_of_idle_settings(games)
    new, moved = _add(tx, games, fresh, ids, prints)
    return Receipt(tuple(ids), len(new), tuple(games.notes), moved)


def _add(
    tx: Transaction, games: Games, fresh: list[int], ids: list[str], prints: Sequence[str]
) -> tuple[list[Stored], list[Move]]:
    """Append the `fresh` games, and fill in the `ids` that they lack."""
    if not fresh:
        return [], []
    if len(games) > 1:
        games = games.take(np.array(fresh)).compacted()
    _check(tx, games)
    numbers = range(tx.head.last_game + 1, tx.head.last_game + 1 + len(fresh))
    wanted = {game: f"game-{number}" for game, number in zip(fresh, numbers, strict=True) if not ids[game]}
    codec.fill_ids(ids, wanted, lambda some: codec.rows_by_id(tx, some))
    times = codec.times(games)
    last = next((row.at for row in (tx.rows(_LAST_PLACE) if None in times else ())), _BEFORE_ALL_DATES)
    entries, new = [], []
    for game, number, time, document in zip(fresh, numbers, times, _documents(tx, games), strict=True):
        at = last if time is None else time  # An undated game follows every game that is already there.
        last = max(last, at)
        body = {"number": number, "at": at, "time": time, "game": document, "fingerprint": prints[game]}
        entries.append(Entry("game", ids[game], body=body))
        new.append(Stored(at, number, ids[game], time, as_json(document)))
    was_now = tx.now
    ledger.append(tx, entries)
    return new, rewind.catch_up(tx, [], sorted(new), was_now)


def _check(tx: Transaction, games: Games) -> None:
    """What a fit asks of the games as a whole, such as that its anchor has played, cannot be asked of a few."""
    if games.latest >= _END_OF_CALENDAR:
        raise DataError("a game is dated at the very end of the calendar. Correct its date.")
    check_detail_names(games.labels)
    with suppress(RulesError) if isinstance(tx.rules, FittingRules) else nullcontext():
        tx.rules.check(games)


def _documents(tx: Transaction, games: Games, *, in_season: bool = True) -> list[dict[str, Any]]:
    """The games with players' ids, and in the league's current pool if they name none."""
    ids = people.enrol(tx, games.names)
    if in_season and (season := tx.settings["pool"]):
        column = games.labels.get("pool") or Labels.repeated("", len(games))
        filled = Labels(column.codes, [name or season for name in column.values])
        games = replace(games, labels={**games.labels, "pool": filled})
    found = codec.documents(games, ids)
    if len(set(ids)) < len(ids):
        for game, document in enumerate(found):
            seated = [player for side in document["sides"] for player in side["players"]]
            if len(set(seated)) < len(seated):
                name = tx.player_names[max(seated, key=seated.count)]
                raise DataError(games.problem(game, f"{name!r} is in it twice, under merged names. Correct one."))
    return found


def amend(tx: Transaction, id: str, game: Game) -> Receipt:
    row = codec.row_of(tx, id)
    if game.id not in (None, id):
        raise DataError(f"the corrected game has the id {game.id!r}, but ids never change. Leave it out.")
    was = codec.decoded(tx, [row])
    old_sides = list(map(was.as_side, was.sides(0)))  # Since a merge, a void game's sides may make no Game.
    places.check(game.sides, lower_wins=tx.rules.read.lower_wins, was=old_sides)
    date, pool = game.date or from_seconds(was.time_of(0)), game.pool or was.label("pool", 0)
    games = Games.of([replace(game, id=id, date=date, pool=pool)])
    _check(tx, games)
    (document,), (time,) = _documents(tx, games, in_season=False), codec.times(games)
    new = Stored(row.at if time is None else time, row.number, id, time, as_json(document))
    moved = []
    if row.void or new != row[:5]:
        moved = _correct(tx, Entry("amend", id, body={"at": new.at, "time": time, "game": document}), row, [new])
    return Receipt((id,), _moves=moved, _seats=seats_of(tx, [new]))


def refuse_emptying(was: Game, **given: str | None) -> None:
    """`amend` keeps the old date and pool where it is given none, so asking for an empty one would do nothing."""
    for name, value in given.items():
        if value is not None and not tidy(value) and getattr(was, name):
            raise DataError(f"a game's {name} can be changed, but not removed. Give another, or leave it out.")


def void(tx: Transaction, id: str) -> Receipt:
    row = codec.row_of(tx, id)
    return Receipt((id,), _moves=[] if row.void else _correct(tx, Entry("void", id), row, []))


def _correct(tx: Transaction, entry: Entry, row: Any, new: list[Stored]) -> list[Move]:
    was_now = tx.now
    ledger.append(tx, [entry])
    return rewind.catch_up(tx, [] if row.void else [Stored(*row[:5])], new, was_now)
