"""Importing a file: finding which of its games the league already has, and adding the rest."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from elokit.league.errors import ConflictError
from elokit.league.receipt import Receipt
from elokit.league.store import codec
from elokit.league.store.transaction import Transaction
from elokit.league.writes import results, rewind, starts
from elokit.league.writes.checks import Comparison
from elokit.model.games import Games
from elokit.model.start import Start


def import_games(tx: Transaction, games: Games, own_starts: Sequence[Start], *, append: bool = False) -> Receipt:
    """Add the games that the league lacks. Each that it has, as first sent or as corrected, accounts for one row.

    With `append`, only its id can show that the league has a game.
    """
    by_starts = rewind.after_starts(tx, starts.add(tx, games.entrants, entrants=True) + starts.add(tx, own_starts))
    stored, prints = codec.every_row(tx), codec.fingerprints(games, tx.naming)
    held, own_ids = codec.decoded(tx, stored), [games.label("id", game) for game in range(len(games))]
    current = codec.fingerprints(held, tx.naming)
    versions = {row.id: {row.fingerprint, now} for row, now in zip(stored, current, strict=True)}
    ids = _matches_by_id(own_ids, prints, versions)
    if not append:
        _match_by_content(ids, prints, versions)
    comparison = Comparison(stored, held, games, codec.times(games), ids)
    _refuse_edited(comparison, own_ids)
    if not append:
        comparison.warn()
    fresh = [game for game, id in enumerate(ids) if not id]
    _keep_own_ids(ids, own_ids, set(versions))
    if None in comparison.times:  # A file's undated rows keep their places while the rest are sorted round them.
        is_fresh = set(fresh)
        fresh = [game for game in (replace(games, number=None).in_order().numbers() - 1).tolist() if game in is_fresh]
    if fresh:
        tx.rules.warn_of_idle_settings(games)
    new, moved = results.add(tx, games, fresh, ids, prints)
    return Receipt(tuple(ids), len(new), tuple(games.notes), rewind.net([*by_starts, *moved]))


def _matches_by_id(own_ids: Sequence[str], prints: Sequence[str], versions: Mapping[str, set[str]]) -> list[str]:
    """For each row, the id of the league's game that has both its id and its content, or nothing."""
    ids, matched = [""] * len(prints), set()
    for game, id in enumerate(own_ids):
        if id not in matched and prints[game] in versions.get(id, ()):
            ids[game] = id
            matched.add(id)
    return ids


def _match_by_content(ids: list[str], prints: Sequence[str], versions: Mapping[str, set[str]]) -> None:
    """Give each row that has no match the earliest spare game that says the same."""
    by_print, matched = defaultdict(list), set(ids)
    for id in reversed(list(versions)):
        for version in versions[id]:
            by_print[version].append(id)
    for game, fingerprint in enumerate(prints):
        candidates = by_print.get(fingerprint)
        while candidates and not ids[game]:
            if (id := candidates.pop()) not in matched:
                ids[game] = id
                matched.add(id)


def _refuse_edited(comparison: Comparison, own_ids: Sequence[str]) -> None:
    """A new row with the id and date of a game that the file otherwise lacks is that game, edited."""
    matched = set(comparison.matches)
    lacking = {(row.id, row.time) for row in comparison.stored if row.id not in matched}
    rows = enumerate(zip(own_ids, comparison.times, strict=True))
    if edited := [game for game, row in rows if row in lacking and not comparison.matches[game]]:
        advice = "differs from the league's game of that id and date. Amend it there to agree, or give it another id."
        raise ConflictError(*(comparison.games.problem(game, f"{own_ids[game]!r} {advice}") for game in edited))


def _keep_own_ids(ids: list[str], own_ids: Sequence[str], taken: set[str]) -> None:
    """A new row keeps the file's id for it, if that is usable and free."""
    for game, id in enumerate(own_ids):
        if not ids[game] and id not in taken and codec.is_id(id):
            ids[game] = id
            taken.add(id)
