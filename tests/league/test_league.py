"""The league from Python, on both databases. Figures are for start 1000 and K 32."""

import io
from pathlib import Path

import pytest

import elokit
from elokit import DataError, ElokitWarning, Game, Side, Start
from elokit.league.errors import ConflictError
from elokit.league.league import League
from elokit.league.store import schema
from elokit.league.writes import rewind
from tests.league.support import execute, new_address, ratings_in

SHEET = "date,winner,loser\n2026-03-01,Ann,Bob\n2026-03-01,Ann,Bob\n2026-03-02,Bob,Cy\n"


@pytest.fixture
def sheet(tmp_path):
    (path := tmp_path / "sheet.csv").write_text(SHEET)
    return path


def test_a_game_comes_back_with_every_fact(league):
    game = Game(
        [Side(["Zoë", "李"], score=0, home=True, listed=[1800, None]), Side("O'Hara", score=0, shootout=True)],
        id="night-12.3",
        date="2026-03-01T19:30:15.25+01:00",
        kind="Cup",
        stage="Final",
        season="2026",
        event="Spring",
        pool="Blitz",
        forfeit=True,
        details={"surface": "clay"},
    )
    league.record(game)
    assert list(league.games()) == [game] == [league.game("night-12.3")]


def test_an_undated_game_follows_those_already_there(league):
    for id, date in (
        ("first", None),
        ("march", "2026-03-01"),
        ("then", None),
        ("may", "2026-05-01"),
        ("jan", "2026-01-01"),
    ):
        league.record(Game.win("A", "B", date=date), id=id)
    league.amend("then", Game.win("B", "A"))
    assert [game.id for game in league.games()] == ["first", "jan", "march", "then", "may"]


def test_a_made_up_id_never_takes_a_given_one(league):
    assert league.record([Game.win("A", "B", id="game-2"), Game.win("A", "B")]).ids == ("game-2", "game-2.1")


def test_a_grown_sheet_adds_only_its_new_rows_whatever_was_corrected_meanwhile(league, sheet):
    assert league.import_games(sheet).added == 3
    league.void("game-1")
    league.amend("game-3", Game.win("Cy", "Bob"))
    league.rename("Ann", "Annie")
    sheet.write_text(SHEET + "2026-03-02,Bob,Cy\n2026-02-01,Di,Bob\n")
    assert league.import_games(sheet, preview=True).added == league.import_games(sheet).added == 2
    sheet.write_text(sheet.read_text().replace("Ann", "Annie").replace("02,Bob,Cy", "02,Cy,Bob", 1))
    assert league.import_games(sheet).added == 0
    assert len(league.games()) == 4


def test_an_edited_row_is_not_silently_taken_for_a_new_game(league, sheet):
    league.import_games(sheet)
    sheet.write_text(SHEET.replace("Bob,Cy", "Cy,Bob"))
    with pytest.warns(ElokitWarning, match="game-3"):
        league.import_games(sheet)
    league.import_games([Game.win("A", "B", id="r1", date="2026-04-01")])
    with pytest.raises(ConflictError, match="r1"):
        league.import_games([Game.win("B", "A", id="r1", date="2026-04-01")])
    next_week = [Game.win("B", "A", id="r1", date="2026-04-08"), Game.win("A", "B", id="table 2", date="2026-04-08")]
    assert [league.import_games(next_week).added for _ in range(2)] == [2, 0]


def test_a_merged_name_goes_on_meaning_the_player(league):
    league.record([Game.win("Ann", "Bob"), Game.win("Anne", "Bob")])
    league.set_starts({"Anne": 1200, "Ann": 1000})
    league.merge("Anne", "Ann")
    assert ratings_in(league) == {"Ann": 1030.53, "Bob": 969.47}
    assert league.record(Game.win("anne", "Cy")).changes["player"].to_list() == ["Ann", "Cy"]
    with pytest.raises(DataError, match="twice"):
        league.record(Game.win("Anne", "Ann"))
    league.void("game-2")
    league.rename("Ann", "Anne")
    assert league.history("Anne")["game"].to_list() == ["game-3", "game-1"]
    assert league.verify() == []


def test_erasing_leaves_the_name_nowhere_and_the_ratings_alone(league, address):
    league.set_board("quiz", elokit.rules("points", banned=["zebby"]))
    league.add_token("reporter", name="Zebedee")
    league.record([Game.win("Zebedee", "Bob"), Game.win("Zebby", "Bob")], by="Zebedee")
    league.set_starts([Start("Zebby", 1000, fide_id="424242424")])
    league.record_activity({"player": "Zebedee", "item": "q", "correct": True})
    league.merge("Zebby", "Zebedee")
    league.erase("Zebedee")
    assert ratings_in(league) == {"Erased player 1": 1030.53, "Bob": 969.47}
    stored = str([execute(address, f"SELECT * FROM {table}") for table in schema.metadata.tables]).encode()
    if "://" not in address:
        league.close()
        stored += b"".join(file.read_bytes() for file in Path(address).parent.iterdir())
    assert b"zebedee" not in stored.lower()
    assert b"zebby" not in stored.lower()
    assert b"424242424" not in stored


def test_a_new_season_starts_afresh_and_the_old_one_can_still_be_read(league):
    league.configure(pool="2025")
    league.record([Game.win("A", "B", id="old"), Game.win("A", "B")])
    league.configure(pool="2026")
    assert league.predict("A", "B")["expected"].to_list() == [0.5, 0.5]
    assert league.record(Game.win("A", "B", id="old")).added == 0
    league.record(Game.win("B", "A"))
    assert ratings_in(league, pool="2025") == {"A": 1030.53, "B": 969.47}
    assert ratings_in(league, pool="2026") == {"B": 1016, "A": 984}
    assert league.rating("A").rating == 984
    assert league.standings(limit=2, offset=1).select("pool", "player").rows() == [("2025", "B"), ("2026", "B")]


def test_rules_that_cannot_rate_the_games_change_nothing(league):
    league.record(Game.ranked(["A", "B", "C"]))
    with pytest.raises(DataError, match="one player against one"):
        league.set_rules("bradley-terry")
    assert league.rules.system == "elo"


def test_a_fit_takes_votes_before_its_anchor_has_one(league):
    league.set_rules(elokit.rules("bradley-terry", anchor="C"))
    league.record([Game.win("A", "B")] * 3 + [Game.win("B", "A")])
    receipt = league.record([Game.win("B", "C"), Game.win("C", "B")])
    assert ratings_in(league) == {"A": 1190.85, "B": 1000, "C": 1000}  # 400 * log10(3)
    assert receipt.changes["change"].null_count() == 4


def test_an_export_and_a_backup_lose_nothing(league, sheet, tmp_path):
    league.import_games(sheet, start={"Di": 1300}, by="host")
    league.record([Game.win("Al", "Cy"), Game.win("Alf", "Cy")])
    league.merge("Al", "Alf")
    league.amend("game-4", Game.win("Cy", "Al"))
    league.merge("Alf", "Di")
    league.void("game-1")
    league.set_rules("party")
    league.set_board("quiz", "points")
    league.strike(league.record_activity({"player": "Ann", "item": "q", "correct": True}).id)
    league.ban("Ann")
    league.erase("Di")
    league.configure(title="Club", private=True)
    league.export(tmp_path / "all.jsonl")
    league.backup(tmp_path / "copy.db")
    with League.open(tmp_path / "new.db") as restored, League.open(tmp_path / "copy.db") as copy:
        restored.import_games(tmp_path / "all.jsonl")
        for other in (restored, copy):
            other.export(text := io.StringIO())
            assert text.getvalue() == (tmp_path / "all.jsonl").read_text(encoding="utf-8")
            assert (other.summary(), other.boards(), other.verify()) == (league.summary(), league.boards(), [])
            for table in ("standings", "activities", "log", "players", "history"):
                assert getattr(other, table)().equals(getattr(league, table)())
            assert other.import_games(sheet).added == 0
        with pytest.raises(ConflictError, match="not empty"):
            restored.import_games(tmp_path / "all.jsonl")
    for overwrite in (league.backup, league.export):
        with pytest.raises(ConflictError):
            overwrite(tmp_path / "copy.db")


def test_an_export_that_was_cut_short_is_refused(league, tmp_path):
    league.record(Game.win("A", "B"))
    league.export(path := tmp_path / "all.jsonl")
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    with League.open(new_address("sqlite", tmp_path)) as empty, pytest.raises(DataError, match="cut short"):
        empty.import_games(path)


def test_verify_finds_what_was_changed_behind_the_leagues_back(league, address):
    league.record([Game.win("A", "B"), Game.win("A", "B")])
    execute(address, "UPDATE ratings SET state = (SELECT state FROM ratings WHERE player = 1)")
    execute(address, "DELETE FROM results WHERE game = 2")
    assert [fault.rpartition(": ")[2] for fault in league.verify()] == ["B.", "game-2."]
    assert league.rebuild().moved["player"].to_list() == ["B"]
    execute(address, "UPDATE games SET void = true WHERE number = 1")
    assert "not as the log has them: game-1" in league.verify()[0]


def test_a_newcomer_gets_and_loses_a_starting_rating_without_a_replay(league, monkeypatch):
    league.record(Game.win("A", "B"))
    monkeypatch.delattr(rewind, "rebuild")
    assert league.set_starts({"C": 1400}).moved.rows() == [("", "C", None, 1400, None)]
    assert league.verify() == []
    assert league.set_starts([Start("C")]).moved.rows() == [("", "C", 1400, None, None)]
    assert (league.verify(), league.starts()) == ([], [])


def test_the_rules_follow_a_renamed_or_merged_player(league):
    league.set_rules(league.rules.changed({"unrated": ["bot"]}))
    league.set_board("quiz", elokit.rules("points", banned=["Bot"]))
    league.record([Game.win("A", "Bot"), Game.win("A", "Robot")])
    assert league.rename("Bot", "Bo").moved.is_empty()
    assert (league.rules.unrated, league.boards()["quiz"].banned) == (("Bo",), ("Bo",))
    league.merge("Bo", "Robot")
    assert (league.rules.unrated, league.boards()["quiz"].banned) == (("Robot",), ("Robot",))
    assert league.verify() == []


def test_a_renamed_anchor_stays_fixed(league):
    league.record([Game.win("A", "B"), Game.win("A", "B"), Game.win("B", "A")])
    league.set_rules(elokit.rules("bradley-terry", anchor="A", anchor_rating=1200))
    league.rename("A", "Z")
    assert league.rating("Z").rating == league.ratings()["Z"].rating == pytest.approx(1200)


def test_undated_games_like_old_ones_are_not_left_out_in_silence(league, recwarn):
    votes = [Game.win("A", "B"), Game.win("B", "A")]
    league.import_games(votes)
    assert league.import_games([*votes, Game.win("A", "C")]).added == 1
    assert not recwarn.list  # That was the same list, grown.
    with pytest.warns(ElokitWarning, match="Left out 2 games.*append=True"):
        assert league.import_games(votes).added == 0
    named = Game.win("C", "B", id="v9")
    assert league.import_games([*votes, named], append=True).added == 3
    assert league.import_games([named], append=True).added == 0


def test_a_room_that_comes_again_with_one_more_player_is_noticed(league):
    league.import_games([Game.ranked(list("ABC"), date="2026-03-01"), Game.ranked(list("XYZ"), date="2026-03-01")])
    with pytest.warns(ElokitWarning, match="1 game .*: game-1[.]"):
        league.import_games([Game.ranked(list("ABCD"), date="2026-03-01")])


def test_a_row_whose_date_was_corrected_is_noticed(league):
    league.import_games([Game.win("A", "B", id="m1", date="2026-03-01")])
    with pytest.warns(ElokitWarning, match="another date: m1"):
        league.import_games([Game.win("A", "B", id="m1", date="2026-03-02")])


@pytest.mark.parametrize("name", [1, None, "", " ", "x" * 999, "a\0", "\ud800"], ids=range(7))
def test_a_detail_is_named_with_text(name):
    with pytest.raises(DataError, match="a detail is called"):
        Game.win("A", "B", details={name: "clay"})


def test_a_prediction_for_a_new_season_reverts_first(league):
    league.set_rules(league.rules.changed({"reversion": 0.5}))
    league.record(Game.win("A", "B", season="2026"))
    assert league.predict("A", "B")["rating"].to_list() == [1016, 984]
    assert league.predict("A", "B", season="2027").equals(league.ratings().predict("A", "B", season="2027"))
    assert league.predict("A", "B", season="2027")["rating"].to_list() == [1008, 992]


def test_games_of_one_day_stay_in_order_of_entry_when_a_date_is_corrected(league):
    league.record([Game.win("A", "B", date="2026-03-09"), Game.win("B", "A", date="2026-03-01")])
    league.amend("game-1", Game.win("A", "B", date="2026-03-01"))
    assert ratings_in(league) == {"B": 1001.47, "A": 998.53}


def test_an_import_is_rated_in_the_same_order_as_its_file(league):
    games = [Game.win("A", "B", date="2026-03-09"), Game.win("B", "C"), Game.win("C", "A", date="2026-03-01")]
    league.import_games(games)
    assert league.ratings() == elokit.rate(games, league.rules)


@pytest.mark.filterwarnings("error::elokit.ElokitWarning")
def test_only_a_whole_file_shows_that_a_setting_is_idle(address, sheet):
    with League.open(address, rules=elokit.rules("elo", home=100)) as league:
        assert league.record(Game.win("Di", "Ed", date="2026-02-01")).added == 1
        with pytest.warns(ElokitWarning, match="home does nothing"):
            league.import_games(sheet)


def test_a_winner_with_the_worse_score_is_refused_unless_it_was_imported_so(league):
    upset = Game([Side("Ann", place=1, score=1), Side("Bob", place=2, score=3)])
    with pytest.raises(DataError, match="'Bob' has a better score than 'Ann'"):
        league.record(upset)
    league.record(Game.win("Ann", "Bob"), id="plain")
    with pytest.raises(DataError, match="'Bob' has a better score than 'Ann'"):
        league.amend("plain", upset)
    retired = league.import_games([upset]).id
    league.amend(retired, Game(upset.sides, kind="Cup"))
    assert [game.kind for game in league.games()] == [None, "Cup"]


def test_where_the_lower_score_wins_the_highest_never_wins_in_silence(address, tmp_path):
    (golf := tmp_path / "golf.toml").write_text('system = "elo"\n[read]\nlower_wins = true\n')
    with League.open(address, rules=golf) as league:
        with pytest.raises(DataError, match="'Ann' has a better score than 'Bob'"):
            league.record(Game.scored({"Ann": 70, "Bob": 80}))
        league.record(Game([Side("Ann", score=70, place=1), Side("Bob", score=80, place=2)]))
        assert ratings_in(league) == {"Ann": 1516, "Bob": 1484}
        with pytest.warns(ElokitWarning, match="the lower wins"):
            league.record(Game.scored({"Ann": 70, "Bob": 80, "Cy": 90}))
