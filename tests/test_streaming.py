"""Streamed ratings are the whole ones: the same numbers, notes, warnings and errors, whatever the size of a batch."""

import datetime
import gzip
import io
import json
import os
import pickle
import random
import struct
import warnings
from concurrent.futures import ThreadPoolExecutor

import polars as pl
import pytest
import zstandard
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import elokit
from elokit.api import streaming
from elokit.engine.job import Job
from elokit.engine.ratings import present_pools, solve, streamed_ratings
from elokit.engine.streaming.solving import solve_in_batches
from elokit.formats.streams import stream, table_parts
from elokit.model.errors import DataError, ElokitError
from elokit.model.games import Games
from elokit.systems.base import RatingRules
from elokit.systems.loader import preset_names

DAY = datetime.date(2025, 1, 1)
PRESETS = [
    "goals",
    "elo",
    "glicko",
    "glicko2",
    "lichess",
    "kalman",
    "weng-lin",
    "factor-graph",
    "online",
    "fibs",
    "showdown",
]
STEPPING = [
    *map(elokit.rules, PRESETS),
    elokit.rules("elo", reversion=0.3, revert_absentees=True, pool_weight=0.5, unrated=["P3"], inactive_days=5),
    elokit.rules("glicko2", period="week", ignored=["P2"], fixed={"P1": 1700}),
]


class Cut:
    def __init__(self, games, size):
        self.batches = [Games.of(games[at : at + size]) for at in range(0, len(games), size)]

    def __iter__(self):
        return iter(self.batches)

    def games_expected(self):
        return 0


def beats(winner, loser, **facts):
    return elokit.Game([elokit.Side(winner, score=2), elokit.Side(loser, score=1)], **facts)


def history(seed, count, *, lateness=0, players=12):
    pick, games = random.Random(seed), []
    for number in range(count):
        one, other = (pick.choice(["P{}", "P{}", "p{}"]).format(code) for code in pick.sample(range(players), 2))
        date = DAY + datetime.timedelta(number // 3 + pick.randint(0, lateness))
        facts = {"date": date, "pool": pick.choice(["clay", "grass"]), "season": str(number // 25)}
        games.append(beats(one, other, **facts, forfeit=pick.random() < 0.1))
    return games


def going_on(ratings, path):
    """From saved state, with a game on the next day and one long after."""
    ratings.save(path)
    last = max(day for day in ratings.standings()["last_played"] if day) + datetime.timedelta(1)
    more = [beats("P4", "P5", date=last + datetime.timedelta(days), pool="clay") for days in (0, 90)]
    closed_at = [pool["closed_at"] for pool in json.loads(path.read_text())["pools"].values()]
    with warnings.catch_warnings(action="ignore"):
        return elokit.rate(more, start=path), closed_at


def in_batches(job, games, size):
    found = solve_in_batches(job, Cut(games, size))
    return streamed_ratings(found.job, found.pools, found.rated_games, list), found.warnings


def test_every_system_that_can_stream_is_held_to_the_law():
    every = [elokit.rules(name) for name in preset_names()]
    stepping = {r.system for r in every if isinstance(r, RatingRules) and r.can_stream() and r.changes_by_game}
    assert stepping == {rules.system for rules in STEPPING}


@pytest.mark.parametrize("rules", STEPPING, ids=lambda rules: rules.name or rules.system)
@settings(max_examples=8, phases=[Phase.generate])
@given(st.integers(0, 999), st.integers(3, 40), st.sampled_from([0, 0, 1, 30]), st.booleans(), st.booleans())
def test_streamed_equals_whole(tmp_path_factory, rules, seed, size, lateness, resumes, is_cut_off):
    games, path = history(seed, 70, lateness=lateness), tmp_path_factory.getbasetemp() / "streamed.json"
    starts = [
        elokit.Start("P4", 1600),
        elokit.Start("P5", 1400, date=DAY + datetime.timedelta(9)),
        elokit.Start("Z", 9),
    ]
    as_of, earlier = DAY + datetime.timedelta(20) if is_cut_off else None, None
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if resumes and not lateness:
            earlier, games = present_pools(elokit.rate(games[:20], rules)).snapshot(), games[20:]
            caught.clear()
        whole = solve(Job(Games.of(games), rules, starts, earlier, as_of))
    streamed, told = in_batches(Job(Games.of([]), rules, starts, earlier, as_of), games, size)
    assert streamed == whole
    assert repr(streamed) == repr(whole)
    assert going_on(streamed, path) == going_on(whole, path)
    assert sorted(told) == sorted(str(warning.message) for warning in caught)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("preset", ["bradley-terry", "whr"])
def test_a_fit_streams_into_its_counts(preset):
    games, rules = history(1, 300, lateness=30, players=5), elokit.rules(preset)
    streamed, whole = in_batches(Job(Games.of([]), rules), games, 40)[0], elokit.rate(games, rules)
    for ours, theirs in zip(streamed.standings().iter_rows(), whole.standings().iter_rows(), strict=True):
        assert ours == tuple(pytest.approx(cell) if isinstance(cell, float) else cell for cell in theirs)


# Files


def rows(count=900, seed=0):
    pick = random.Random(seed)
    for number in range(count):
        a, b = (f"Player {code}" for code in pick.sample(range(30 + number // 30), 2))
        yield {"date": str(DAY + datetime.timedelta(number // 40)), "a": a, "b": b, "score": pick.choice([0, 0.5, 1.0])}


def csv(games):
    return "date,a,b,score\n" + "".join(",".join(map(str, row.values())) + "\n" for row in games)


def pgn(games):
    results = {0: "0-1", 0.5: "1/2-1/2", 1: "1-0", "": "*"}
    return "".join(
        f'[Event "Rated game"]\n[Date "{row["date"].replace("-", ".")}"]\n[White "{row["a"]}"]\n[Black "{row["b"]}"]\n'
        f'[Result "{results.get(row["score"], row["score"])}"]\n[TimeControl "{60 * 5 ** (n % 2)}+0"]\n'
        + '[WhiteTitle "BOT"]\n' * (row["a"] == "Bot")
        + '\n1. e4 { quoting\n\n[Event "x"] } e5 *\n\n'
        for n, row in enumerate(games)
    )


def json_lines(games):
    return "".join(json.dumps(row) + "\n" for row in games)


def as_pzstd(content):
    frames = [zstandard.compress(content[at : at + 9000]) for at in range(0, len(content), 9000)]
    return b"".join(struct.pack("<III", 0x184D2A50, 4, len(frame)) + frame for frame in frames)


class Pipe(io.RawIOBase):
    def __init__(self, content, name):
        self.readinto, self.name = io.BytesIO(content).readinto, name


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(stream, "BATCH_BYTES", 7000)
    monkeypatch.setattr(table_parts, "FIRST_LINES", 100)
    monkeypatch.setattr(table_parts, "SAMPLE_ROWS", 100)
    monkeypatch.setenv("ELOKIT_COMPILE", "never")


def outcome(source, large_bytes, rules="elo", **options):
    """All that a user would see, and whether it was streamed."""
    notes = []
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        patch.setattr(streaming, "LARGE_BYTES", large_bytes)
        executor = options.pop("executor", None)
        try:
            ratings = streaming.rated(source, rules, tell=notes.extend, reading=options, executor=executor)
        except ElokitError as error:
            return (type(error), str(error)), None
    return (present_pools(ratings).tables, sorted(notes), [str(each.message) for each in caught]), ratings


def assert_streams(source, piped=None, **options):
    (whole, _), (streamed, ratings) = outcome(source, 2**40, **options), outcome(piped or source, 100, **options)
    assert streamed == whole
    assert ratings is None or ratings._past is not None
    return ratings or streamed[1]


@pytest.mark.parametrize(
    ("name", "write", "pack", "is_piped"),
    [
        ("games.csv", csv, bytes, False),
        ("games.csv.gz", csv, lambda text: gzip.compress(text[:999]) + gzip.compress(text[999:]), True),
        ("games.csv", csv, lambda text: text.decode().replace("r 4", "r é").encode("utf-16"), False),
        ("games.jsonl", json_lines, bytes, True),
        ("games.pgn", pgn, lambda text: text.replace(b"\n", b"\r\n"), False),
        ("games.pgn.zst", pgn, as_pzstd, True),
    ],
)
def test_every_kind_of_file(tmp_path, name, write, pack, is_piped):
    games = list(rows(300 if write is json_lines else 900))
    games[5]["a"], games[250]["score"], games[-9]["score"] = "Bot", "", ""
    (path := tmp_path / name).write_bytes(pack(write(games).encode()))
    piped = Pipe(path.read_bytes(), str(path)) if is_piped else None
    assert len(assert_streams(path, piped, rules="lichess")) > 30


def test_parquet(tmp_path):
    pl.DataFrame(list(rows())).write_parquet(path := tmp_path / "games.parquet", row_group_size=150)
    assert_streams(path, where="date>=2025-01-02")


@pytest.mark.parametrize("write", [csv, pgn])
def test_faults_are_on_their_lines(tmp_path, write):
    games = list(rows())
    games[3]["score"], games[500]["score"], games[880]["b"] = "?!", "soon", games[880]["a"]
    (path := tmp_path / "games").write_text(write(games))
    assert ("line 502" if write is csv else "line 5501") in assert_streams(path, Pipe(path.read_bytes(), str(path)))
    assert_streams(path, skip_bad=True, where="date<2025-01-23")


def test_quoted_line_breaks_move_the_lines(tmp_path):
    games = [row | {"note": '"two\nlines"' * (number % 7 == 0)} for number, row in enumerate(rows())]
    games[800]["score"] = "soon"
    (path := tmp_path / "games.csv").write_text(csv(games).replace("score", "score,note", 1))
    assert "line 917" in assert_streams(path)


def test_many_files_in_any_order_and_by_workers(tmp_path):
    games, paths = list(rows()), [tmp_path / name for name in ("a.csv", "b.pgn", "c.csv")]
    for path, part in zip(paths, (games[500:], games[10:500], games[:10]), strict=True):
        path.write_text((pgn if path.suffix == ".pgn" else csv)(part))
    with ThreadPoolExecutor(2) as executor:
        assert assert_streams(paths) == assert_streams(paths, executor=executor)


def test_the_past_outlives_the_file(tmp_path):
    games = list(rows())
    random.Random(0).shuffle(games)
    (path := tmp_path / "games.csv").write_text(csv(games))
    whole, streamed = elokit.rate(path), assert_streams(path)
    path.unlink()
    assert streamed.predict("Player 1", "Player 2").equals(whole.predict("Player 1", "Player 2"))
    assert streamed.history().equals(whole.history())
    assert str(streamed.explain("Player 3", game=None)) == str(whole.explain("Player 3"))
    assert pickle.loads(pickle.dumps(streamed)) == whole


def test_without_kept_games_a_changed_file_is_refused(tmp_path, monkeypatch):
    (path := tmp_path / "games.csv").write_text(csv(rows()))
    monkeypatch.setattr(streaming, "LARGE_BYTES", 100)
    ratings = streaming.rated(path, "elo", keep=False)
    os.utime(path, (0, 0))
    with pytest.raises(DataError, match="has changed"):
        ratings.history()


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text + "2025-03-01,Player 1,Player 2,3-1\n",
        lambda text: text + "2025-03-01,Player 1/Player 3,Player 2/Player 4,1\n",
        lambda text: text.replace("\n2025-01-09,", "\n,").replace("\n,", "\n2025-01-09,", 1),
    ],
)
def test_late_rows_that_bear_on_others(tmp_path, change):
    (path := tmp_path / "games.csv").write_text(change(csv(rows())))
    for rules in ("elo", "lichess"):
        assert outcome(path, 100, rules)[0] == outcome(path, 2**40, rules)[0]


@pytest.mark.parametrize("pack", [gzip.compress, as_pzstd, lambda text: zstandard.compress(text, -99)])
def test_a_packed_file_that_is_cut_short(tmp_path, pack):
    content = pack(csv(rows()).encode())
    for missing in (1, 200):
        (path := tmp_path / "games.csv.z").write_bytes(content[:-missing])
        assert "cut short" in assert_streams(path)
