"""A knockout's draw: a name or BYE on each line."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Sequence
from typing import Any

from elokit.formats.aliases import read_aliases
from elokit.formats.tables.files import OTHER_KINDS, WORKBOOKS, is_file, opened
from elokit.formats.vocabulary import results_vocabulary
from elokit.model import limits
from elokit.model.errors import UsageError
from elokit.model.names import fold, name_fault, tidy
from elokit.model.reading import ReadOptions

Slot = str | Sequence[str] | None
_MOST_BYTES = 4 * limits.BRACKET_SLOTS * limits.NAME_LENGTH


def read_bracket(source: Any, options: ReadOptions, known: Iterable[str]) -> list[Slot]:
    """The slots of a file or a list, with None for a bye. A heading is passed over, unless somebody `known` has it."""
    if is_file(source):
        slots: list[Any] = _lines(source, options.encoding)
        is_heading = slots and (results_vocabulary().knows(slots[0]) or slots[0].lower() in ("bracket", "draw"))
        is_power_of_two = len(slots).bit_count() == 1
        if is_heading and not is_power_of_two and options.naming.key(slots[0]) not in options.naming.keys(list(known)):
            del slots[0]
    elif isinstance(source, Iterable):
        slots = list(source)
    else:
        raise UsageError(f"cannot read a bracket from a {type(source).__name__}. Give a file, or a list of names.")
    aliases = read_aliases(options)

    def slot(entry: Any) -> Slot:
        if not isinstance(entry, str):
            return entry  # type: ignore[no-any-return]
        return None if fold(entry) in ("bye", "(bye)") else aliases.get(fold(entry), entry)

    return list(map(slot, slots))


def _lines(source: Any, encoding: str | None) -> list[str]:
    with opened(source, encoding) as file:
        content = file.stream.read(_MOST_BYTES + 1)
        if content.startswith((*WORKBOOKS, *OTHER_KINDS)) or file.is_parquet or len(content) > _MOST_BYTES:
            raise file.error(
                f"a bracket is plain text, with a name or BYE on each of up to {limits.BRACKET_SLOTS} lines."
            )
        names = []
        for number, line in enumerate(content.decode("utf-8-sig").splitlines(), start=1):
            name = tidy(line.rstrip(",;\t "))  # A spreadsheet pads its rows, and quotes a name that has a comma.
            name = tidy(next(csv.reader([name]))[0]) if re.fullmatch(r'"([^"]|"")*"', name) else name
            if name and (fault := name_fault(name)):
                raise file.error(fault, number)
            names.append(name)
        return list(filter(None, names))
