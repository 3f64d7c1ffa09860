"""From nested JSON to flat rows: where the games are, and how each lists its sides."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, TypeAlias

from elokit.formats.cells.dates import moment
from elokit.formats.vocabulary import header_key, results_vocabulary, sided, tokens
from elokit.model.errors import listing

Object: TypeAlias = dict[str, Any]
Found: TypeAlias = tuple[Object, Object]  # A record, and the facts that stand above it.

_GAMES = re.compile(r"game|match|result|plays$|history|log|spiele|parti[ted]|fixture|battle|race|session")
PEOPLE = re.compile(r"^(player|user|people|member|team|club|model|participant|standing|leaderboard|rating|ranking)")
_SIDES = re.compile(r"^(side|team|player|result|participant|score|competitor|points|rank|plac|standing|finish|order)")
_IN_ORDER = re.compile(r"^(rank|plac|standing|finish|order)")
_SET_ASIDE = re.compile("delet|remov|undo|pending|reject|cancel|void|trash|backup|recent|latest")
_FACTS = ("date", "stage", "season", "event", "kind", "pool", "venue")
_RECORDS_TRIED, _LISTS_TRIED = 200, 12
_WRAPPERS = ("teams", "sides", "data", "fields", "result", "outcome")
_PERIODS = ("ft", "et", "p", "ht", "fulltime", "halftime")


def games_among(document: Any, fits: Callable[[list[Object]], bool], notes: list[str]) -> list[Found]:
    """The games, however deep and in however many lists they lie; none if the values themselves are the games."""
    values = document if isinstance(document, list) else [document]
    first = [value for value in values[:_RECORDS_TRIED] if isinstance(value, dict)]
    if first and (_has_two_sides(first[0]) or "sides" in first[0]) and fits(first):
        return []
    everything = list(_records_in(document, {}, ()))
    lists: dict[tuple[str, ...], list[Found]] = defaultdict(list)
    for path, found in everything:
        lists[path].append(found)

    def merit(path: tuple[str, ...]) -> tuple[int, ...]:
        name, sample = header_key("".join(path[-1:])), [with_facts(*one) for one in lists[path][:_RECORDS_TRIED]]
        is_game = _has_two_sides(lists[path][0][0]) or len(flat_rows(sample[0], 0)) > 1
        is_fit = fits(sample)
        is_named = bool(_GAMES.search(name)) if path else is_fit
        return is_game and is_fit, is_game, is_named, is_fit, not PEOPLE.match(name), -len(path)

    tried = sorted(lists, key=lambda path: -len(lists[path]))[:_LISTS_TRIED]
    best = max(tried, key=merit) if len(tried) > 1 else next(iter(tried), ())
    alike = [path for path in lists if len(path) == len(best) and _are_alike(lists[path][0][0], lists[best][0][0])]
    read = dict.fromkeys([path for path in alike if not _SET_ASIDE.search("".join(path[-1:]).lower())] or alike)
    if len(alike) > 1:
        left = listing(repr(".".join(path)) for path in alike if path not in read)
        notes.append(f"read the lists {listing(repr('.'.join(p)) for p in read)}{f', not {left}' * bool(left)}.")
    return [found for path, found in everything if path in read]


def _records_in(value: Any, above: Object, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Found]]:
    """Every record at any depth, with the keys that lead to its list. Keys that are ids or days are no part of that."""
    if isinstance(value, list):
        for number, item in enumerate(value, start=1):
            if isinstance(item, dict):
                yield path, (item, above)
                yield from _records_in({k: v for k, v in item.items() if k not in ("teams", "sides")}, above, path)
            elif isinstance(item, list):
                yield from _records_in(item, above | {"group": number}, path)
    elif isinstance(value, dict) and (
        inner := {key: item for key, item in value.items() if isinstance(item, dict | list)}
    ):
        facts, is_map = above | {key: item for key, item in value.items() if key not in inner}, _is_map(value)
        for key, item in inner.items():
            is_day = not key.isdigit() and moment(key) is not None
            label = {"date": key} if is_day else {} if key in ("games", "matches", "results") else {"group": key}
            if is_map and isinstance(item, dict):
                yield path, (item, facts | (label if is_day or above or "id" in item else {"game id": key}))
            yield from _records_in(item, facts | label, path if is_day or is_map else (*path, key))


def with_facts(record: Object, above: Object) -> Object:
    """With what stands above the record and holds for it too, such as its day or who played."""
    if above and "opponent" in record and not results_vocabulary().candidates("player", record):
        # Each player's own log.
        record = record | {"player": above.get("player") or above.get("name") or above.get("group")}
    return record | {key: above[key] for key in _inherited(tuple(record), tuple(above))} if above else record


@lru_cache(256)
def _inherited(own: tuple[str, ...], above: tuple[str, ...]) -> list[str]:
    find = results_vocabulary().candidates
    facts = [above[at] for role in _FACTS if not find(role, own) for at in find(role, above)[:1]]
    names = [key for key in above if (mark := sided(key)) and mark.what == "name" and mark.family != "outcome"]
    return facts + ["game id"] * ("game id" in above) + ([] if _has_two_sides(dict.fromkeys(own)) else names)


def _is_map(value: Object) -> bool:
    """Whether the object holds like records by id or by day."""
    items = list(value.values())
    if not all(isinstance(item, dict) for item in items) or _has_two_sides(value):
        return False
    return (len(items) > 1 and _are_alike(items[0], items[-1])) or all(re.search(r"\d", key) for key in value)


def _are_alike(one: Object, other: Object) -> bool:
    return 2 * len(one.keys() & other.keys()) > max(len(one), len(other))


def _has_two_sides(record: Object) -> bool:
    """Whether its keys name two sides, as `winner` and `loser` do."""
    marks = {(mark.family, mark.side) for key in record if (mark := sided(key)) and mark.what == "name"}
    return len(marks) > len(dict(marks))


def flat_rows(record: Object, number: int) -> list[Object]:
    """A record as one row, or as a row for each side if it lists its sides."""
    if not any(isinstance(value, dict | list) for value in record.values()):
        return [record]
    is_duel = _has_two_sides(record)
    for key, listed in record.items():
        by_name = isinstance(listed, dict) and all(name in record.values() for name in listed)
        may_list_sides = _SIDES.match(header_key(key)) or _are_seats(listed)
        if may_list_sides and (not is_duel or by_name or key == "scores") and (sides := _sides(record, key)):
            facts = {k: v for k, v in record.items() if k != key and not _are_figures(v)}
            game = {"record number": number + 1} | _flattened(facts)
            return [game | _flattened({k: v for k, v in side.items() if k != "id" or len(side) < 3}) for side in sides]
    return [_flattened(record)]


def _are_seats(listed: Any) -> bool:
    first = listed[0] if isinstance(listed, list) and listed and isinstance(listed[0], dict) else {}
    find = results_vocabulary().candidates
    return bool(
        first
        and find("player", first)
        and any(find(role, first) for role in ("place", "score", "profit", "net", "payout", "result"))
    )


def _sides(record: Object, key: str) -> list[Object]:
    """The sides under this key: records, names as keys, names beside a list of figures, or names in order."""
    listed = record[key]
    if isinstance(listed, list) and listed and all(isinstance(item, list) and len(item) == 2 for item in listed):
        listed = dict(listed) if all(isinstance(n, str) and _are_figures([figure]) for n, figure in listed) else listed
    if isinstance(listed, dict):
        if _role(key) == "place" and all(map(str.isdigit, listed)):
            return [{"player": name, "place": place} for place, name in listed.items()]
        words = [name for name in listed if results_vocabulary().knows(name) or header_key(name) in _PERIODS]
        if len(words) == len(listed) or any(name[:1].islower() for name in words) or "player" in record:
            return []
        return [{"player": name, **(v if isinstance(v, dict) else {_role(key): v})} for name, v in listed.items()]
    if not isinstance(listed, list) or any(isinstance(item, dict) for item in listed):
        is_sides = isinstance(listed, list) and all(isinstance(s, dict) and not _has_two_sides(s) for s in listed)
        return listed if is_sides else []
    figures = {
        _role(name): values
        for name, values in record.items()
        if name != key and _SIDES.match(header_key(name)) and _are_figures(values) and len(values) == len(listed)
    }
    if not figures and _IN_ORDER.match(header_key(key)):
        figures = {"place": list(range(1, len(listed) + 1))}
    if not figures or _has_two_sides(record) or (_are_figures(listed) and not PEOPLE.match(header_key(key))):
        return []
    return [{"players": side} | {role: row[at] for role, row in figures.items()} for at, side in enumerate(listed)]


def _role(key: str) -> str:
    return "place" if _IN_ORDER.match(header_key(key)) else "score"


def _as_sets(listed: Any) -> str:
    """`[[11, 5], [9, 11]]` as "11-5 9-11"; nothing if these are not pairs of figures."""
    pairs = [[*item.values()] if isinstance(item, dict) and _has_two_sides(item) else item for item in listed]
    return " ".join(f"{a}-{b}" for a, b in pairs) if all(_are_figures(p) and len(p) == 2 for p in pairs) else ""


def _are_figures(values: Any) -> bool:
    return isinstance(values, list) and all(isinstance(value, int | float) for value in values)


def _flattened(record: Object, prefix: str = "") -> Object:
    flat: Object = {}
    for key, value in record.items():
        if isinstance(value, dict):
            is_wrapper = key in _WRAPPERS and not (_are_figures([*value.values()]) or value.keys() & record.keys())
            flat |= _flattened(value, prefix if key == "details" or is_wrapper else f"{prefix}{key}.")
        else:
            is_sets = key in ("sets", "games", "scores", "score") and isinstance(value, list)
            flat[prefix + ("players" if key == "members" else key)] = (is_sets and _as_sets(value)) or value
    return flat


def resolve_positions(rows: list[Object]) -> None:
    """Name the sides of a list of `teams`: by `winner`, if that is plainly counted from 0 or from 1, or as two."""
    marks = [
        (row, key, mark.side, teams)
        for row in rows
        if isinstance(teams := row.get("teams", row.get("sides", row.get("players"))), list) and not _are_figures(teams)
        for key in row
        if type(row[key]) is int and (mark := sided(re.sub("(?i)index|idx", "", key))) and mark.family == "outcome"
    ]
    bases = [base for base in (0, 1) if all(0 <= row[key] - base < len(teams) for row, key, _, teams in marks)]
    for row, key, side, teams in marks if len(bases) == 1 else ():
        row[("winners", "losers")[side]] = teams[at := row.pop(key) - bases[0]]
        if len(teams) == 2:
            row[("losers", "winners")[side]] = teams[1 - at]
    for key in () if marks else ("teams", "sides", "players"):
        if all(isinstance(row.get(key), list) and len(row[key]) == 2 and "record number" not in row for row in rows):
            is_duels = all(row.keys() & {"winner", "sets"} or "-" in str(row.get("score"))[1:] for row in rows)
            for row in rows if is_duels else ():
                row["team 1"], row["team 2"] = row.pop(key)


def names_by_id(people: Any) -> dict[str, str]:
    """From a list of records with ids, or from an object keyed by id. Namesakes are told apart by their ids."""
    if isinstance(people, list):
        people = {str(one.get("id", one.get("_id"))): one for one in people if isinstance(one, dict)}
    pairs = people.items() if isinstance(people, dict) else ()
    names = {key: one.get("name", one.get("username")) if isinstance(one, dict) else one for key, one in pairs}
    uses = Counter(name for name in names.values() if isinstance(name, str))
    return {key: name if uses[name] == 1 else f"{name} ({key})" for key, name in names.items() if isinstance(name, str)}


def put_names(rows: list[Object], lookups: dict[str, dict[str, str]]) -> None:
    """Replace ids with names under each key that means a player, such as `winnerId` or `team1`."""
    for key in dict.fromkeys(key for row in rows for key in row) if lookups else ():
        title = " ".join(token for token in tokens(key) if token not in ("id", "ids", "ref"))
        if not (title in ("player", "players", "team", "user") or ((mark := sided(title)) and mark.what == "name")):
            continue
        cells = [row[key] for row in rows if row.get(key) is not None]
        ids = {str(one) for cell in cells for one in (cell if isinstance(cell, list) else [cell])}
        *_, kind = max((len(ids & names.keys()), kind[:4] in title, kind) for kind, names in lookups.items())
        is_side_number = key in ("winner", "team") and ids <= {"0", "1", "2"} and "loser" not in rows[0]
        if 2 * len(ids & (names := lookups[kind]).keys()) > len(ids) and not is_side_number:
            for row in rows:
                if isinstance(cell := row.pop(key, None), list):
                    row[title] = [names.get(str(one), one) for one in cell]
                elif cell is not None:
                    row[title] = names.get(str(cell), cell)
