import csv
import io
import random
from datetime import date

import numpy as np
import pytest

import elokit
from elokit.formats.chess.trf_dates import event_dates
from elokit.model.errors import DataError, ElokitError, ElokitWarning
from tests.chess.builders import player_line, trf
from tests.support import ROOT, run, shared

# Players, games played, both rated, forfeits, and totals that disagree with the results.
COUNTS = {
    "bbp_dutch_2025_C5": (6, 6, 6, 0, 0),
    "gros_2010_javafo": (52, 89, 59, 4, 0),
    "icu_armstrong_2011": (160, 522, 516, 0, 0),
    "icu_armstrong_2012_with_bom": (2, 1, 1, 0, 0),
    "icu_bunratty_challengers_2011": (63, 183, 0, 0, 8),
    "icu_bunratty_major_2011": (56, 158, 0, 0, 11),
    "icu_bunratty_masters_2011": (34, 97, 97, 0, 5),
    "icu_latin-1": (3, 3, 0, 0, 0),
    "icu_utf-8": (3, 3, 0, 0, 0),
    "trf25_team_sample": (249, 1030, 1030, 0, 0),
    "us_championship_2025": (12, 66, 66, 0, 0),
}


def two_players(folder, ann="2 w 1", bob="1 b 0", **options):
    lines = player_line(1, "Änn", 1900, [ann]), player_line(2, "Bob", 1800, [bob])
    return trf(folder, "012 Open", "042 2026/03/01", *lines, **options)


@pytest.mark.parametrize("name", COUNTS)
def test_real_files_give_their_counts(name):
    games = elokit.read(shared(f"data/chess/{name}.trf"))
    played = [game for game in games if not game.forfeit]
    both_rated = sum(all(side.listed for side in game.sides) for game in played)
    off = sum(games.sheet.points(row) != games.sheet.counted_points(row) for row in games.sheet.rows)
    assert (len(games.entrants), len(played), both_rated, len(games) - len(played), off) == COUNTS[name]
    assert elokit.chess_report(games)["games"].sum() == 2 * len(played)


@pytest.mark.parametrize("name", ["tournament.trf", "club_games.pgn", "crosstable_swiss.txt"])
def test_the_layouts(name):
    def plain(rows):
        return [[row[key] for key in ("game", "date", "side", "player")] + [float(row["score"])] for row in rows]

    path = shared(f"layouts/{name}")
    wanted = csv.DictReader(io.StringIO(path.with_suffix(".expected.csv").read_text()))
    assert plain(run("read", path, "--format", "csv").rows) == plain(wanted)


@pytest.mark.parametrize("bob", ["1 b 1", "1 b =", "1 w 0", "1 b -", "1 b  ", "0000 - Z", ""])
def test_two_lines_that_disagree_are_both_named(bob, tmp_path):
    with pytest.raises(DataError, match="line 3 and line 4 disagree about round 1"):
        elokit.read(two_players(tmp_path, bob=bob))


@pytest.mark.parametrize("ann", ["9 w 1", "1 w 1", "2 x 1", "2 w 7", "2 w 1 "])
def test_a_bad_cell_is_refused_with_its_line(ann, tmp_path):
    with pytest.raises(DataError, match="line 3"):
        elokit.read(two_players(tmp_path, ann))


@pytest.mark.parametrize("cells", [("2 w +", "1 b -"), ("2 - +", "1 - -"), ("2 w w", "1 b l"), ("2 w -", "1 b -")])
def test_unplayed_games_are_forfeits(cells, tmp_path):
    assert elokit.read(two_players(tmp_path, *cells))[0].forfeit


def test_an_unfinished_game_is_no_loss(tmp_path):
    lines = (
        player_line(1, "Ann", cells=["2 w 1", "2 b  ", "2 w Z"]),
        player_line(2, "Bob", cells=["1 b 0", "1 w  ", "1 b Z"]),
    )
    games = elokit.read(trf(tmp_path, *lines))
    assert len(games) == 1
    assert "2 games without a result" in games.notes[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("end", ["\r", "\r\n", "\t\n\n"])
def test_encodings_and_line_ends(encoding, end, tmp_path):
    (game,) = elokit.read(two_players(tmp_path, encoding=encoding, end=end, name="report.txt"))
    assert [(side.players, side.listed, side.home) for side in game.sides] == [
        (("Änn",), (1900,), True),
        (("Bob",), (1800,), False),
    ]


def test_a_name_padded_by_bytes(tmp_path):
    path = two_players(tmp_path)
    path.write_bytes(path.read_bytes().replace("Änn ".encode(), "Änn".encode()))
    assert elokit.read(path)[0].sides[0].listed == (1900,)
    path.write_bytes(path.read_bytes().replace(b"1900", b"    "))
    assert len(elokit.read(path)) == 1


def test_a_shifted_line_and_vegas_export_are_refused(tmp_path):
    with pytest.raises(DataError, match="out of their columns"):
        elokit.read(trf(tmp_path, player_line(1, "Ann" + " " * 31, 1900)))
    with pytest.raises(DataError, match="Vega"):
        elokit.read(trf(tmp_path, "012 Open", "001 |   1|m|  |Ann |1900|"))


def test_old_titles_namesakes_and_national_records(tmp_path):
    first = player_line(1, "Lee, J", 2400, ["2 w ="], sex="m", title="m", born="1969.12.06", fide_id="77")
    second = player_line(2, "Lee, J", "0000", ["1 b ="], sex="F", title="wg", fide_id="0")
    games = elokit.read(trf(tmp_path, "0123456789", first, second, "IND" + first[3:]))
    facts = [(e.player, e.title, e.sex, e.birth_year, e.fide_id) for e in games.entrants]
    assert facts == [("Lee, J", "IM", "m", 1969, "77"), ("Lee, J (no. 2)", "WGM", "w", None, None)]


def test_files_meet_by_fide_id(tmp_path):
    def event(name, file):
        return trf(
            tmp_path,
            player_line(1, name, cells=["2 w 1"], fide_id="77"),
            player_line(2, "Bob", cells=["1 b 0"]),
            name=file,
        )

    assert elokit.rate([event("Varn, Ilka", "a.trf"), event("VARN I.", "b.trf")])["Varn, Ilka"].games == 2


@pytest.mark.parametrize(
    ("start", "end", "rounds", "wanted"),
    [
        ("2011/07/02", "", [], "2011-07-02"),
        ("28. 07. 2005", "", [], "2005-07-28"),
        ("Jun 26, 2020", "", [], "2020-06-26"),
        ("08/04/2018", "15/04/2018", [], "2018-04-08"),
        ("04/08/2018", "04/15/2018", [], "2018-04-08"),
        ("08/04/2018", "", ["18/04/08"], "2018-04-08"),
        ("10.09.13", "11.03.13", ["10.09.13", "10.09.25", "11.01.22"], "2010-09-13"),
        ("11.09.26", "12.04.01", [], "2011-09-26"),
    ],
)
def test_dates_settle_one_another(start, end, rounds, wanted):
    dates = event_dates(start, end, rounds, None)
    assert (str(dates.start), dates.doubt) == (wanted, None)


def test_round_dates_may_put_the_day_first():
    dates = event_dates("25.02.2011", "27.02.2011", ["11.25.02", "11.26.02"], None)
    assert dates.rounds == [date(2011, 2, 25), date(2011, 2, 26)]


def test_a_doubtful_date_is_reported_and_can_be_settled(tmp_path):
    path = trf(
        tmp_path, "042 08/04/2018", player_line(1, "Ann", cells=["2 w 1"]), player_line(2, "Bob", cells=["1 b 0"])
    )
    with pytest.warns(ElokitWarning, match="dates="):
        elokit.read(path)
    assert elokit.read(path, dates="mdy")[0].date == date(2018, 8, 4)


def mangled(original, dice):
    data = bytearray(original)
    for _ in range(dice.choice([1, 1, 2, 5])):
        at = dice.choice([dice.randrange(len(data) + 1), dice.randrange(min(len(data), 400) + 1)])
        junk = dice.choice(
            [b"", dice.randbytes(1), *(bytes([c]) for c in b'019 -=+\n\r\0[]{}";%|/.'), "²٣".encode(), b"9" * 40]
        )
        data[at : at + dice.choice([0, 1, 1, 1, 4, 90])] = junk
    return bytes(data)


PGN = b"""[Event "Club"]\n[Date "2026.03.01"]\n[Round "1.1"]\n[White "Ann"]\n[Black "Bob"]\n[Result "1-0"]
[WhiteElo "1900"]\n[BlackElo "1800"]\n[WhiteFideId "7"]
[WhiteTitle "FM"]\n[TimeControl "5400+30"]\n\n1. e4 {[%clk 1:30:00]} e5 1-0\n
[White "Cy"]\n[Black "Ann"]\n[Result "0-1"]\n[UTCDate "2026.03.02"]\n[UTCTime "10:00:00"]
[EventDate "2026.03.01"]\n[Round "2"]\n"""
CROSSTABLE = b"""    1 | ANN   |1.5  |W   2|D   2|\n   XX | 901 / R: 1610   ->1622 |     |W    |B    |
    2 | BOB   |0.5  |L   1|D   1|\n   XX | 902 / R:  955P11-> 960P13|     |B    |W    |\n"""


@pytest.mark.parametrize("kind", ["trf", "pgn", "txt"])
def test_mangled_files_give_only_our_own_errors(kind, tmp_path):
    original = {"trf": (ROOT / "examples" / "open.trf").read_bytes(), "pgn": PGN, "txt": CROSSTABLE}[kind]
    dice, path, outcomes = random.Random(4), tmp_path / f"event.{kind}", set()
    for _ in range(150):
        path.write_bytes(mangled(original, dice))
        try:
            with np.errstate(all="raise"):
                games = elokit.read(path)
            elokit.chess_report(games, dice.choice(["fide", "us-chess"]))
            outcomes.add("read")
        except ElokitError:
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}
