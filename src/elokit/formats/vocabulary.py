"""Which header means what. The words themselves are in vocabulary.toml."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from elokit.formats.tables.table import TextTable
from elokit.model.errors import UsageError, did_you_mean, listing
from elokit.model.names import fold
from elokit.model.remedies import option

NO_COLUMN = ("", "none")  # As in date=none.

_CAMEL = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_TOKEN = re.compile(r"[\u4e00-\u9fff]+|[^\W\d_\u4e00-\u9fff]+|\d+|#")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


@cache
def lexicon() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def phrases(text: str) -> list[str]:
    """The entries of one list in the vocabulary."""
    return [phrase.strip() for phrase in text.split(",") if phrase.strip()]


@cache
def words(kind: str) -> tuple[str, ...]:
    return tuple(map(unaccented, phrases(lexicon()["words"][kind])))


def is_word(kind: str, text: str) -> bool:
    return len(text) < 40 and " ".join(unaccented(text).lower().replace("_", " ").split()).rstrip(":") in words(kind)


def unaccented(text: str) -> str:
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c) not in ("Mn", "Cf"))


@lru_cache(4096)
def tokens(header: str) -> tuple[str, ...]:
    """'HomeTeam', 'home_team' and 'Home team:' are all ('home', 'team')."""
    found = _TOKEN.findall(_CAMEL.sub(" ", unaccented(header[:200]).replace("'s ", " ")).lower())
    return tuple(found)


@lru_cache(4096)
def header_key(header: str) -> str:
    return "".join(tokens(header)) or header.strip()


@lru_cache(4096)
def without_aside(header: str) -> str:
    """'Score' from 'Score (max 50)'."""
    return _ASIDE.sub(" ", header[:200])


def headers_in(text: str) -> list[str]:
    """What the text given for a role may name: one header, or several joined by commas or plus signs."""
    return [text, *re.split(r"[,+]|\.\.", text)]


def _position(table: TextTable, header: str) -> int | None:
    for spelling in (str, fold, header_key):
        found = [i for i, title in enumerate(table.header) if title and spelling(title) == spelling(header)]
        if len(found) > 1:
            positions = listing(str(column + 1) for column in found)
            raise table.error(f"the columns {positions} are all headed {header!r}. Name one by its number.")
        if found:
            return found[0]
    number = header.strip().removeprefix("#")
    is_position = number.isdecimal() and len(number) < 9 and 1 <= int(number) <= len(table.header)
    return int(number) - 1 if is_position else None


def find_column(table: TextTable, header: str, named_by: str) -> int:
    """The column with this header, or with this number counted from 1."""
    if (column := _position(table, header)) is not None:
        return column
    known = [title for title in table.header if title]
    hint = did_you_mean(header, known) or (
        f" The columns are {listing(map(repr, known), 30)}."
        if known
        else f" Give a number from 1 to {len(table.header)}."
    )
    raise UsageError(f"{table.name}: {named_by} names {header!r}, and there is no such column.{hint}")


def find_columns(table: TextTable, text: str, named_by: str) -> list[int]:
    """One column, several joined by commas, a range FIRST..LAST, or none."""
    if text.strip() and fold(text) in map(fold, table.header):
        return [find_column(table, text, named_by)]
    parts = [] if text.strip().lower() in NO_COLUMN else re.split(r"[,+]", text)
    columns: list[int] = []
    for part in parts:
        ends = [part] if fold(part) in map(fold, table.header) else part.split("..", 1)
        first, last = (find_column(table, end.strip(), named_by) for end in (ends[0], ends[-1]))
        columns += range(min(first, last), max(first, last) + 1)
    return columns


def address_of(table: TextTable, column: int) -> str:
    """What `find_columns` takes for this column: its header if that is plain and its own, or else its number."""
    title, keys = table.header[column], list(map(header_key, table.header))
    is_plain = 0 < len(title) < 40 and title.lower() not in NO_COLUMN and not re.search(r"[,+]|\.\.", title)
    if is_plain and title.isprintable() and keys.count(keys[column]) == 1:
        return title
    return f"{'#' * (str(column + 1) in keys)}{column + 1}"


class Vocabulary:
    """Roles, each with the headers that mean it, the likeliest first."""

    def __init__(self, roles: Mapping[str, Iterable[str]]) -> None:
        self._ranks = {
            role: {key: rank for rank, key in enumerate(dict.fromkeys(map(header_key, headers)))}
            for role, headers in roles.items()
        }
        self._known = {key for ranks in self._ranks.values() for key in ranks}

    def knows(self, header: str) -> bool:
        return header_key(header) in self._known or header_key(without_aside(header)) in self._known

    def candidates(self, role: str, header: Iterable[str]) -> list[int]:
        """The columns that could have this role, the likeliest first."""
        ranks = self._ranks.get(role, {})
        found = []
        for column, title in enumerate(header):
            for is_loose, key in enumerate((header_key(title), header_key(without_aside(title)))):
                if key in ranks:
                    found.append((is_loose, float(ranks[key]), column))
                    break
            else:
                if (key := self._unpadded(role, title)) in ranks:
                    found.append((0, ranks[key] + 0.5, column))
        return [column for *_, column in sorted(found)]

    def _unpadded(self, role: str, title: str) -> str:
        """The header's key without the words that say nothing in this role, if there are such."""
        return ""

    def match(self, table: TextTable, given: Mapping[str, str] | None = None) -> dict[str, int]:
        """A column for each role that has one. `given` (role to header) overrides; no column serves twice."""
        given = given or {}
        check_roles(given, list(self._ranks))
        roles = {
            role: column
            for role, header in given.items()
            for column in find_columns(table, header, option(column={role: ...}))[:1]
        }
        for role in self._ranks:
            free = [column for column in self.candidates(role, table.header) if column not in roles.values()]
            if free and role not in given:
                roles[role] = free[0]
        return roles


def check_roles(given: Iterable[str], known: list[str]) -> None:
    for role in given:
        if role not in known:
            hint = did_you_mean(role, known)
            raise UsageError(f"{option(column=...)}: {role!r} is not a role.{hint} The roles are {', '.join(known)}.")


class _ResultsVocabulary(Vocabulary):
    def knows(self, header: str) -> bool:
        return super().knows(header) or sided(header) is not None

    def _unpadded(self, role: str, title: str) -> str:
        if role not in lexicon()["padding"] or len(tokens(title)) < 2:
            return ""
        padding = phrases(lexicon()["padding"][role])
        return "".join(token for token in tokens(title) if token not in padding)


@cache
def vocabulary_of(section: str) -> Vocabulary:
    kind = _ResultsVocabulary if section == "results" else Vocabulary
    return kind({role: phrases(headers) for role, headers in lexicon()[section].items()})


def results_vocabulary() -> Vocabulary:
    return vocabulary_of("results")


@dataclass(frozen=True)
class Sided:
    """A header that belongs to one side: 'Team 2 Player 1' is a name of side 1 in the family 'number'."""

    family: str
    side: int
    what: str  # "name", "score", "place", "wins" or "kicks".
    stem: tuple[str, ...]  # Its other words: they tell `team1` from `players1`.
    member: str  # Which of the team mates.

    @property
    def rank(self) -> int:
        """Lower for the likelier stem."""
        known = words(self.what)
        return max((known.index(word) for word in self.stem if word in known), default=0)


@cache
def _markers() -> dict[str, tuple[str, int]]:
    return {
        word: (family, side)
        for family, sides in lexicon()["sides"].items()
        for side, spellings in enumerate(sides)
        for word in unaccented(spellings).split()
    }


def marker_words(family: str, side: int) -> list[str]:
    return [word for word, meaning in _markers().items() if meaning == (family, side)]


@lru_cache(4096)
def sided(header: str) -> Sided | None:
    return _sided(tokens(header)) or _sided(tokens(without_aside(header)))


def _sided(found: tuple[str, ...]) -> Sided | None:
    joined = " ".join(found).replace("full time", "ft").split()
    parts = [part for token in joined if token not in words("filler") for part in _uncompounded(token)]
    marks = [i for i, part in enumerate(parts) if part in _markers() or (part.isdecimal() and len(part) < 3)]
    if not marks:
        return None
    # A word beats a letter or figure, and of those the one after "team" beats the first. "def" may be a defender.
    at = min(marks, key=lambda i: (len(parts[i]) < 3, not (i and parts[i - 1] in words("team")), parts[i] == "def", i))
    marker = parts.pop(at)
    family, side = ("number", int(marker) - 1) if marker.isdecimal() else _markers()[marker]
    members = [part for part in parts if (part.isdecimal() and len(part) < 3) or part in words("member")]
    stem = tuple(part for part in parts if part not in members)
    for what in ("wins", "kicks", "score", "place", "name"):
        allowed = (*words(what), *words("name"), *(words("score") if what == "kicks" else ()))
        fits = all(word in allowed for word in stem)
        if fits and (what == "name" or (not members and any(word in words(what) for word in stem))):
            return Sided(family, side, what, stem, " ".join(members)) if stem or not marker.isdecimal() else None
    return None


def _uncompounded(token: str) -> list[str]:
    """'heimtore' is 'heim' and 'tore'; 'playera' is 'player' and 'a'."""
    stems = (*words("name"), *words("score"))
    if token in stems or token in _markers():
        return [token]
    for cut in range(1, len(token)):
        head, tail = token[:cut], token[cut:]
        if head in _markers() and tail in stems and len(tail) > 2 and (cut > 1 or head in "abwl"):
            return [head, tail]
        if head in stems and tail in _markers() and cut > 3 and tail not in "efghi":
            return [head, tail]
    return [token]
