"""What a webhook is told: each result, read from the log, and a digest of the week."""

from __future__ import annotations

import json
import math
import time
from datetime import date, datetime, timedelta
from itertools import takewhile
from typing import Any, NamedTuple

import sqlalchemy as sa

from elokit.engine import queries
from elokit.league.queries import history
from elokit.league.queries.standings import StoredPools
from elokit.league.receipt import Rows
from elokit.league.store import codec, seasons
from elokit.league.store.codec import STORED, Stored
from elokit.league.store.schema import games, log
from elokit.league.store.transaction import Transaction, as_json
from elokit.league.writes import results, webhooks
from elokit.league.writes.webhooks import Webhook
from elokit.model.documents import game_document
from elokit.model.errors import DataError, counted, listing
from elokit.model.table import as_rows
from elokit.model.times import DAY, from_seconds
from elokit.model.zones import local_day
from elokit.report.grid import as_shown, day_text
from elokit.report.results import Results
from elokit.report.telling import headline

_PREFIXES = {results.GAME.name: "", results.AMEND.name: "Corrected: ", results.VOID.name: "Taken back: "}
_TOLD_SINGLY = 5  # A chat gets one line for a write of more games than this, such as a spreadsheet.
_LEADERS, _CHANGES_TOLD = 5, 8


class News(NamedTuple):
    content: dict[str, Any] | None  # With an `id`, an `event` and a `text`. None if there is nothing to tell.
    progress: dict[str, Any]  # What to store in the webhook's row, once it has been told.


def next_news(tx: Transaction, hook: Webhook) -> News:
    if hook.digest_due is not None and hook.digest_due <= time.time():
        due = webhooks.next_digest(tx, time.time())  # Of weeks that the server slept through, only the last is told.
        monday = datetime.fromtimestamp(due, tx.zone).date() - timedelta(weeks=2)
        return News(digest(tx, monday), {"digest_due": due})
    # A restored export brings old entries, which are not news.
    unsent = log.c.number > hook.sent, log.c.action.in_(_PREFIXES), log.c.time >= hook.created
    entry = tx.run(sa.select(log).where(*unsent).order_by(log.c.number).limit(1)).first()
    if entry is None:
        return News(None, {"sent": tx.head.entries})
    if hook.format != "json":
        together = sa.select(sa.func.count(), sa.func.max(log.c.number)).where(*unsent, log.c.time == entry.time)
        count, last = tx.run(together).one()
        if count > _TOLD_SINGLY:
            text = f"{count:,} results were {'added' if entry.action == results.GAME.name else 'corrected'}."
            return News({"id": f"entry-{last}", "event": entry.action, "text": text}, {"sent": last})
    return News(_result(tx, entry), {"sent": entry.number})


def _result(tx: Transaction, entry: Any) -> dict[str, Any]:
    """The game as the entry has it, with its changes unless it has been corrected since."""
    body, row = json.loads(entry.body), codec.row_of(tx, entry.subject)
    told = codec.as_stored(row)
    told = told._replace(time=body["time"], body=as_json(body["game"])) if "game" in body else told
    stands = "game" in body and not row.void and told.body == row.body
    changes = history.seats_of(tx, [told]) if stands else []
    played = history.results_of(tx, [told if stands else told._replace(number=0)], None)
    pool = played.games.label("pool", 0)
    moves = [
        f"{seat.player} {seat.after:.0f} ({seat.change:+.0f})"
        for side in played.game(0).sides
        for seat in side.seats
        if not math.isnan(seat.change)
    ]
    text = f"{_PREFIXES[entry.action]}{headline(played.game(0))}{f' ({pool})' if pool else ''}"
    return {
        "id": f"entry-{entry.number}",
        "event": entry.action,
        "text": "\n".join(filter(None, [text, ", ".join(moves[:_CHANGES_TOLD])])),
        "game": _document(played) or {"id": row.id},
        "changes": changes,
    }


def _document(played: Results) -> dict[str, Any] | None:
    try:
        return game_document(played.games[0])
    except DataError:  # Since a merge, a void game's sides may make no Game.
        return None


def digest(tx: Transaction, monday: date) -> dict[str, Any] | None:
    """For each pool that played in the week: its top five as they are now, its climber and its upset."""
    rows, pools = _games_of_week(tx, monday), []
    for pool in StoredPools(tx).pool_names:
        seats = history.seats_of(tx, rows, pool=pool)
        if ids := {seat["game"] for seat in seats}:
            table = as_rows(as_shown(queries.standings(StoredPools(tx, pool), _LEADERS, 0).table))
            top = [{name: row[name] for name in ("rank", "player", "rating")} for row in table]
            upset = _upset(history.results_of(tx, [row for row in rows if row.id in ids], pool))
            pools.append({"pool": pool, "games": len(ids), "top": top, "climber": _climber(tx, seats), "upset": upset})
    lines = [f"{tx.settings['title'] or 'League'}: the week of {day_text(monday)}"]
    lines += [line for pool in pools for line in _in_words(pool)]
    content = {"id": f"digest-{monday}", "event": "digest", "text": "\n".join(lines), "week": monday, "pools": pools}
    return content if pools else None


def _games_of_week(tx: Transaction, monday: date) -> list[Stored]:
    """An undated game belongs to the week in which it was entered."""
    start = datetime(monday.year, monday.month, monday.day, tzinfo=tx.zone)
    first, end = start.timestamp(), (start + timedelta(weeks=1)).timestamp()
    live = sa.select(*STORED).where(~games.c.void)
    near = tx.rows(live.where(games.c.at.between(first - DAY, end + DAY), games.c.time.is_not(None)))
    found = [row for row in near if 0 <= (local_day(from_seconds(row.time) or date.min, tx.zone) - monday).days < 7]
    entered = sa.select(log.c.subject).where(log.c.action == results.GAME.name, log.c.time.between(first, end))
    found += tx.rows(live.where(games.c.time.is_(None), games.c.id.in_(entered)))
    return sorted(map(codec.as_stored, found))


def _climber(tx: Transaction, seats: Rows) -> dict[str, Any] | None:
    before, gains = dict[str, float](), dict[str, float]()
    for seat in seats:
        if seat["before"] is not None and seat["after"] is not None:
            gains[seat["player"]] = seat["after"] - before.setdefault(seat["player"], seat["before"])
    for player in takewhile(lambda name: gains[name] >= 0.5, sorted(gains, key=lambda name: -gains[name])):
        if not seasons.is_hidden(tx, tx.player_ids[player]):
            return {"player": player, "change": gains[player]}
    return None


def _upset(played: Results) -> dict[str, Any] | None:
    for winner, game in played.upsets(1):
        return {"game": game.id, "winners": [winner, *game.mates], "losers": game.opponents, "expected": game.expected}
    return None


def _in_words(pool: dict[str, Any]) -> list[str]:
    lines = ["", ": ".join(filter(None, [pool["pool"], counted(pool["games"], "game")]))]
    lines += [f"{row['rank']} · {row['player']} {row['rating']:.0f}" for row in pool["top"] if row["rank"]]
    if climber := pool["climber"]:
        lines.append(f"Climber: {climber['player']}, {climber['change']:+.0f}")
    if upset := pool["upset"]:
        deed = f"beat {listing(upset['losers'])}" if upset["losers"] else "won"
        lines.append(f"Upset: {listing(upset['winners'])} {deed}, when expected to score {upset['expected']:.0%}")
    return lines
