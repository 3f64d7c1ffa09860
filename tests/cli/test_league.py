"""The league's commands. Figures are for start 1000 and K 32."""

import pytest

from tests.support import ROOT, run


@pytest.fixture
def club(tmp_path):
    path = tmp_path / "club.db"
    assert run("league", "init", path, "--set", "start=1000").code == 0
    return path


def ratings(source, *options):
    rows = run("rate", source, "--format", "csv", *options).rows
    return {row["player"]: round(float(row["rating"]), 2) for row in rows}


def test_record_amend_and_void(club):
    for winner, loser in ("BA", "BC", "CA"):
        run("league", "record", club, winner, loser)
    assert "3 ratings changed" in run("league", "amend", club, "game-1", "--scores", "1,3").out
    assert "A 3 > B 1" in run("league", "log", club, "--id", "game-1").out
    assert "nothing was kept" in run("league", "void", club, "game-2", "--preview").out
    assert [row["player"] for row in run("league", "void", club, "game-1", "--format", "csv").rows] == ["B", "A", "C"]
    assert ratings(club) == {"A": 983.26, "B": 1016, "C": 1000.74}
    assert run("league", "verify", club).code == 0


def test_amending_one_fact_keeps_the_rest(club):
    from elokit import Game
    from elokit.league.league import League

    run("league", "record", club, "A+B", "C+D", "--scores", "1,2", "--home", "a", "--kind", "Cup", "--id", "g")
    run("league", "void", club, "g")
    run("league", "amend", club, "g", "--date", "2026-03-01")
    with League.open(club) as league:
        expected = Game.scored({("A", "B"): 1, ("C", "D"): 2}, id="g", home="A", kind="Cup", date="2026-03-01")
        assert list(league.games()) == [expected]


def test_every_reading_command_takes_a_league_as_it_takes_the_file(club):
    sheet = ROOT / "examples" / "ladder.csv"
    assert "Added 80 games" in run("league", "import", club, sheet).out
    assert "Added 0 games (80 already there)" in run("league", "import", club, sheet).out
    for command, *more in (["rate"], ["predict", "Ilka", "Bram"], ["match", "Ilka", "Bram", "Oren", "Wren"], ["audit"]):
        from_file = run(command, sheet, *more, "--set", "start=1000", "--format", "csv")
        assert run(command, club, *more, "--format", "csv").rows == from_file.rows
    for command, *more in (["read"], ["history"], ["explain", "Ilka"], ["backtest", "--from", "2026-05-01"]):
        assert run(command, club, *more, "--format", "csv").rows


def test_an_export_on_standard_output_restores(club, tmp_path):
    run("league", "record", club, "Zoë", "B")
    (tmp_path / "all.jsonl").write_text(run("league", "export", club).out, encoding="utf-8")
    run("league", "init", tmp_path / "new.db")
    assert run("league", "import", tmp_path / "new.db", tmp_path / "all.jsonl").code == 0
    assert ratings(tmp_path / "new.db") == {"Zoë": 1016, "B": 984}


def test_a_token_is_printed_alone(club):
    outcome = run("league", "token", club, "--role", "reporter")
    assert outcome.out.split() == [outcome.out[:-1]]
    assert outcome.out[:-1] not in run("league", "token", club).out


@pytest.mark.parametrize(
    ("code", "words", "call"),
    [
        (1, "already a league", "init"),
        (1, "twice", "record A a"),
        (1, "at least two sides", "record A"),
        (2, "for 2 sides", "record A B --scores 1,2,3"),
        (2, "not a date", "record A B --date soon"),
        (1, "no game 'g9'", "void g9"),
        (1, "nobody in the league", "merge A B"),
        (2, "Choose reader", "token --role king"),
        (2, "board", "rules --rules points"),
        (2, "not a board", "board quiz --rules elo"),
        (2, "elokit read", "export -o games.csv"),
    ],
)
def test_a_mistake_is_explained(club, code, words, call):
    command, *more = call.split()
    outcome = run("league", command, club, *more)
    assert outcome.code == code
    assert words in outcome.err


def test_a_mistyped_name_makes_no_league(tmp_path):
    assert "elokit league init" in run("league", "record", tmp_path / "clbu.db", "A", "B").err
    assert run("league", "init", tmp_path / "club.db", "--rules", "eloo").code == 2
    assert list(tmp_path.iterdir()) == []


def test_amending_a_name_keeps_the_scores_and_the_ground(club):
    from elokit import Game, League

    run("league", "record", club, "A", "B", "--scores", "3,1", "--home", "B", "--pool", "blitz", "--id", "g")
    assert "Amended" in run("league", "amend", club, "g", "A", "C").out
    assert "already so" in run("league", "amend", club, "g", "A", "C").out
    for refused in (["C", "A"], ["--places", "2,1"], ["--pool", ""]):
        assert run("league", "amend", club, "g", *refused).code != 0
    with League.open(club) as league:
        assert league.game("g") == Game.scored({"A": 3, "C": 1}, id="g", home="C", pool="blitz")
        run("league", "amend", club, "g", "C", "A", "--scores", "")
        assert league.game("g") == Game.win("C", "A", id="g", home="C", pool="blitz")


def test_places_may_not_contradict_scores(club):
    assert "only places" in run("league", "record", club, "A", "B", "--scores", "3,1", "--places", "2,1").err


def test_a_second_file_of_votes_is_appended(club, tmp_path):
    (votes := tmp_path / "votes.csv").write_text("winner,loser\nA,B\n")
    run("league", "import", club, votes)
    assert "--append" in run("league", "import", club, votes).err
    assert "Added 1 game" in run("league", "import", club, votes, "--append").out


def test_an_export_never_replaces_the_league(club):
    assert "would replace" in run("league", "export", club, "-o", club).err
    assert run("league", "verify", club).code == 0
