"""JSON and JSON Lines: a list of records, of rows or of columns."""

from __future__ import annotations

import datetime
import json
import re
from collections.abc import Iterator, Mapping
from itertools import accumulate, zip_longest
from typing import Any

import numpy as np

from elokit.formats.tables.delimited import text_lines
from elokit.formats.tables.files import File
from elokit.formats.tables.grid import Request, Row, cleaned, gathered, table_of
from elokit.formats.tables.table import SAMPLE_ROWS, TEAM_JOINER, TextTable
from elokit.model import limits

Record = tuple[int, Any]  # Its line, and its value.

_ASIDE = r"[ \t]*(?://|```).*"  # A comment, or the fence round text pasted from a chat. No JSON line starts so.
_START = re.compile(rf"(?:{_ASIDE}\n\s*)*".encode() + rb'(\{\s*["}]|\[\s*[\[{\]])')
_STRING = re.compile(r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?')
_BETWEEN = re.compile(r"[\s,]*")
_SIDES = ("sides", "teams", "players", "results", "participants", "scores")


def is_json(file: File) -> bool:
    return bool(_START.match(file.head[:2000].lstrip()))


def cell_text(value: object) -> str:
    """A typed cell as a CSV file would spell it."""
    if isinstance(value, str):
        return value if value.isascii() else value.encode("utf-8", "replace").decode()
    if value is None or isinstance(value, Mapping):
        return ""
    if isinstance(value, float):
        return repr(float(value)).removesuffix(".0")
    if isinstance(value, list | tuple | np.ndarray):
        return TEAM_JOINER.join(map(_item_text, value))
    if isinstance(value, datetime.timedelta):
        return cell_text(value.total_seconds())
    return value.decode("utf-8", "replace") if isinstance(value, bytes) else str(value)


def _item_text(item: object) -> str:
    return cell_text(item.get("name", item.get("player")) if isinstance(item, Mapping) else item)


def read_json(file: File, request: Request) -> TextTable:
    records = _records(file, re.sub(f"(?m)^{_ASIDE}", "", "".join(text_lines(file, limits.UNPACKED_BYTES))))
    if records and all(isinstance(value, list) for _, value in records):
        return table_of(file.name, [(line, list(map(cell_text, row))) for line, row in records], request)
    for line, value in records:
        if not isinstance(value, dict):
            raise file.error(f"{json.dumps(value):.40} is not a record. Give each game as {{...}}.", line)
    flat = [(line, row) for number, (line, value) in enumerate(records) for row in _flat_rows(value, number)]
    keys = list(dict.fromkeys(key for _, row in flat for key in row))
    if not keys:
        raise file.error("the file holds no records. Give a list with a record for each game.")
    if len(keys) > limits.COLUMNS:
        raise file.error(f"the records have more than {limits.COLUMNS:,} keys. Give each the same keys.")
    if len(keys) * len(flat) - sum(len(row) for _, row in flat) > limits.MISSING_CELLS:
        raise file.error(f"the records leave out more than {limits.MISSING_CELLS:,} values. Give each the same keys.")
    header = [cell_text(key) for key in keys]

    def rows(most: int | None, wanted: Any) -> Iterator[Row]:
        used = [key if column in wanted else None for column, key in enumerate(keys)]
        return ((line, [cell_text(row.get(key)) for key in used]) for line, row in flat[:most])

    wanted: Any = range(len(keys))
    if len(flat) > SAMPLE_ROWS:
        wanted = request.wanted(gathered(file.name, header, rows(SAMPLE_ROWS, wanted), wanted))
    table = gathered(file.name, header, rows(None, wanted), wanted)
    return cleaned(table)


def _records(file: File, text: str) -> list[Record]:
    brackets = re.findall(r"[\[\]{}]", _STRING.sub("", text))
    if any(depth > limits.JSON_DEPTH for depth in accumulate(1 if b in "[{" else -1 for b in brackets)):
        raise file.error(f"the JSON is nested deeper than the limit of {limits.JSON_DEPTH} levels. Flatten it.")
    try:
        values = list(_values(text, 0, len(text)))
        if len(values) == 1 and isinstance(values[0][1], list):
            return list(_values(text, text.index("[") + 1, text.rindex("]")))
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON: {error.msg.lower()} (character {error.colno}). Correct it."
        raise file.error(message, error.lineno) from None
    except ValueError:
        raise file.error("a number has thousands of digits. Correct it.") from None
    return _unwrapped(text, *values[0]) if len(values) == 1 and isinstance(values[0][1], dict) else values


def _values(text: str, position: int, end: int) -> Iterator[Record]:
    """The JSON values that follow one another in this stretch, each with its line."""
    decode, line, counted = json.JSONDecoder().raw_decode, 1, 0
    while (gap := _BETWEEN.match(text, position)) and (position := gap.end()) < end:
        line, counted = line + text.count("\n", counted, position), position
        value, position = decode(text, position)
        yield line, value


def _unwrapped(text: str, line: int, value: dict[str, Any]) -> list[Record]:
    """The records in a lone object: under a key such as "games", as columns, by id, or itself."""
    lists = {key: item for key, item in value.items() if isinstance(item, list) and item}
    if "sides" in lists:
        return [(line, value)]
    if isinstance(value.get("columns"), list) and all(isinstance(row, list) for row in lists.get("data", [0])):
        return [(line, row) for row in [value["columns"], *value["data"]]]
    if tables := [key for key, items in lists.items() if isinstance(items[0], dict)]:
        key = max(tables, key=lambda key: (key in ("games", "matches", "results"), len(lists[key])))
        for found in re.finditer(re.escape(json.dumps(key)) + r"\s*:\s*(?=\[)", text):
            items, end = json.JSONDecoder().raw_decode(text, found.end())
            if items == lists[key]:
                return list(_values(text, found.end() + 1, end - 1))
            break
        return [(line, item) for item in lists[key]]
    if len(lists) == len(value) > 1:
        return [(line, dict(zip(lists, row, strict=True))) for row in zip_longest(*lists.values())]
    inner = [item for item in value.values() if isinstance(item, dict)]
    if inner and len(inner) == len(value) and all(key.isdigit() for key in inner[0]):
        return [(line, {key: column.get(row) for key, column in value.items()}) for row in inner[0]]
    if len(inner) > 1 and len(inner) == len(value) and inner[0].keys() == inner[1].keys():
        return [(line, {"id": key, **item}) for key, item in value.items()]
    for item in inner:
        if any(isinstance(part, list) and part and isinstance(part[0], dict) for part in item.values()):
            return _unwrapped(text, line, item)
    return [(line, value)]


def _flat_rows(record: dict[str, Any], number: int) -> list[dict[Any, Any]]:
    """A record as one row, or as a row for each side if it lists its sides."""
    for key in _SIDES:
        sides = record.get(key)
        if isinstance(sides, dict) and key in ("scores", "results") and not {"home", "a", "ft"} & set(sides):
            sides = [{"player": player, "score": score} for player, score in sides.items()]
        if isinstance(sides, list) and sides and all(isinstance(side, dict) for side in sides):
            facts = _flattened({name: value for name, value in record.items() if name != key})
            game = {"record number": number + 1} | facts
            return [game | _flattened({k: v for k, v in side.items() if k != "id" or len(side) < 3}) for side in sides]
    return [_flattened(record)]


def _flattened(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= _flattened(value, prefix if key == "details" else f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat
