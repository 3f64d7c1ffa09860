"""A write reads and rewrites only what it can change, and still ends where a fresh replay does."""

import random
from datetime import date, datetime, timedelta

import pytest

import elokit
from elokit import Game, Side, Start
from elokit.engine import loop
from elokit.league.league import League
from tests.league.support import assert_same_rows, execute, new_address

NAMES = [f"P{number}" for number in range(40)]


def corrections(league, chance, a_game, steps):
    ids = []
    for step in range(steps):
        action = chance.choice(["record", "several", "several", "amend", "void"]) if ids else "several"
        if action == "amend":
            league.amend(chance.choice(ids[-20:]), a_game(step))
        elif action == "void":
            league.void(chance.choice(ids[-20:]))
        else:
            ids += league.record([a_game(step) for _ in range(1 if action == "record" else 5)]).ids
        if step % 5 == 4:
            assert league.verify() == [], f"after step {step}"


@pytest.mark.parametrize(
    ("database", "rules", "seed"),
    [("sqlite", "elo", 0), ("sqlite", "online", 1), ("sqlite", "lichess", 2), ("postgresql", "elo", 3)],
)
def test_late_games_among_many_players_equal_a_fresh_replay(database, rules, seed, tmp_path, monkeypatch):
    monkeypatch.setenv("ELOKIT_COMPILE", "never")
    monkeypatch.setattr(loop, "_DUELS_ALWAYS_SAMPLED", 20)  # So that a late duel changes which others are sampled.
    chance = random.Random(seed)

    def a_game(step):
        names = chance.sample([*NAMES, "Bot", "Bot2"], 2 if rules == "lichess" else chance.choice([2, 2, 2, 3]))
        when = datetime(2026, 1, 1, 12) + timedelta(minutes=step - chance.randrange(8))
        sides = [Side([name], place=chance.randint(1, 3)) for name in names]
        return Game(sides, date=None if chance.random() < 0.05 else when, forfeit=chance.random() < 0.05)

    with League.open(new_address(database, tmp_path), rules=elokit.rules(rules, ignored=["Bot"])) as league:
        league.set_starts([Start(name, 1400 + 10 * at) for at, name in enumerate(NAMES[:8])])
        corrections(league, chance, a_game, 40)


def test_a_late_game_rewrites_only_the_games_that_it_reaches(tmp_path):
    rooms = ["ABC", "DEF", "GHI", "CJK", "DEF", "KLM"]
    with League.open(address := tmp_path / "club.db") as league:
        league.record([Game.win("X", "Y", date="2026-01-01")])
        league.record([Game.ranked(list(room), date=f"2026-01-1{day}") for day, room in enumerate(rooms)])
        execute(address, "CREATE TABLE written (game INTEGER)")
        for change in ("INSERT", "UPDATE"):
            note = "BEGIN INSERT INTO written VALUES (new.game); END"
            execute(address, f"CREATE TRIGGER on_{change} AFTER {change} ON results {note}")
        league.record(Game.ranked(["A", "X", "Y"], date="2026-01-02"))
        assert sorted(game for (game,) in execute(address, "SELECT game FROM written")) == [2, 5, 7, 8]
        assert league.verify() == []


@pytest.mark.parametrize(
    ("database", "rules", "seed"),
    [("sqlite", "fide", 0), ("sqlite", "fide", 1), ("sqlite", "us-chess", 2), ("postgresql", "fide", 3)],
)
def test_overlapping_events_equal_a_fresh_replay(database, rules, seed, tmp_path):
    chance = random.Random(seed)

    def a_game(step):
        day = 6 * step - chance.randrange(25)
        event = chance.choice([None, "Winter league", f"Open {day // 20}", f"open {day // 20}", f"Cup {day // 45}"])
        sides = [Side([name], place=chance.randint(1, 2)) for name in chance.sample(NAMES[:9], 2)]
        return Game(sides, date=date(2025, 1, 1) + timedelta(day), event=event, forfeit=chance.random() < 0.1)

    with League.open(new_address(database, tmp_path), rules=rules) as league:
        league.set_starts([Start(name, 1700 + 30 * at) for at, name in enumerate(NAMES[:7])])
        corrections(league, chance, a_game, 35)


@pytest.mark.parametrize("rules", ["fide", "us-chess", "bradley-terry"])
def test_a_new_game_does_not_read_the_distant_past(rules, tmp_path):
    days = [date(2025, month, day) for month in range(1, 13) for day in (5, 6, 7)]
    games = [Game.win(*random.Random(str(day)).sample(NAMES[:5], 2), date=day, event=f"{day:%B} Open") for day in days]
    starts = [] if rules == "bradley-terry" else [Start(name, 1800) for name in NAMES[:5]]
    with League.open(address := tmp_path / "club.db", rules=rules) as league:
        league.set_starts(starts)
        league.record(games[:-1])
        league.record(games[-1])
        execute(address, "UPDATE games SET body = 'unreadable' WHERE number <= 30")
        for day in ("2025-12-08", "2025-11-06"):
            games.append(Game.win("P1", "P0", date=day, event=f"{date.fromisoformat(day):%B} Open"))
            league.record(games[-1])
        assert_same_rows(league.standings().to_dicts(), elokit.rate(games, rules, start=starts).standings().to_dicts())
