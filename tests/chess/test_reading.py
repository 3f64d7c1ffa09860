"""Plain results files, byes, events and reading options, through the chess commands."""

from pathlib import Path

import pytest
from pytest import approx

import elokit
from tests.chess.builders import duel, gauntlet, player_line, series, trf
from tests.support import run

ENTRIES = "player,rating|A,2000|B,1900|C,1800|D,1700|E,1600|F,1500|G,"
ROUND_ONE = "round,white,black,result|1,A,D,1-0|1,E,B,0-1|1,C,F,1/2-1/2"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name, text):
    Path(name).write_text(text.replace("|", "\n") + "\n", encoding="utf-8")
    return name


def report(*arguments):
    return {row["player"]: row for row in run("chess", "report", *arguments, "--format", "csv").rows}


def pgn(*games):
    return "".join(
        "".join(f'[{tag} "{value}"]|' for tag, value in game.items()) + f"|{game['Result']}||" for game in games
    )


def test_an_event_shows_no_change_that_belongs_to_another():
    games = written("g.csv", "date,event,white,black,result|2026-03-02,E,A,B,1-0|2026-03-20,F,A,U,1-0")
    start = written("s.csv", "player,rating,k|A,2000,20|B,2000,20")
    for event, change in (("E", 10), ("F", 0)):
        row = report(games, "--start", start, "--event", event)["A"]
        assert (float(row["change"]), float(row["new_rating"])) == (change, 2010)


def test_under_elo_an_event_between_two_rounds_is_left_out_of_the_change():
    games = [
        duel("A", opponent, 1, f"2026-03-0{day}", event=event)
        for day, (opponent, event) in enumerate([("B", "Long"), ("C", "Short"), ("D", "Long")], start=1)
    ]
    gains = elokit.rate(games).history().filter(player="A")["change"]
    assert elokit.chess_report(games, "elo", event="Long")["change"][0] == approx(gains[0] + gains[2])


def test_ratings_printed_for_blitz_stay_off_the_standard_list():
    game = {"White": "A", "Black": "B", "Result": "1-0"}
    blitz = {"Event": "Fast", "Date": "2026.03.01", "WhiteElo": 2200, "BlackElo": 1700, "TimeControl": "180+2"}
    slow = {"Event": "Slow", "Date": "2026.03.02", "WhiteElo": 2000, "BlackElo": 2000, "TimeControl": "5400+30"}
    file = written("mixed.pgn", pgn(game | blitz, game | slow))
    for options, change, new in (("Slow", 10, 2010), ("Fast", 1.6, 2202), ("Fast --rules fide", 0, 2010)):
        row = report(file, "--event", *options.split())["A"]
        assert (float(row["change"]), float(row["new_rating"])) == (change, new)


def easter(header, name):
    days = ("03-30", "03-31", "04-01", "04-02")
    return written(
        "g.csv", f"date,{header},white,black,result" + "".join(f"|2026-{d},{name},Kid,P{d},1-0" for d in days)
    )


@pytest.mark.parametrize(("header", "name"), [("event", "Easter"), ("tournament", "Easter"), ("note", "x")])
def test_one_event_is_rated_at_once_however_it_is_named(header, name):
    start = written("s.csv", "player,rating,k|Kid,1800,40|P03-30,2000,|P03-31,2000,|P04-01,2000,|P04-02,2000,")
    expected = report(easter("event", "Easter"), "--start", start, "--rules", "us-chess")
    games = easter(header, name)
    assert report(games, "--start", start, "--rules", "us-chess") == expected
    assert float(report(games, "--start", start)["Kid"]["change"]) == approx(40 * 4 * 0.76)


def test_a_club_log_is_still_rated_list_by_list():
    start = {"Kid": 1800} | {f"P{day}": 2000 for day in ("03-30", "03-31", "04-01", "04-02")}
    for header, name, rating in (("note", "x", 1859), ("kind", "Friendly", 1859), ("tournament", "Easter", 1861)):
        # 20 × 2 × 0.76 is 30, and from 1830 20 × 2 × 0.72 is 29. All four at once are 61.
        assert elokit.rate(easter(header, name), "fide", start=start)["Kid"].rating == rating


def test_months_of_games_are_one_event_with_a_warning():
    games = written("g.csv", "date,white,black,result|2026-01-01,A,B,1-0|2026-03-01,A,C,1-0")
    assert "taken as one, of 60 days" in run("chess", "report", games, "--start", written("s.csv", ENTRIES)).err


@pytest.mark.parametrize("command", ["report FILE", "norm FILE A", "performance FILE"])
def test_reading_options_reach_every_command(command):
    games = written("g.csv", "when,p,q,outcome,hall|02/03/2026,Al,B,1-0,east|03/03/2026,Al,C,1-0,west")
    start, alias = written("s.csv", ENTRIES), written("alias.csv", "alias,player|Al,A")
    plain = written("plain.csv", "date,white,black,result|2026-03-02,A,B,1-0")
    toml = 'system = "fide"|[read]|dates = "dmy"|alias = "alias.csv"|where = ["hall=east"]|'
    toml += 'column = { a = "p", b = "q", date = "when", result = "outcome" }'
    columns = [part for each in ("a=p", "b=q", "date=when", "result=outcome") for part in ("--column", each)]

    def rows(file, *options):
        return run("chess", *command.replace("FILE", file).split(), "--start", start, *options, "--format", "csv").rows

    assert rows(games, "--dates", "dmy", "--alias", alias, "--where", "hall=east", *columns, "--skip-bad") == rows(
        plain
    )
    assert rows(games, "--rules", written("mine.toml", toml)) == rows(plain)


def test_dates_settles_a_trf(tmp_path):
    file = gauntlet(tmp_path, [(2000, "", "GER", 1)], "042 02/03/2024")
    assert "edition 2024" in run("chess", "report", file, "--dates", "dmy").out
    assert "edition 2022" in run("chess", "report", file, "--dates", "mdy").out


def test_reading_options_reach_a_list_of_entries():
    entries = written("e.csv", "who,grade,hall|A,1500,east|B,1900,east|C,1700,west")
    seeds = elokit.chess_pair(entries, show="seeds", column={"player": "who", "rating": "grade"}, where="hall=east")
    assert seeds["player"].to_list() == ["B", "A"]


def test_typed_ratings_take_no_reading_options():
    assert run("chess", "performance", 1800, "--score", 1, "--dates", "dmy").code == 2


def test_a_round_with_a_result_missing_is_not_paired():
    games = written("g.csv", ROUND_ONE.replace("1/2-1/2", ""))
    outcome = run("chess", "pair", games, "--start", written("s.csv", ENTRIES), "--rounds", 5)
    assert outcome.code == 1 and "line 4" in outcome.err


@pytest.mark.parametrize(
    ("row", "points"), [("G,BYE,1-0", 1), ("bye,G,0-1", 1), ("G,Bye,½-½", 0.5), ("G,BYE,½-0", 0.5), ("G,BYE,0-0", 0)]
)
def test_a_bye_scores_its_points(row, points):
    games, start = written("g.csv", f"{ROUND_ONE}|1,{row}"), written("s.csv", ENTRIES)
    rows = report(games, "--start", start)
    assert sorted(rows) == list("ABCDEFG")
    assert (float(rows["G"]["points"]), rows["G"]["games"], float(rows["A"]["change"])) == (points, "0", 3)
    pytest.importorskip("gacrux")
    boards = elokit.chess_pair(games, start=start, rounds=5).rows(named=True)
    assert {row[side]: row[f"{side}_points"] for row in boards for side in ("white", "black")}["G"] == points
    assert boards[-1]["white"] != "G" or points < 1


def test_a_bye_in_a_pgn_scores_its_point():
    games = pgn({"White": "A", "Black": "B", "Result": "1-0"}, {"White": "C", "Black": "BYE", "Result": "1-0"})
    assert {name: float(row["points"]) for name, row in report(written("g.pgn", games)).items()} == {
        "A": 1,
        "C": 1,
        "B": 0,
    }


def test_a_misspelt_starting_rating_is_named():
    games = written("g.csv", 'white,black,result|"Varn, Ilka",Flo,1-0|Newcomer,Ann,1-0')
    start = written("s.csv", "player,rating|Ilka Varn,1800|Fllo,2000|Ann,1700|Zed,1500")
    for command in ("report", "pair"):
        said = run("chess", command, games, "--start", start).err
        assert "'Varn, Ilka' (like 'Ilka Varn') and 'Flo' (like 'Fllo'), though" in said


@pytest.mark.parametrize(
    ("clock", "options", "norm"),
    [
        ("90 min + 30 sec", (), "GM"),
        ("60 min + 30 sec", (), ""),
        ("60 min + 30 sec", ("--set", "time_check=false"), "GM"),
    ],
)
def test_a_norm_needs_two_hours(tmp_path, clock, options, norm):
    games = [(2500, "GM", federation, 1) for federation in ("GER", "FRA", "ESP") * 3]
    file = gauntlet(tmp_path, games, f"122 {clock}")
    assert report(file, *options)["Ann"]["norm"] == norm
    assert ("does not meet" in run("chess", "norm", file, "Ann", *options).out) == (not norm)


def test_the_lift_of_2024_is_remarked_on():
    (row,) = elokit.chess_report(series([(1900, 0)], "2024-02-10", 1900)).filter(player="Ann").rows(named=True)
    assert (row["change"], row["new_rating"], row["remark"]) == (-10, 1934, "+44 in the lift of March 2024")


def test_a_player_whom_the_lift_has_not_reached_is_marked():
    games = written("g.csv", "date,event,white,black,result|2024-01-10,E,A,B,1-0|2024-04-10,F,A,C,1-0")
    outcome = run("rate", games, "--start", written("s.csv", ENTRIES), "--rules", "fide", "--format", "csv")
    assert [row["player"] for row in outcome.rows if "lift" in row["status"]] == ["B"]
    assert "not yet B" in outcome.err


def test_a_numbered_player_called_bye_keeps_the_name(tmp_path):
    lines = [player_line(1, "Ann", 2000, ["2 w 1"]), player_line(2, "Bye", 2000, ["1 b 0"])]
    assert {name: float(row["change"]) for name, row in report(trf(tmp_path, *lines)).items()} == {
        "Ann": 10,
        "Bye": -10,
    }


def test_a_player_who_falls_off_the_list_is_marked():
    table = elokit.rate(series([(1405, 0)], "2026-01-10", 1405), "fide").standings()
    assert table.filter(table["status"].str.contains("fell below"))["player"].to_list() == ["Ann"]


@pytest.mark.parametrize(
    ("header", "options"),
    [
        ("White,WhiteElo,Result,Black,BlackElo", ()),
        ("White,Rating (white),Result,Black,Rating (black)", ()),
        ("Weiß,Elo Weiß,Ergebnis,Schwarz,Elo Schwarz", ()),
        ("White,Mine,Result,Black,Theirs", ("--column", "rating_a=Mine", "--column", "rating_b=Theirs")),
    ],
)
def test_ratings_beside_the_players_are_rated_from(header, options):
    rows = report(written("games.csv", f"{header}|A,2000,0-1,B,1800"), *options)
    assert float(rows["A"]["change"]) == approx(-20 * 0.76, abs=0.5)  # Table 8.1.2 for a lead of 200.
    assert float(rows["B"]["change"]) == approx(20 * 0.76, abs=0.5)


def test_printed_ratings_stay_with_their_players():
    text = "BlackElo,Black,White,WhiteElo,Result|1500,B,A,1600,|1700,C,A,unr,1-0|0,D,C,1700P,0-1|1810,B,D,1820,1-0"
    games = elokit.read(written("games.csv", text))
    assert [{side.players[0]: side.listed for side in game.sides} for game in games] == [
        {"A": (), "C": (1700,)},
        {"C": (), "D": ()},
        {"D": (1820,), "B": (1810,)},
    ]
    assert any("'WhiteElo' is not a plain number" in note and "line 4" in note for note in games.notes)


def test_a_pair_shares_the_rating_printed_beside_it():
    (game,) = elokit.read(
        written("games.csv", "White,Black,WhiteElo,BlackElo,Result|A+B,C,1600,1700,1-0"), team_separator="+"
    )
    assert [side.listed for side in game.sides] == [(1600, 1600), (1700,)]


def test_another_sports_ratings_are_not_taken_unasked():
    (game,) = elokit.read(written("games.csv", "team1,team2,elo1,elo2,score1,score2|A,B,1600,1500,3,1"))
    assert [side.listed for side in game.sides] == [(), ()]


@pytest.mark.parametrize(("rules", "is_said"), [("elo", True), ("glicko2", True), ("fide", False), ("lichess", False)])
def test_rules_that_pass_over_printed_ratings_say_so(rules, is_said):
    file = written("games.pgn", pgn({"White": "A", "Black": "B", "WhiteElo": 2400, "BlackElo": 2050, "Result": "1-0"}))
    outcome = run("rate", file, "--rules", rules)
    assert (outcome.code, "starts everyone afresh" in outcome.err) == (0, is_said)


@pytest.mark.parametrize("text", ["1800", "1,800", "1.800", "1 800", "1'800", "1800.0", "1.800,00"])
def test_a_printed_rating_may_have_a_thousands_mark(text):
    (game,) = elokit.read(written("games.csv", f"White;Black;WhiteElo;BlackElo;Result|A;B;{text};950;1-0"))
    assert [side.listed for side in game.sides] == [(1800,), (950,)]


@pytest.mark.parametrize(("result", "points"), [("½-0", ["0.5", "0.0"]), ("0-0", ["0.0", "0.0"])])
def test_an_arbiters_ruling_in_a_table_is_not_rated(result, points):
    rows = report(written("g.csv", f"{ROUND_ONE}|2,A,G,{result}"), "--start", written("s.csv", ENTRIES + "1400"))
    assert [float(rows["A"]["points"]) - 1, float(rows["G"]["points"])] == list(map(float, points))
    assert (rows["A"]["games"], float(rows["G"]["change"])) == ("1", 0)


def test_a_trf_takes_half_against_nothing_only_where_the_totals_bear_it_out(tmp_path):
    def file(total):
        ann = player_line(1, "Ann", 2000, ["2 w ="], points="0.5")
        return trf(tmp_path, ann, player_line(2, "Bob", 2000, ["1 b 0"], points=total))

    assert [(float(row["points"]), float(row["change"])) for row in report(file("0.0")).values()] == [(0.5, 0), (0, 0)]
    assert "disagree" in run("chess", "report", file("0.5")).err


def test_a_trf_keeps_its_byes_under_a_filter_and_beside_other_files(tmp_path):
    lines = [
        player_line(1, "Ann", 2000, ["2 w 1", "0000 - H"], points="1.5"),
        player_line(2, "Bob", 1900, ["1 b 0", "3 w 1"], points="1.0"),
        player_line(3, "Cy", 1800, ["0000 - U", "2 b 0"], points="1.0"),
    ]
    path, other = trf(tmp_path, "012 Open", *lines), written("g.csv", "event,white,black,result|Cup,X,Y,1-0")

    def points(*options):
        return {name: float(row["points"]) for name, row in report(path, *options).items()}

    assert points(other, "--event", "Open") == {"Ann": 1.5, "Bob": 1, "Cy": 1}
    assert points("--where", "round<=1") == {"Ann": 1, "Bob": 0, "Cy": 1}
    assert points("--where", "round=2") == {"Ann": 0.5, "Bob": 1, "Cy": 0}


def test_a_crosstable_kept_as_a_table_has_its_rounds_colours_and_byes():
    text = "Rk,Name,1.Rd,2.Rd,Pts|1,A,2b1,3w0,1|2,B,1w0,4w+,1|3,C,-½,1b1,1.5|4,D,-1,2b-,1"
    rows = report(written("t.csv", text))
    assert [float(rows[name]["points"]) for name in "ABCD"] == [1, 1, 1.5, 1]
    assert not any("colours" in line for line in elokit.chess_trf("t.csv", "t.trf"))
    cells = [line[91:] for line in Path("t.trf").read_text().splitlines() if line[:3] == "001"]
    assert cells[:4] == ["   2 b 1     3 w 0", "   1 w 0  0000 - F", "0000 - H     1 b 1", "0000 - U"]
