"""Pairing: each TRF record that bears on it, and agreement with the events that gacrux generates."""

import re
import sys
from unittest import mock

import pytest

import elokit
from elokit.model.errors import DataError, ElokitWarning
from tests.chess.builders import player_line, trf
from tests.support import run

pytest.importorskip("gacrux")

NAMES = ("Ash", "Birch", "Cedar", "Dale", "Elm", "Fir", "Gorse", "Holly")
ROUND_ONE = (["4 w 1"], ["5 b ="], ["6 w ="], ["1 b 0"], ["2 w ="], ["3 b ="], ["0000 - U"])
PLAIN = "Ash-Elm Fir-Birch Cedar-Gorse Holly-Dale"
ACCELERATED = "Ash-Cedar Dale-Birch Elm-Gorse Holly-Fir"


def event(folder, *records, cells=((),) * 8, numbers=range(1, 9)):
    players = zip(numbers, NAMES, cells, strict=False)
    lines = [player_line(number, name, 2100 - 20 * number, own) for number, name, own in players]
    return trf(folder, "012 Open", "XXR 5", *lines, *records)


def boards(path, **options):
    rows = elokit.chess_pair(path, **options).select("white", "black").rows()
    return " ".join(f"{white}-{black or 'bye'}" for white, black in rows)


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([], PLAIN),
        (["192 FIDE_DUTCH", "182 Some program", "### a comment"], PLAIN),
        ([f"XXA    {number}  1.0  1.0" for number in range(1, 5)], ACCELERATED),
        ([f"xxa {number} 1 1" for number in range(1, 5)], ACCELERATED),
        ([f"XXA    {number}       1.0" for number in range(1, 5)], PLAIN),
        (["250       1.0   1   2    1    4"], ACCELERATED),
        (["192 FIDE_DUTCH_BAKU"], ACCELERATED),
        (["XXC black1"], "Elm-Ash Birch-Fir Gorse-Cedar Dale-Holly"),
        (["152 B"], "Elm-Ash Birch-Fir Gorse-Cedar Dale-Holly"),
        (["XXP 1 5"], "Ash-Fir Elm-Birch Cedar-Gorse Holly-Dale"),
        (["260   1   1    1    5"], "Ash-Fir Elm-Birch Cedar-Gorse Holly-Dale"),
        (["260   2   5    1    5"], PLAIN),
        (["XXZ 2 8"], "Ash-Elm Fir-Cedar Dale-Gorse"),
        (["240 H   1    2    8"], "Ash-Elm Fir-Cedar Dale-Gorse"),
        (["240 H   2    2    8"], PLAIN),
        (["299           1.0    0    7    8"], "Gorse-Holly Ash-Dale Elm-Birch Cedar-Fir"),
    ],
)
def test_records_shape_the_first_round(records, expected, tmp_path):
    assert boards(event(tmp_path, *records)) == expected


def test_the_order_of_the_lines_seeds_only_when_the_file_says_so(tmp_path):
    numbers = range(80, 0, -10)
    assert boards(event(tmp_path, "XXC rank", numbers=numbers)) == PLAIN
    assert boards(event(tmp_path, numbers=numbers)) == "Holly-Dale Cedar-Gorse Fir-Birch Ash-Elm"


def test_a_bye_that_is_already_given_is_kept(tmp_path):
    cells = [["0000 - U"] if name == "Cedar" else [] for name in NAMES]
    assert boards(event(tmp_path, cells=cells[:7])) == "Ash-Elm Fir-Birch Dale-Gorse Cedar-bye"
    with pytest.raises(DataError, match="leaves an odd number"):
        boards(event(tmp_path, cells=cells))


@pytest.mark.parametrize(
    ("record", "win", "bye"),
    [
        ("", 1, 1),
        ("BBU  0.5", 1, 0.5),
        ("XXS PAB=.5", 1, 0.5),
        ("162  P 0.5", 1, 0.5),
        ("162  W 3.0    D 1.0", 3, 3),
        ("BBW  3.0", 3, 3),
        ("XXS WW=3 BW=3 WD=1 BD=1", 3, 1),
    ],
)
def test_scoring_records_give_the_points_that_are_paired_on(record, win, bye, tmp_path):
    rows = elokit.chess_pair(event(tmp_path, record, cells=ROUND_ONE)).rows(named=True)
    points = {row[side]: row[f"{side}_points"] for row in rows for side in ("white", "black")}
    assert (points["Ash"], points["Gorse"]) == (win, bye)
    assert ("Gorse" in rows[0].values()) == (win == bye)
    assert win == bye or {rows[0]["white"], rows[0]["black"]} == {"Ash", "Birch"}


def test_a_forfeit_needs_no_colours(tmp_path):
    cells = (["3 - +"], ["4 b 1"], ["1 - -"], ["2 w 0"])
    assert boards(event(tmp_path, cells=cells)) == "Birch-Ash Cedar-Dale"


@pytest.mark.parametrize(
    "record",
    [
        "192 FIDE_DUBOV",
        "192 FIDE_BURSTEIN_BAKU",
        "192 FIDE_DUTCH_2017",
        "092 Swiss (Dubov)",
        "092 Accelerated Swiss",
        "XXQ 1",
        "XXS WW=3",
        "XXS W=three",
        "XXC green1",
        "XXP 1 99",
        "XXA    1  one",
        "240 Q   1    2",
        "250       1.0",
        "299 +         2.0    1    3",
        "330 +-   1   2   3",
    ],
)
def test_a_record_that_cannot_be_followed_is_refused_by_name(record, tmp_path):
    path = event(tmp_path, record, cells=ROUND_ONE)
    with pytest.raises(DataError, match=f"record {record[:3]}"):
        elokit.chess_pair(path)
    assert len(elokit.read(path)) == 3


def test_a_past_round_is_checked_board_by_board(tmp_path):
    assert "Round 1 is as" in run("chess", "pair", event(tmp_path, cells=ROUND_ONE), "--check", 1).out
    swapped = (["5 w 1"], ["4 b ="], ["6 b ="], ["2 w ="], ["1 b 0"], ["3 w ="], ["0000 - U"])
    table = elokit.chess_pair(event(tmp_path, cells=swapped), check=1)
    assert table["agrees"].to_list() == [False, False, False, True]
    assert table["in_the_file"].to_list()[::2] == ["Ash met Elm; Dale met Birch", "colours reversed"]
    assert run("chess", "pair", event(tmp_path, cells=swapped), "--check", 2).code == 2
    with pytest.warns(ElokitWarning, match="rules of February 2026"):
        elokit.chess_pair(event(tmp_path, "042 2020/03/01", cells=ROUND_ONE), check=1)


def generated(folder, seed, players, rounds, *, accelerated):
    """A Swiss that gacrux paired and played out, with absences, half-point byes and forfeits."""
    from gacrux.tournamentgenerator import tournamentgenerator

    path = folder / "generated.trf"
    options = f"-g {seed} 1 -p {players} -n {rounds} -S 0.04 0.08 0.08 {'-a' * accelerated}".split()
    generator = tournamentgenerator()
    with mock.patch.object(sys, "argv", ["generate", *options, "-o", str(path)]):
        generator.read_command_line()
    generator.process_tournaments()
    return path.read_text().splitlines()


def before_round(lines, round_):
    """The file as it stood before a round, and the pairs that the round then had."""
    start, kept, pairs = 81 + 10 * round_, [], set()
    for line in lines:
        if line.startswith("001"):
            name, cell = " ".join(line[14:47].split()), line[start : start + 8]
            if cell[5] == "w" or cell[7] == "U":
                pairs.add((name, int(cell[:4])))
            is_away = not int(cell[:4]) and cell[7] != "U"
            line = f"{line[:80]}{'':4}{line[84 : start + 8 * is_away]}"
        kept.append(line)
    names = {int(line[4:8]): " ".join(line[14:47].split()) for line in lines if line.startswith("001")}
    return kept, {(white, names.get(black)) for white, black in pairs}


def assert_every_round_agrees(folder, lines, rounds):
    for round_ in range(1, rounds + 1):
        earlier, pairs = before_round(lines, round_)
        assert set(elokit.chess_pair(trf(folder, *earlier)).select("white", "black").rows()) == pairs, round_
        assert elokit.chess_pair(trf(folder, *lines), check=round_)["agrees"].all(), round_


@pytest.mark.parametrize("seed", range(6))
def test_our_next_round_is_gacruxs_own(seed, tmp_path):
    lines = generated(tmp_path, seed, 15 + seed, 6, accelerated=seed % 3 > 0)
    assert {"U", "H", "+"} <= {line[at] for line in lines if line[:3] == "001" for at in range(98, len(line), 10)}
    if seed % 3 == 2:  # The acceleration by its name alone.
        lines = ["192 FIDE_DUTCH_BAKU", *(line for line in lines if not re.match("250|192", line))]
    assert_every_round_agrees(tmp_path, lines, 6)
