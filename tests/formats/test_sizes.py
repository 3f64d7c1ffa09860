"""Size never changes meaning: the small parser, the bulk parser and batches agree on generated files."""

import random
import warnings
from contextlib import ExitStack

import pytest

from elokit.formats.streams.inputs import Input
from elokit.formats.streams.one_file import batches_of
from elokit.formats.streams.parts import UnsettledError
from elokit.formats.tables import bulk, coding, delimited
from elokit.model.errors import DataError
from elokit.model.games import Games
from elokit.model.reading import ReadOptions
from tests.formats.reading import file, games_in

FORMS = [
    ("date,a,b,score_a,score_b,note", "{day},{a},{b},{x},{y},"),
    ("Date,Opponent,Result,W,L,Team", "{day},{b},{wl},,,{a}"),
    ("winner,loser,draw,comment", "{a},{b},,"),
    ("", "{day},{a},{b},{x}-{y}"),
    ("nap;egy;ketto;p;q", "{day};{a};{b};{x};{y},5"),
    ("game,player,score", "{n},{a},{n}{x}\n{n},{b},{n}{y}"),
    ("a,b,score_a,score_b", "{a},{b},{n}{x},{y}"),
]
ODD = ["", "98.164", "soon", "yes", "Walkover", '"two\nlines"', "1,2", "0.5", "#REF!"]


def generated(seed):
    pick = random.Random(seed)
    header, form = FORMS[seed % len(FORMS)]
    lines = []
    for n in range(2300):
        a, b = (f"Player {code}" for code in pick.sample(range(60), 2))
        cells = {"day": f"2026-01-{1 + n // 99:02}", "x": pick.randrange(9), "y": pick.randrange(9)}
        lines.append(form.format(n=n + 1, a=a, b=b, wl=pick.choice("WL"), **cells))
    for row in pick.sample(range(2100, 2300), seed // len(FORMS)):
        mark = ";" if ";" in form else ","
        lines[row] = f"{lines[row].rpartition(mark)[0]}{mark}{pick.choice(ODD)}"
    return "\n".join([header, *lines]).strip() + pick.choice(["", "\n", "\n\x1a"])


def outcome(read):
    try:
        with warnings.catch_warnings(action="ignore"):
            games = read()
    except DataError as error:
        return [str(problem) for problem in error.problems]
    columns = (games.place, games.score, games.time, games.forfeit, games.line)
    players = [games.names[code] for code in games.player]
    return players, [None if column is None else str(column.tolist()) for column in columns], sorted(games.notes)


@pytest.mark.parametrize("seed", range(28))
def test_the_two_parsers_agree_in_games_scores_notes_and_errors(seed, monkeypatch):
    text = generated(seed)
    small = outcome(lambda: games_in(text))
    monkeypatch.setattr(delimited, "BULK_BYTES", 0)
    monkeypatch.setattr(bulk, "BLOCK_BYTES", 30_000)
    monkeypatch.setattr(coding, "_SAMPLE", 500)
    assert outcome(lambda: games_in(text)) == small


def test_a_doubtful_decimal_mark_is_as_doubtful_in_bulk(monkeypatch):
    text = "a\tb\tscore_a\tscore_b\n" + "".join(f"A\tB\t{n}\t1\n" for n in range(2100)) + "A\tB\t98.164\t1\n"
    small = outcome(lambda: games_in(text))
    monkeypatch.setattr(delimited, "BULK_BYTES", 0)
    monkeypatch.setattr(coding, "_SAMPLE", 500)
    assert outcome(lambda: games_in(text)) == small
    assert "line 2102: '98.164'" in small[0]


def batches(source, options=ReadOptions(), *, batch_bytes):  # noqa: B008
    return [batch.games for batch in batches_of(Input.of(source, ExitStack(), 0), options, batch_bytes)]


@pytest.mark.parametrize("seed", [0, 2, 3, 5, 7, 10, 14, 16, 17])
def test_batches_join_to_the_whole(seed):
    text, options = generated(seed), {"skip_bad": True}
    joined = outcome(lambda: Games.joined(list(batches(file(text), ReadOptions(**options), batch_bytes=2000))))
    assert joined == outcome(lambda: games_in(text, **options))


def test_batches_count_on_and_add_up_their_notes():
    text = "a,b,score\n" + "A,B,1\nA,C,\n" * 1500
    parts = list(batches(file(text), batch_bytes=2000))
    assert len(parts) > 3
    assert Games.joined(parts).line.tolist() == list(range(2, 3001, 2))
    assert parts[-1].notes == ["results.csv: skipped 1,500 games without a result (lines 3, 5, 7, 9, 11, ...)."]
    assert sum(len(part.fixtures) for part in parts) == 1500


def test_a_batch_that_changes_the_first_rows_is_refused():
    text = "white,black,result\n" + "A,B,1-0\n" * 2600 + "A,B,3-1\n"
    with pytest.raises(UnsettledError):
        list(batches(file(text), batch_bytes=2000))
