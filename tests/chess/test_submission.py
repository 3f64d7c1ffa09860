"""Writing a TRF."""

import pytest

import elokit
from elokit.model.errors import DataError, UsageError
from tests.chess.builders import duel, player_line, trf
from tests.support import ROOT, run, shared

trf2json = pytest.importorskip("gacrux.trf2json").trf2json

REAL = """bbp_dutch_2025_C5.trf gros_2010_javafo.trf icu_armstrong_2011.trf icu_armstrong_2012_with_bom.trf
icu_bunratty_challengers_2011.trf icu_bunratty_major_2011.trf icu_bunratty_masters_2011.trf icu_latin-1.trf
icu_utf-8.trf trf25_team_sample.trf us_championship_2025.trf uschess_crosstable_64.txt uzchess_cup_2025.pgn
womens_world_rapid_2024.pgn"""


def assert_round_trip(source, path, **options):
    """Read back to the same report, accepted by gacrux, and unchanged by a second writing."""
    needed = elokit.chess_trf(source, path, **options)
    assert elokit.chess_report(path).to_dicts() == elokit.chess_report(source, **options).to_dicts()
    reader = trf2json()
    reader.parse_file(path.read_text(encoding="latin-1"), 0)
    assert reader.get_status() == 0, reader.chessjson["status"]
    return needed


@pytest.mark.parametrize("name", REAL.split())
def test_a_real_event_comes_back_the_same(name, tmp_path):
    source = shared(f"data/chess/{name}")
    assert_round_trip(source, tmp_path / f"{source.stem}.trf")


def test_an_accounts_games_over_months_are_no_event_until_some_are_chosen(tmp_path):
    source = shared("data/chess/lichess_first14.pgn")
    with pytest.raises(UsageError, match="months apart"):
        elokit.chess_trf(source, tmp_path / "e.trf")
    needed = elokit.chess_trf(source, tmp_path / "e.trf", where="date=2023-09-18")
    assert any("one rating for each player" in line for line in needed)


def test_plain_results_become_a_report_with_a_list_of_what_is_missing(tmp_path):
    rows = "1,Zoë,Bob,1-0|1,Łucja,BYE,1-0|2,Łucja,Zoë,½-0|2,Bob,BYE,½-½|3,Bob,Łucja,+/-"
    games = tmp_path / "games.csv"
    text = "event,date,round,white,black,result\n" + "".join(f"Open,2026-03-0{r[0]},{r}\n" for r in rows.split("|"))
    games.write_text(text, encoding="utf-8")
    start = [elokit.Start("Zoë", 2000, fide_id="123", federation="NED", sex="F", birth_year=1990)]
    start.append(elokit.Start("Bob", 1900))
    needed = assert_round_trip(games, tmp_path / "open.trf", start=start)
    lines = (tmp_path / "open.trf").read_bytes().split(b"\r\n")
    assert lines[:3] == [b"012 Open", b"042 2026/03/01", b"052 2026/03/03"]
    assert [line[47:] for line in lines if line[:3] == b"001"] == [
        b" 2000 NED         123 1990        1.0    3     2 w 1     3 b L",
        b" 1900                             1.5    1     1 b 0  0000 - H     3 w +",
        b"                                  1.5    1  0000 - U     1 w D     2 b -",
    ]
    assert "the city (record 022)" in needed and "the FIDE id of 2 players: 'Bob' and 'Łucja'" in needed
    assert not any("first day" in line for line in needed)


def test_writing_twice_changes_nothing_and_keeps_every_record(tmp_path):
    lines = [player_line(1, "Ann", 2000, ["2 w 1"], points="3.0"), player_line(2, "Bob", 1900, ["1 b 0"], points="0.5")]
    source = trf(tmp_path, "012 Open", "102 IA Ida Vale (1234567)", "XXS W=3 D=1", "XXA    1  1.0", "XXP 1 2", *lines)
    needed = assert_round_trip(source, tmp_path / "once.trf")
    elokit.chess_trf(tmp_path / "once.trf", tmp_path / "twice.trf")
    once = (tmp_path / "once.trf").read_text().splitlines()
    assert sorted(once) == sorted((tmp_path / "twice.trf").read_text().splitlines())
    assert {"102", "162", "250", "260", "299", "XXA", "XXP", "XXS"} <= {line[:3] for line in once}
    assert not any("arbiter" in line for line in needed)


def test_tiebreaks_give_the_ranks_and_are_named_in_the_file(tmp_path):
    source, path = ROOT / "examples" / "open.trf", tmp_path / "event.TRF"
    outcome = run("chess", "report", source, "--tiebreaks", "SB,BPG", "-o", path)
    assert outcome.code == 0 and "FIDE would still need" in outcome.err
    wanted = elokit.chess_report(source, tiebreaks="SB,BPG")
    assert elokit.chess_report(path)["player"].equals(wanted["player"])
    assert elokit.chess_report(path, tiebreaks="auto").equals(wanted)


def test_rules_that_start_afresh_do_not_write_their_own_ratings(tmp_path):
    elokit.chess_trf([duel("Ann", "Bob", 1, ratings=(2100, None))], tmp_path / "e.trf", "elo")
    assert elokit.chess_report(tmp_path / "e.trf")["rating"].to_list() == [2100, None]


def test_what_a_trf_cannot_hold_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(UsageError, match="one event"):
        elokit.chess_trf([duel("A", "B", 1, event="One"), duel("A", "B", 0, event="Two")], tmp_path / "e.trf")
    with pytest.raises(DataError, match="up to 99 rounds"):
        elokit.chess_trf([duel("A", "B", 1)] * 100, tmp_path / "e.trf")
    assert not list(tmp_path.iterdir())
    assert "chess report" in run("rate", ROOT / "examples" / "open.trf", "-o", tmp_path / "e.trf").err
