"""Readings that leave something unaccounted for are mended, or they stop and offer a command that works."""

import csv
import pickle
import re
import shlex
from pathlib import Path

import pytest

import elokit
from elokit.model.errors import DataError
from elokit.model.reading import ReadingError
from tests.formats.reading import brief, file, games_in, refusal, worded
from tests.formats.test_containers import workbook
from tests.support import run

FAULTS = Path(__file__).parent / "faults"


def sample(name):
    return next(path for path in FAULTS.glob(f"{name}.*") if "expected" not in path.name)


def table(text, **options):
    return games_in(text.replace("|", "\n"), **options)


def notes(games):
    return worded(" ".join(games.notes))


@pytest.mark.parametrize("expected", sorted(FAULTS.glob("*.expected.csv")), ids=lambda path: path.name)
def test_a_file_reads_as_expected(expected):
    rows = run("read", sample(expected.name.split(".")[0]), "--format", "csv").rows
    assert rows == list(csv.DictReader(expected.read_text("utf-8").splitlines()))


@pytest.mark.parametrize(
    ("name", "games", "said"),
    [
        ("comma_pairs", 4, "--team-separator ,"),
        ("entrant_twice", 3, "better place of a player who is in a game twice (line 7)"),
        ("log_two_spellings", 6, "'Ashby' for 'Ashby Rovers'"),
        ("retired_while_ahead", 12, "retired while level or ahead (line 3)"),
        ("wins_in_a_match", 4, "each row is one match"),
    ],
)
def test_what_is_probably_right_is_noted(name, games, said):
    found = elokit.read(sample(name))
    assert len(found) == games
    assert said in notes(found)


@pytest.mark.parametrize(
    ("name", "player", "rating"),
    [("round_order", "Di", 1546.53), ("match_tiebreak", "Ann", 1531.26), ("level_sets", "Ann", 1531.26)],
)
def test_the_ratings_that_follow(name, player, rating):
    rows = run("rate", sample(name), "--format", "csv").rows
    assert {row["player"]: float(row["rating"]) for row in rows}[player] == pytest.approx(rating, abs=0.005)


def test_a_fit_counts_each_win_of_a_match():
    def fitted(*options):
        return run("rate", sample("wins_in_a_match"), "--rules", "bradley-terry", "--format", "csv", *options).rows

    assert fitted() == fitted("--column", "wins_a=4", "--column", "wins_b=5")


@pytest.mark.parametrize(
    ("name", "said", "first_game"),
    [
        ("both_ways_with_flag", "every pair is listed both ways", (6, "Odile > Pim")),
        ("colon_thousandths", "game 'Track', score 'Lap Time'", (2, "Pim 99.875 > Odile 101.25 > Quill 104.01")),
        ("own_log", "one player's own log", (5, "Me > Pim")),
    ],
)
def test_a_stop_offers_a_reading_that_works(name, said, first_game):
    with pytest.raises(ReadingError, match=said) as stop:
        elokit.read(sample(name))
    candidate = stop.value.candidates[0]
    games = elokit.read(sample(name), **candidate.options)
    assert (len(games), brief([games[0]])) == first_game
    assert (candidate.games, candidate.players) == (len(games), len(games.names))
    offered = re.search(r"^ +elokit (history .*)$", run("history", sample(name), "--format", "csv").err, re.MULTILINE)
    assert len({row["game"] for row in run(*shlex.split(offered[1])).rows}) == len(games)


def test_a_stop_carries_what_a_page_needs_to_offer_a_menu():
    with pytest.raises(ReadingError) as stop:
        table("nyertes,vesztes,hely|Ann,Bob,x|Bob,Cy,x|Cy,Ann,x")
    error = pickle.loads(pickle.dumps(stop.value))
    assert (error.header, error.rows[0]) == (("nyertes", "vesztes", "hely"), ("Ann", "Bob", "x"))
    assert error.candidates[0].roles == ("winner", "loser", "")


def test_remedies_are_followed_one_after_another():
    with pytest.raises(ReadingError) as stop:
        table("date,name,place|01/02/26,A,1|01/02/26,B,DNF|01/02/26,C,2")
    assert stop.value.candidates[0].options == {"dates": "dmy", "dnf": "last"}


def test_a_bad_row_mentions_skip_bad():
    assert "--skip-bad" in refusal("winner,loser\nAnn,Bob\nAnn,Ann\nBob,Cy")


@pytest.mark.filterwarnings("ignore")
def test_skipping_does_not_make_players_of_anything():
    with pytest.raises(DataError, match="too many to skip"):
        table("a,b,result|" + "A,B,7|" * 9 + "A,B,1", skip_bad=True)
    with pytest.raises(DataError, match="own log"):
        elokit.read(sample("own_log"), skip_bad=True)


PAIRS = [("Ann", "Bob"), ("Cy", "Di"), ("Ann", "Cy"), ("Bob", "Di"), ("Di", "Ann"), ("Cy", "Bob")]


def rows(*forms):
    return "|".join(form.format(a=a, b=b, n=n + 1) for form in forms for n, (a, b) in enumerate(PAIRS))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("u,v,r|" + rows("{a},{b},W", "{b},{a},L"), {"column": {"a": "u", "b": "v", "result": "r"}}),
        ("team1,team2,score1,score2|" + rows("{a},{b},{n},0", "{b},{a},0,{n}"), {}),
        ("date,home,away,score|" + rows(*["2026-01-0{n},{a},{b},{n}-0"] * 2), {}),
        ("match id,a,b,winner|" + rows("{n},{a},{b},{a}|{n},{b},{a},{a}"), {}),
    ],
)
def test_a_game_told_twice_counts_once_unless_told_otherwise(text, options):
    assert len(table(text, **options)) == 6
    assert len(table(text, column=options.get("column", {}) | {"game": "none"})) == 12


def test_return_games_and_swapped_votes_are_no_second_tellings():
    assert len(table("white,black,result|" + rows("{a},{b},1-0", "{b},{a},0-1"))) == 12
    assert len(table("model_a,model_b,winner|" + rows("{a},{b},model_a", "{b},{a},model_b"))) == 12


def test_an_ignored_column_on_the_level_games_stops():
    text = "home,away,score,lof|A,B,2-0,|C,D,1-1,3-4|A,D,0-1,"
    assert "line 3: 'lof' is filled in only where a game is level" in refusal(text.replace("|", "\n"))
    assert brief([table(text, column={"shootout": "lof"})[1]]) == "C 1 = D 1*"
    assert brief([table(text, column={"extra_time": "lof"})[1]]) == "D 4 > C 3"
    assert brief([table(text, column={"shootout": "none"})[1]]) == "C 1 = D 1"


@pytest.mark.parametrize("stray", ["#DIV/0!", "n/a"])
def test_a_stray_cell_is_no_season(stray):
    assert "line 3" in refusal(f"season,winner,loser\n2025,A,B\n{stray},A,B\n2025,B,A")


def test_a_game_has_one_number_in_read_and_in_history():
    text = b"white,black,result\nA,B,\nA,C,+/-\nB,C,1-0\nA,B,0-1\n"
    read, history = (run(command, "-", "--format", "csv", stdin=text).rows for command in ("read", "history"))
    assert {row["game"] for row in read} == {row["game"] for row in history} == {"2", "3"}


def test_two_events_of_one_date_stay_in_file_order():
    games = table("date,round,winner,loser|2026-01-01,1,A,B|2026-01-01,2,A,C|2026-01-01,1,C,A")
    assert brief(games) == "A > B; A > C; C > A"


def test_rows_without_a_result_are_fixtures_unless_called_off():
    games = table("a,b,score|A/B,C/D,1-0|A/C,B/D,|A/D,B/C,cancelled|A/C,B/D,1-0", alias={"D": "Di"})
    assert [fixture.teams for fixture in games.fixtures] == [[("A", "C"), ("B", "Di")]]


def test_exact_names_are_not_folded_split_or_suggested():
    text = "a,b,winner|aB3x,Ab3X,Ab3X|q/r,q/s,q/s|r/s,Amara,Amara|Amara.,q/r,q/r"
    games = table(text, exact_names=True, alias={"aB3x": "first"})
    assert brief(games) == "Ab3X > first; q/s > q/r; Amara > r/s; q/r > Amara."
    assert games.naming.exact
    assert not games.notes


def test_ids_that_differ_only_in_case_are_noted_and_names_are_not():
    assert "--exact-names" in notes(table("winner,loser|aB3x,k9Lm|Ab3X,k9Lm"))
    assert not table("winner,loser|Ann,McKay|ANN,mckay|ann,Bob").notes


def test_several_columns_name_a_game():
    text = "y,n,who,pts|1,1,A,3|1,1,B,4|1,2,A,5|1,2,B,1|2,1,A,0|2,1,B,9"
    assert (
        brief(elokit.read(file(text.replace("|", "\n")), column={"game": "y,n"})) == "B 4 > A 3; A 5 > B 1; B 9 > A 0"
    )


def test_a_reading_is_offered_for_several_files_only_if_it_suits_them_all():
    def offered(*texts):
        with pytest.raises(ReadingError) as stop:
            elokit.read([file(text) for text in texts])
        return [candidate.options for candidate in stop.value.candidates]

    strange = "nyertes,vesztes\nAnn,Bob\nBob,Cy"
    assert offered(strange, strange) == [{"column": {"winner": "nyertes", "loser": "vesztes"}}]
    assert offered(strange, "winner,loser\nAnn,Bob") == []


def test_sheets_of_one_kind_are_offered_together():
    rows = [["winner", "loser"], ["Ann", "Bob"]]
    with pytest.raises(ReadingError) as stop:
        games_in(workbook(Jan=rows, Feb=rows))
    assert [(one.options, one.games) for one in stop.value.candidates] == [({"sheet": ["Jan", "Feb"]}, 2)]


def test_records_of_another_form_are_not_left_unread():
    with pytest.raises(ReadingError, match="line 3: this row has 'first' and 'other' in place of the sides") as stop:
        table("winner,loser,first,other|A,B,,|,,C,D|B,A,,")
    assert [(one.options, one.games) for one in stop.value.candidates] == [({"where": ["winner!="]}, 2)]


def test_names_that_never_recur_are_noted():
    assert "nobody plays twice" in notes(table("a,b,score|" + "|".join(f"Ann #{n},Bob #{n},1" for n in range(50))))
