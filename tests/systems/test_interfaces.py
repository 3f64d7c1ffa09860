"""What rules declare, and the mechanisms that systems share."""

import datetime
import json
from dataclasses import dataclass

import pytest

import elokit
from elokit import DataError, Game, Side, UsageError
from elokit.engine.job import Job
from elokit.model.games import Games
from elokit.systems.base import RatingRules, Rewind
from elokit.systems.bradley_terry import BradleyTerry
from elokit.systems.by_event import EventRules, event_step
from elokit.systems.compaction import Keeps, compacted
from elokit.systems.facts import NumericFact
from elokit.systems.kernel import RATING, Kernel, fact, nothing_on_entry, outcome
from elokit.systems.loader import preset_names
from elokit.systems.records import PlayerRecord

RATING_PRESETS = [rules for rules in map(elokit.rules, preset_names()) if isinstance(rules, RatingRules)]
LENGTH = NumericFact("length", at_least=1, at_most=99, whole=True)


def win(winner, loser, day=1, event=None, exact_names=False, **details):
    sides, date = [Side(winner, place=1), Side(loser, place=2)], datetime.date(2026, 1, day)
    return Game(sides, date=date, event=event, details=details, exact_names=exact_names)


@dataclass
class Record(PlayerRecord):
    rating: float
    events: float


def rate_event(c, g, s, games, cards):
    """A winner takes a hundredth of the loser's rating for each point of the match's length."""
    for card in cards:
        card.record.events += 1
        for seat in card.seats:
            stake = fact(g, seat // 2, 0) * s.players[g.player[seat ^ 1], RATING] / 100
            card.record.rating += outcome(g, seat, seat ^ 1) * stake


@dataclass(frozen=True, kw_only=True)
class Spoils(EventRules):
    system = "spoils"
    fields = Record.own_columns()
    kernel = Kernel(nothing_on_entry, lambda *_: 0.5, event_step(Record, rate_event))

    def constants(self, games):
        return None

    def numeric_facts(self):
        return [LENGTH]


@pytest.mark.parametrize("rules", RATING_PRESETS, ids=lambda rules: rules.name)
def test_rules_with_periods_declare_how_they_rewind(rules):
    assert rules.rewind.has_periods == (type(rules).periods is not RatingRules.periods)
    assert (rules.rewind is Rewind.EVENT) == (type(rules).arranged is not RatingRules.arranged)


def test_events_are_rated_as_they_end_from_the_ratings_before_them():
    games = [
        win("Ann", "Bob", 1, "Long", length="1"),
        win("Bob", "Cy", 2, "Short", length="10"),
        win("Bob", "Ann", 3, "Long", length="2"),
    ]
    state = Job(Games.of(games), Spoils(start=1000)).pools()[""].state
    # Short ends first: Bob 1100. Then Ann takes 1% of 1100, and Bob 2% of Ann's 1000.
    assert dict(zip(state.names, state.rows[:, [RATING, -1]].tolist(), strict=True)) == {
        "Ann": [1011, 1],
        "Bob": [1120, 2],
        "Cy": [1000, 1],
    }


@pytest.mark.parametrize("text", ["seven", "0", "100", "2.5", "nan", "inf", ""])
def test_a_bad_numeric_fact_is_refused_at_its_game(text):
    games = Games.of([win("Ann", "Bob", length="7"), win("Ann", "Bob", length=text)])
    with pytest.raises(DataError, match=f"game 2: the length is {repr(text) if text else 'missing'}. Give a whole"):
        Spoils().check(games)


def test_a_missing_fact_takes_its_default():
    games = Games.of([win("Ann", "Bob", handicap="4"), win("Ann", "Bob")])
    assert NumericFact("handicap", default=0).of(games).tolist() == [4, 0]


def test_a_fit_keeps_apart_only_what_it_declares():
    class WithLength(BradleyTerry):
        def numeric_facts(self):
            return [LENGTH]

    played = [(1, "5"), (2, "7"), (2, "5"), (3, "5")]
    games = Games.of([win("Bob", "Ann", length="5"), *(win("Ann", "Bob", day, length=n) for day, n in played)])
    assert [(game.count, game.date.day) for game in BradleyTerry().compacted(games)] == [(1, 1), (4, 3)]
    assert compacted(games, Keeps(columns=("time",))).count.tolist() == [1, 1, 2, 1]
    assert WithLength().compacted(games).count.tolist() == [1, 3, 1]


@pytest.mark.parametrize("name", ["elo", "glicko2", "us-chess", "bradley-terry"])
@pytest.mark.filterwarnings("ignore::elokit.ElokitWarning")
def test_saved_state_keeps_exact_names_apart(name, tmp_path):
    pairs = [("ab", "AB"), ("AB", "Ab"), ("Ab", "ab"), ("ab", "AB")]
    games = [win(*pair, day, exact_names=True) for day, pair in enumerate(pairs, 1)]
    elokit.rate(games[:3], name).save(state := tmp_path / "state.json")
    assert json.loads(state.read_text())["exact_names"] is True
    resumed, whole = elokit.rate(games[3:], name, start=state), elokit.rate(games, name)
    assert len(whole) == 3
    assert {p: resumed[p].rating for p in resumed} == pytest.approx({p: whole[p].rating for p in whole})
    with pytest.raises(UsageError, match="exact_names=True"):
        elokit.rate([win("ab", "Cy", 9)], name, start=state)
