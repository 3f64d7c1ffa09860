"""The one cell that says how a two-sided game ended: a name, a word, 1/0.5/0 or a score such as 3-1."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from elokit.formats.cells.numbers import is_blank, number
from elokit.formats.cells.words import verdict_initials
from elokit.formats.layouts.sheet import Sheet, give
from elokit.formats.layouts.sides import Group, Teams
from elokit.formats.tables import TEAM_JOINER
from elokit.formats.tables.table import by_row, quoted
from elokit.formats.vocabulary import header_key, is_word, marker_words, sided, words
from elokit.model.arrays import Flags, Ints, Labels
from elokit.model.errors import did_you_mean
from elokit.model.remedies import option

FIRST, DRAW, SECOND, UNPLAYED, UNKNOWN = 1, 0, -1, 2, 3

_FIGURE = r"(?:1/2|\d{1,9}(?:[.,]\d\d?(?![\d\s]*[-–—−:]))?½?|\d{1,9}[.,]5|½)"
_PAIR = re.compile(rf"({_FIGURE}) ?(?:--?|[–—−:]|to|x|×|a) ?({_FIGURE})")
_LOOSE_PAIR = re.compile(r"(\d{1,3})(?: ?[/,;_] ?| )(\d{1,3})")
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_PENALTIES = re.compile(r"\b(?:pens?|penalties|p|pso|so|i\.? ?e|n\.? ?e|t\.?a\.?b)\b")
_MATCH_TIE_BREAK = re.compile(r"(?:\[| \((?=1\d|\d+ ?[-–:] ?1\d))(\d+) ?[-–:] ?(\d+)[])]$")
_GO = re.compile(r"^([BW])\+(?:[\d.,]+|[A-Za-z]*)$")  # Black or White, by so much.
_KICKS = re.compile(r"\((\d+)\)[^()]+\((\d+)\)")
_EXTRA_TIME = re.compile(r"\b(?:a\.?e\.?t|\d?ot|so|et|n\.? ?v|a\.?p|d\.?t\.?s|ft|ht|w|l|d|t)\b|[\s,;./|*]")
_FORFEITS = {
    "+-": FIRST,
    "-+": SECOND,
    "1f0f": FIRST,
    "0f1f": SECOND,
    "10f": FIRST,
    "01f": SECOND,
    "10ff": FIRST,
    "01ff": SECOND,
}
_NOBODY_CAME = ("-/-", "0f-0f")
_WITH_VERDICT = re.compile(r"(?P<word>[^\W\d]+)[ ,:]*(?P<score>\(?\d.*)|(?P<before>\d.*?)[ ,(]*(?P<last>[^\W\d]+)\)?")
_MANNER = re.compile(rf"(?<=\S)[ ,]+(?:by |on )?(?:{'|'.join(words('manner'))})$", re.IGNORECASE)
_COMPARED = re.compile(r"\[*([AB]) ?(>>?|=) ?(?!\1)[AB]\]*")
_KICK_OFF = re.compile(r"(?:1\d|2[0-3]):[0-5][05]")
_SPREADSHEET_DATE = re.compile(r"\d{4}-\d\d-\d\d( 00:00:00)?|\d\d:\d\d:00|\d\d?-[A-Z][a-z]{2}|[A-Z][a-z]{2}-\d\d")
_HAS_WON = re.compile(r" (?:won|wins?|beats?|def|defeats|defeated)\b.*")
_SENTENCE = re.compile(r"(\D+?) \(?(\d+) ?[-–:] ?(\d+)\)?(?: (\D+))?")
_WRAPPED = re.compile(r'="(.*)"|\(([^()]*)\)|(?:final|ft|score):? (.*)|(.*?) ?(?:pts|points|sets|legs|frames|games)')
_JOINED = re.compile(rf"[/+&;,|{TEAM_JOINER}]| and ")


class Said(NamedTuple):
    outcome: int
    first: float = math.nan
    second: float = math.nan
    shootout: int = DRAW
    forfeit: bool = False
    both_bad: bool = False
    in_sets: bool = False


@dataclass(eq=False)
class Outcomes:
    """A column's meaning: `said` for each distinct cell, and `outcome` for each row."""

    cells: Labels
    said: list[Said]
    outcome: NDArray[np.int8]

    def by_row(self, part: str) -> Any:
        """That part of `Said` for each row, or None if no cell says anything of it."""
        values = np.array([getattr(said, part) for said in self.said])
        return values[self.cells.codes] if np.any(~np.isnan(values) if values.dtype == float else values) else None


def read_outcomes(sheet: Sheet, role: str, group: Group, teams: Teams) -> Outcomes:
    cells = sheet.names(sheet.roles[role][0])
    meanings = _side_words(sheet, group) | _figures(role, cells, sheet.table.header[sheet.roles[role][0]])
    meanings |= verdict_initials(cells.values[:9]) if role == "result" else {}
    texts = _with_dashes(cells.values) if role == "result" else cells.values
    said = [_said(text, meanings, sheet.options.lower_wins) for text in texts]
    if role == "result" and (times := _kick_offs(cells.values, said)):
        sheet.table.note(f"took cells such as {quoted(cells.values[min(times)])} for kick-off times, not for scores.")
        said = [Said(UNPLAYED) if code in times else one for code, one in enumerate(said)]
    for_white = _told_for_white(cells.values, said) if role == "result" and "side" in sheet.roles else None
    if group.family == "chess" or for_white is not None:  # 0-0: neither came.
        said = [Said(DRAW, forfeit=True) if one.first == one.second == 0 else one for one in said]
    scored = [one for one in said if not math.isnan(one.first)]
    if all(one.first + one.second == 1 for one in scored) and (
        group.family == "chess" or for_white is not None or any(one.first == 0.5 for one in scored)
    ):
        said = [one._replace(first=math.nan, second=math.nan) for one in said]  # 1-0 is an outcome.
    outcome = by_row(np.array([one.outcome for one in said], np.int8), cells.codes)
    if for_white is not None:
        colours = sheet.roles["side"][0]
        as_black = sheet.table.test(colours, lambda text: colour_of(text) == SECOND)
        outcome[as_black & for_white[cells.codes]] *= -1
        sheet.table.note(
            f"1-0 is a win for White, as {sheet.table.title(colours)} gives the colours. "
            f"If it is always a win for the first player, give {give(side='none')}."
        )
    if role != "result" or any(one.outcome == UNKNOWN for one in said):
        by_name(sheet, cells, teams, outcome)
    return Outcomes(cells, said, outcome)


def _with_dashes(texts: Sequence[str]) -> Sequence[str]:
    """`3/1`, `3 1` or `3,1` as 3-1, if the whole column is written so: alone, these are numbers."""
    filled = [text for text in texts[:50] if any(map(str.isdigit, text))]
    is_so = (
        len(filled) > 2
        and all(map(_LOOSE_PAIR.fullmatch, filled))
        and not all(t.endswith((",0", ",5")) for t in filled)
    )
    return [_LOOSE_PAIR.sub(r"\1-\2", text) for text in texts] if is_so else texts


def colour_of(text: str) -> int:
    """FIRST for White, SECOND for Black, or 0."""
    key = header_key(text)
    for outcome, side, initials in ((FIRST, 0, ("w",)), (SECOND, 1, ("b", "s"))):
        if key in initials or key in marker_words("chess", side):
            return outcome
    return 0


def _told_for_white(texts: Sequence[str], said: list[Said]) -> Flags | None:
    """Which cells are results as chess writes them, if all the scores are."""
    if any(one.first + one.second not in (0, 1) for one in said if not math.isnan(one.first)):
        return None
    is_bare = [not _WITH_VERDICT.fullmatch(text) or one.forfeit for text, one in zip(texts, said, strict=True)]
    is_pair = [abs(one.outcome) == 1 and (one.forfeit or not math.isnan(one.first)) for one in said]
    return np.array(list(map(all, zip(is_bare, is_pair, strict=True))), bool)


def _kick_offs(texts: Sequence[str], said: list[Said]) -> set[int]:
    """The cells such as 15:00 that stand where a fixture's score will, if they are unlike the real scores."""
    clocks = {code for code, text in enumerate(texts) if _KICK_OFF.fullmatch(text)}
    if not clocks:
        return clocks
    others = [code for code, one in enumerate(said) if code not in clocks and not math.isnan(one.first)]
    highest = max((max(said[code].first, said[code].second) for code in others), default=math.inf)
    if highest < 10 and all(said[code].second in (0, 15, 30, 45) or said[code].first > 11 for code in clocks):
        return clocks
    is_unlike = any(texts[code].endswith(":00") or said[code].second > 1.5 * highest for code in clocks)
    return clocks if is_unlike and not any(":" in texts[code] for code in others) else set()


def unknown_outcome(sheet: Sheet, role: str, row: int, teams: Teams) -> str:
    column = sheet.roles[role][0]
    text = sheet.table.cell(column, row).strip()
    sides = ["+".join(filter(None, (member[row] for member in team))) for team in teams]
    where = f"{quoted(text)} under {sheet.table.title(column)}"
    if role == "result" and _SPREADSHEET_DATE.fullmatch(text):
        return (
            f"{where} is not a result: a spreadsheet has turned the score into a date or a time. "
            "Format the column as text and type the score again, or give each side's score its own column."
        )
    if role == "result" and (number(text) is not None or text.lower() == "nan" or any(map(str.isdigit, text))):
        return f"{where} is not a result. Write 1, 0.5 or 0 for {quoted(sides[0])}, or both scores, as in 3-1."
    if text in ("0", "1") and "a" in sheet.roles:
        title = sheet.address(column)
        first, second = (sheet.address(*sheet.roles[side]) for side in "ab")
        return (
            f"{where} could mean either side. If 0 is the first and 1 the second, give "
            f"{give(a=second, b=first, result=title)}; if 1 means that the first won, {give(result=title)}."
        )
    hint = did_you_mean(text[:100], [side[:100] for side in sides])
    remedy = (
        f"Correct it, or join the spellings with {option(alias=...)}." if hint else "Name one of them, or write draw."
    )
    return f"{where} is neither {quoted(sides[0])} nor {quoted(sides[1])}.{hint} {remedy}"


def _side_words(sheet: Sheet, group: Group) -> dict[str, int]:
    """The cells that point at a side: its header, its marker, or the marker's initial."""
    meanings = {"a": FIRST, "b": SECOND, "first": FIRST, "second": SECOND, "home": FIRST, "away": SECOND}
    meanings |= {
        team + mark: side for team in words("team") for side, marks in ((FIRST, "1a"), (SECOND, "2b")) for mark in marks
    }
    for outcome, columns in zip((FIRST, SECOND), group.sides, strict=True):
        title = sheet.table.header[columns[0]]
        spellings = [header_key(title)]
        if header := sided(title):
            markers = marker_words(header.family, header.side) or [str(header.side + 1)]
            stems = ("team", "player", "p", "model", "side", *header.stem)
            spellings += [f"{stem}{marker}" for marker in markers for stem in stems]
            if header.family not in ("number", "duel"):
                spellings += markers
            if header.family in ("venue", "chess", "hand", "corner"):
                spellings += [markers[0][0], title[0].lower()]
        for spelling in filter(None, spellings):
            meanings |= {spelling + header_key(verb): outcome for verb in ("", *words("prevailed"))}
            meanings |= {spelling + header_key(verb): -outcome for verb in words("succumbed")}
    return meanings


def _figures(role: str, cells: Labels, title: str) -> dict[str, int]:
    """What lone figures mean. 1 and 2 are sides under "winner", or beside an X; otherwise they are points."""
    seen = {text.lower() if (value := number(text)) is None else f"{value:g}" for text in cells.values[:50]}
    is_side = seen - {""} == {"1", "2"} and header_key(title) != "score"
    if role != "result" or is_side or ("x" in seen and "0.5" not in seen):
        if "0" in seen and not seen & {"2", "0.5"}:
            return {}
        if "0.5" not in seen:
            return {"#1": FIRST, "#2": SECOND, "#0": DRAW, "#1.5": DRAW}
    if "-1" in seen and "0.5" not in seen and header_key(title) != "score":
        return {"#1": FIRST, "#0": DRAW, "#-1": SECOND}
    return {"#1": FIRST, "#0.5": DRAW, "#0": SECOND}


def _said(text: str, meanings: dict[str, int], lower_wins: bool) -> Said:
    if is_blank(text) or is_word("unplayed", text):
        return Said(UNPLAYED)
    if len(text) > 100:
        return Said(UNKNOWN)
    if compared := _COMPARED.fullmatch(text):
        return Said(DRAW if compared[2] == "=" else FIRST if compared[1] == "A" else SECOND)
    text = _MANNER.sub("", _GO.sub(r"\1", text))
    if (value := number(text)) is not None and ":" not in text:
        return Said(meanings.get(f"#{value + 0:g}", UNKNOWN))
    if (key := header_key(text)) in meanings and not text[0].isdigit():
        return Said(meanings[key])
    if (verdict := _verdict(text)) is not None:
        return Said(verdict)
    if len(each := re.split(r" ?[/ -] ?", text)) == 2:  # A word for each side: W/L.
        if (verdict := _verdict(each[0])) is not None and _verdict(each[1]) == -verdict:
            return Said(verdict)
        if all(is_word("unplayed", word) for word in each):
            return Said(UNPLAYED)
    if is_word("both_bad", text):
        return Said(DRAW, both_bad=True)
    if is_word("forfeit", text):
        return Said(UNKNOWN, forfeit=True)
    if text.lower().replace(" ", "") in _NOBODY_CAME:
        return Said(DRAW, forfeit=True)
    if (parts := _WITH_VERDICT.fullmatch(text)) and (verdict := _verdict(parts["word"] or parts["last"])) is not None:
        score = re.sub(r"^\(([^()]*)\)$", r"\1", parts["score"] or parts["before"])
        if (said := _score(score.lower(), lower_wins)).outcome != UNKNOWN:
            return _decided(said, meanings.get(header_key(parts["word"] or parts["last"]), verdict))
    bare = re.sub(r"[\s:/]|(?<=[\df])-(?=\d)", "", text.lower()).replace("--", "-")
    return Said(_FORFEITS[bare], forfeit=True) if bare in _FORFEITS else _score(text.lower(), lower_wins)


def _verdict(text: str) -> int | None:
    kinds = {"draw": DRAW, "won": FIRST, "lost": SECOND}
    return next((outcome for kind, outcome in kinds.items() if is_word(kind, text)), None)


def _decided(score: Said, verdict: int) -> Said:
    """The word decides, as in "L 21-15", where the winner's score comes first."""
    if score.outcome == verdict:
        return score
    if score.outcome == DRAW:
        return score._replace(shootout=verdict)
    return Said(UNKNOWN) if verdict == DRAW else Said(verdict, score.second, score.first)


def _score(text: str, lower_wins: bool) -> Said:
    """3-1; 2-1 (1-0); 1-1 (4-3 pens); (4) 1-1 (3); or sets, such as 6-4 3-6 7-6(5), which count one each."""
    text = text.removeprefix("'")
    if wrapped := _WRAPPED.fullmatch(text):
        text = wrapped[wrapped.lastindex or 0]
    if "/" in text and not _PAIR.search(text) and not re.search(r"/\d+/|\d{4}|^1/2$", text):  # 6/4 6/3.
        text = re.sub(r"(?<=\d)/(?=\d)", "-", text)
    if text.count(TEAM_JOINER) % 2 and not _PAIR.search(text):  # A list of two scores, or of two for each set.
        text = re.sub(f"{TEAM_JOINER}([^{TEAM_JOINER}]*){TEAM_JOINER}?", r"-\1 ", text).strip()
    text = re.sub(r"^([0-3]-[0-3])-[0-3]$", r"\1", text)  # Games won, lost and drawn.
    main = _ASIDE.sub(" ", text)
    pairs = [(number(one) or 0.0, number(other) or 0.0) for one, other in _PAIR.findall(main)]
    if not pairs or _EXTRA_TIME.sub("", _PENALTIES.sub("", _PAIR.sub(" ", main))):
        return Said(UNKNOWN)
    first, second = pairs[0]
    if (around := _KICKS.fullmatch(text)) and first == second:
        return Said(DRAW, first, second, FIRST if int(around[1]) > int(around[2]) else SECOND)
    if first != second and (mark := _PENALTIES.search(main)) and mark[0] != "so":  # Hockey counts that as a win.
        # 5:4 n.E. includes the kicks; the level score is known only if it follows.
        level = [one for one, other in _PAIR.findall(text) if one == other]
        goals = (number(level[0]) or 0.0) if level else math.nan
        if len(pairs) == 1:
            return Said(DRAW, goals, goals, FIRST if first > second else SECOND)
    if _PENALTIES.search(text) and len(every := _PAIR.findall(text)) > 1:
        kicks = [(number(one) or 0) - (number(other) or 0) for one, other in every]
        if first != second or not any(kicks):
            return Said(UNKNOWN)
        return Said(DRAW, first, second, FIRST if kicks[-1] > 0 else SECOND)
    if len(pairs) > 1:
        if not sum(np.sign(one - other) for one, other in pairs) and (decider := _MATCH_TIE_BREAK.search(text)):
            pairs.append((int(decider[1]), int(decider[2])))
        first, second = sum(one > other for one, other in pairs), sum(other > one for one, other in pairs)
    outcome = ((first > second) - (first < second)) * (-1 if lower_wins else 1)
    return Said(outcome, float(first), float(second), in_sets=len(pairs) > 1)


def score_text(text: str) -> tuple[float, float] | None:
    said = _score(text.lower(), lower_wins=False) if len(text) <= 100 else Said(UNKNOWN)
    return None if said.outcome == UNKNOWN else (said.first, said.second)


def _winner_in(text: str) -> str:
    """Ann, from `Ann won by 5 wickets`, `Winner: Ann`, `Ann 3-1` or `Bob 1-3 Ann`."""
    if told := _SENTENCE.fullmatch(text):
        lead = int(told[2]) - int(told[3])
        return told[1] if lead > 0 else told[4] if lead and told[4] else text
    first, _, rest = text.partition(" ")
    is_label = rest and (is_word("won", first) or not any(map(str.isalnum, first)))
    return rest if is_label else _HAS_WON.sub("", text)


def by_name(sheet: Sheet, cells: Labels, teams: Teams, outcome: NDArray[np.int8]) -> None:
    """A cell that names a side, or one of its players, means that side, whatever else the word can mean."""
    keys: dict[str, int] = {}

    def folded(column: Labels) -> Ints:
        codes = [keys.setdefault(key, len(keys)) for key in sheet.options.naming.keys(column.values)]
        return by_row(np.array(codes, np.int32), column.codes)

    named = folded(cells)
    for value, team in zip((FIRST, SECOND), teams, strict=True):
        for member in team:
            outcome[(folded(member) == named) & (named != keys.get("", -1))] = value
    for row in np.flatnonzero(outcome == UNKNOWN).tolist():
        parts = set(map(sheet.key, _JOINED.split(cells[row])))
        fits = [parts <= {sheet.key(part) for member in team for part in _JOINED.split(member[row])} for team in teams]
        is_team = any(len(team) > 1 or re.search(f"[/+&;|{TEAM_JOINER}]", team[0][row]) for team in teams)
        if not is_team:  # A first name alone, or a sentence: "Ann won by 5 wickets".
            said = _winner_in(sheet.key(cells[row][:300]))
            fits = [
                said in (name := sheet.key(team[0][row]), *([] if sheet.options.exact_names else name.split()))
                for team in teams
            ]
        if fits[0] != fits[1]:
            outcome[row] = FIRST if fits[0] else SECOND
