"""Results typed as text: a sentence for each game, or a block of lines with one for each player."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from elokit.formats.cells.dates import moment
from elokit.formats.tables.grid import Request, Row, filled, gathered
from elokit.formats.tables.table import TextTable, quoted
from elokit.formats.vocabulary import is_word
from elokit.model.errors import Problem

_LONGEST = 400  # Characters. A longer line is prose, and trying the patterns on it would be slow.
_DATE = re.compile(
    r"(?i)(?:\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? (?=\d+[-/.]\d|\w+ \w+,? \d{4}))?"
    r"\b(?:\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?([-/.])\d\d?\1(?:\d\d){1,2}|\d\d?\w{0,2} [a-z]{3,9},? \d{4}"
    r"|[a-z]{3,9} \d\d?\w{0,2},? \d{4})(?:(?:T|,? )\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d:?\d\d| ?[ap]m\b)?)?"
)
_TRIMMINGS = re.compile(r"\*\*|^\s*[-*•]\s|[(\[](?:[-+][\d.]+|[\d.]{3,}|)[)\]]")  # Bold, bullets, ratings in brackets.
_NAME, _FIGURE = r"[^\W\d_][^,;|\t:]*?|\d+\.? ?[^\W\d_][^,;|\t:]*?", r"[-+]?\d+(?:\.\d+)?"
_SCORE = r"(?:\d+(?:\.5)?|½|1/2) ?[-–:x] ?(?:1/2|\d+(?:\.5)?|½)"
_TEAM = r"[^\W\d]+(?:, ?[^\W\d]+)+"
_SCORES = rf"{_SCORE}(?:\(\d+\))?(?:,? {_SCORE}(?:\(\d+\))?)*(?: \([^()]*\))?"
_VERBS = {
    "W": r"beats?|def\.?|defeats|defeated|d\.|bt\.?|(?:won|wins) (?:against|over|vs\.?)|>|schlägt|besiegt|bat",
    "L": r"(?:lost|loses) (?:to|against|vs\.?)|<",
    "D": r"(?:drew|draws|tied|ties)(?: with| against)?|=",
    "": r"vs?\.?|versus|gegen|[-–—]",
}
_THEN = rf"(?:[ ,:|(–-]+(?P<score>{_SCORES})\)?(?: ?\|.*)?)?\.?"
_DECIDED = r"(?P<more> \([^()]*(?:\d-\d|a\.?e\.?t)[^()]*\))?"  # By extra time or penalties.
_WHERE = r"(?P<where> (?-i:at|in|on)\b[^\d]*)?"
_SENTENCES = [  # With what each says of the first side.
    *((said, rf"(?P<a>{_NAME}) (?:{_VERBS[said]}) (?P<b>{_NAME}){_THEN}{_WHERE}") for said in "WLD"),
    (
        "",
        rf"(?P<a>{_NAME}) (?P<score>{_SCORE}|\? ?- ?\?) (?P<b>{_NAME}){_DECIDED}(?: on)?",
    ),
    ("", rf"(?P<a>{_NAME}) \((?P<one>\d+)\) (?:{_VERBS['']}) \((?P<other>\d+)\) (?P<b>{_NAME})"),
    ("", r"(?P<a>[^\W\d]+) ?[:=] ?(?P<one>\d+) (?P<b>[^\W\d]+) ?[:=] ?(?P<other>\d+)"),
    ("", rf"(?P<a>[^\W\d]+)[-–](?P<b>[^\W\d]+):? (?P<score>{_SCORES})"),
    ("W", r"(?P<a>\w+)>(?P<b>\w+)(?P<score>)"),
    ("", rf"(?P<a>{_NAME}) (?:{_VERBS['']}) (?P<b>{_NAME})(?: [-–]|[:,]) (?P<score>{_NAME}) (?:wins|won)\.?"),
    ("", rf"(?P<a>{_TEAM}) (?:vs?\.?|versus) (?P<b>{_TEAM})[ :,–-]+(?P<score>{_SCORES})"),
    ("", rf"(?P<a>{_NAME}) \(?(?P<one>\d+)\)? (?:{_VERBS['']}) (?P<b>{_NAME}) \(?(?P<other>\d+)\)?"),
    ("", rf"(?P<a>{_NAME}) (?:{_VERBS['']}) (?P<b>{_NAME})[ ,–-]*(?:[-=]>|→|winner:?) (?P<score>{_NAME})"),
    ("", rf"(?P<a>{_NAME}) (?:{_VERBS['']}) (?P<b>{_NAME}){_THEN}"),
]
_ENTRY = re.compile(
    rf"(?:(?P<place>\d\d?)(?:st|nd|rd|th|[.):]) ?)?(?P<name>[^\W\d_][^,;|\t:]*?)"
    rf"(?:(?: ?[:=] ?| [-–] | )(?P<score>{_FIGURE})(?P<star> ?\*)?(?: [^\d\s,;|][^\s,;|]*)*)?"
)


class _Line(NamedTuple):
    number: int
    text: str
    date: str  # Its own, or that of the latest heading.
    duel: list[
        str
    ]  # The two sides, the result and any words that end the second name or follow it, if the line tells a game of two.
    entries: list[re.Match[str]]  # The players that it lists with a place or a score.


def is_log(first: list[str], request: Request) -> bool:
    """Whether most of these lines tell results in words, under no header."""
    lines = [line for line in _lines(first) if line.text and not line.text.startswith("#")]
    if not lines or request.knows(lines[0].text) or all(map(request.knows, lines[0].text.split())):
        return False
    blocks = [block for block in _blocks(_lines(first)) if len(block) > 1]
    names = [entry["name"].split() for block in blocks for _, entry in block]
    if 2 * len({words[1] for words in names if words[1:]} & (firsts := {words[0] for words in names})) > len(firsts):
        return False  # "Ann Bob 1" is a row of a table.
    is_listed = len(blocks) > 1 and 2 * len({line.number for block in blocks for line, _ in block}) > len(lines)
    return is_listed or 1.5 * sum(bool(line.duel) for line in lines) > len(lines)


def read_log(name: str, texts: Iterable[str]) -> TextTable:
    """A line that is no result is skipped with a note, unless it names a player: then it is a fault."""
    lines = list(_lines(texts))
    rows = _duels([line for line in lines if line.duel])
    header = ["date", "a", "b", "result"]
    if 2 * len(rows) < sum(bool(line.entries) for line in lines) or not rows:
        header, rows = ["date", "player", "game", "place", "score"], _seats(list(_blocks(lines)))
    players = {cell for _, cells in rows for cell in cells[1 : 3 if "b" in header else 2]}
    used, words = {number for number, _ in rows}, {word for player in players for word in player.split()[:1]}
    columns = [at for at, title in enumerate(header) if title == "result" or any(cells[at] for _, cells in rows)]
    rows = [(number, [cells[at] for at in columns]) for number, cells in rows]
    table = gathered(name, [header[at] for at in columns], rows, range(len(columns)))
    others = [line for line in lines if line.text and line.number not in used and not line.text.startswith("#")]
    for line in others:
        has_bye = "b" in header and line.text in players
        if not has_bye and words.intersection(re.split(r"[\s,:]+", line.text)):
            message = f"{quoted(line.text)} is not written as the other results are. Retype it, or begin it with #."
            table.problems.append(Problem(message, name, line.number))
    if others:
        table.note(f"skipped {len(others):,} of the lines as headings, such as {quoted(others[0].text)}.")
    return table


def _duels(lines: list[_Line]) -> list[Row]:
    """`Bob at darts` is Bob. `Stoke on Trent` is a name if it stands whole elsewhere, or `Stoke` never does."""
    sure = {line.duel[0] for line in lines} | {line.duel[1] for line in lines if not line.duel[3]}
    rows = []
    for line in lines:
        first, second, result, ending = line.duel
        is_name = second + ending in sure or (second not in sure and ending.rpartition(" ")[2].istitle())
        rows.append((line.number, [line.date, first, second + ending * is_name, result]))
    return rows


def _lines(texts: Iterable[str]) -> Iterator[_Line]:
    heading = ""
    for number, text in enumerate(texts, start=1):
        date = _DATE.search(text, 0, _LONGEST)
        day = date[0] if date and moment(date[0]) is not None else ""
        text = re.sub(r"(?<=[^\W\d])  +(?=[^\W\d])", "\t", text)  # Columns lined up are no one name.
        text = re.sub(" +", " ", _TRIMMINGS.sub(" ", text.replace(day, "", 1))).strip(" \t\r\n:|,–-")
        text = text if filled([text]) else ""
        duel: list[str] = []
        entries: list[re.Match[str]] = []
        # What stands before a colon may be a label: "Game 3: Ann beat Bob".
        for part in (text, *re.split(": ", text, maxsplit=2)[-1:], text.partition(": ")[2]):
            if len(text) < _LONGEST and not text.startswith("#") and not duel and not entries:
                duel, entries = _duel(part), _entries(part)
        if day and not duel and len(entries) < 2:
            heading, text, entries = day, "#", []
        yield _Line(number, text, day or heading, duel, entries)


def _duel(text: str) -> list[str]:
    for said, pattern in _SENTENCES:
        if found := re.fullmatch(pattern, re.sub(r"^\d+[.)] ", "", text), re.IGNORECASE):
            parts = found.groupdict()
            score = f"{parts['one']}-{parts['other']}" if "one" in parts else parts["score"] or ""
            if not re.search(rf"[<>]| {_SCORE}\b", f"{found['a']} {found['b']}"):
                result = "" if "?" in score else f"{said} {score}{parts.get('more') or ''}".strip()
                return [found["a"], found["b"], result, "" if score else parts.get("where") or ""]
    return []


def _entries(text: str) -> list[re.Match[str]]:
    if text.count(" > ") > 1:
        text = ",".join(f"{place}. {name}" for place, name in enumerate(text.split(" > "), start=1))
    found = [_ENTRY.fullmatch(part.strip()) for part in text.split(",")]
    entries = [entry for entry in found if entry and (entry["place"] or entry["score"])]
    return entries if len(entries) == len(found) else []


def _blocks(lines: Iterable[_Line]) -> Iterator[list[tuple[_Line, re.Match[str]]]]:
    """Each game's entries: those of one line, or of lines that follow one another."""
    block: list[tuple[_Line, re.Match[str]]] = []
    for line in lines:
        is_heading = len(line.entries) == 1 and is_word("night", line.entries[0]["name"])  # "Game 3".
        if len(line.entries) != 1 or is_heading:
            yield from filter(None, [block, [(line, entry) for entry in line.entries if not is_heading]])
            block = []
        else:
            block.append((line, line.entries[0]))
    yield from filter(None, [block])


def _seats(blocks: list[list[tuple[_Line, re.Match[str]]]]) -> list[Row]:
    """A row a player. A star marks the winner of a tie."""
    names = Counter(entry["name"] for block in blocks for _, entry in block)
    # In "Ann Rome 139", the rest is what Ann played as if it changes from game to game.
    is_one_word = 2 * len({name.split()[0] for name in names}) < len(names) and all(
        len({entry["name"].split()[0] for _, entry in block}) == len(block) for block in blocks
    )
    has_stars = any(entry["star"] for block in blocks for _, entry in block)
    rows = []
    for game, block in enumerate(blocks, start=1):
        merits = [(float(entry["score"] or 0), bool(entry["star"])) for _, entry in block]
        for (line, entry), merit in zip(block, merits, strict=True):
            place = entry["place"] or (str(1 + sum(other > merit for other in merits)) if has_stars else "")
            player = entry["name"].split()[0] if is_one_word else entry["name"]
            rows.append((line.number, [line.date, player, str(game), place, entry["score"] or ""]))
    return rows
