"""Backgammon, Go, table tennis, Scrabble and Showdown, against published figures and an independent prototype."""

import io
import math

import pytest
from pytest import approx

import elokit
from elokit import DataError, ElokitWarning, Game, Start, UsageError, calc, rate, rules
from elokit.systems.rulebooks import naspa, usatt
from tests.support import cases, run

CASES = cases("other-games")


def of_op(*ops):
    chosen = [case for case in CASES if case["op"] in ops]
    return pytest.mark.parametrize("case", chosen, ids=[case["id"] for case in chosen])


def file(text):
    return io.BytesIO(text.encode())


def first(column, *ratings, preset, **options):
    return calc(ratings, preset, **options)[column][0]


def ttr_change(singles, wins, expected):
    """An event with these wins and this expectation, against eight equal opponents."""
    opponent = 1500 + 150 * math.log10(8 / expected - 1)
    games = [Game.ranked(["Ann", f"O{n}"], places=[1, 2] if n < wins else [2, 1]) for n in range(8)]
    start = [Start("Ann", 1500, games=singles), *(Start(f"O{n}", opponent) for n in range(8))]
    return rate(games, "ttr", start=start)["Ann"].rating - 1500


BY_ROW = {
    ("fibs", "expected_score"): lambda lead, n: first(
        "expected", 1500 + lead, 1500, preset="fibs", details={"length": n}
    ),
    ("fibs", "gain_of_experienced_winner"): lambda gap, n: first(
        "change", 1500, 1500 + gap, preset="fibs", details={"length": n}
    ),
    ("egf", "change_class_a"): lambda own, other, score, stones: first(
        "change", own, other, preset="egf", scores=[score, 1 - score], details={"handicap": stones}
    ),
    ("egf", "rank"): lambda rating: rate([], "egf", start={"Ann": rating})["Ann"].tier,
    ("usatt", "points"): lambda winner, loser: first("change", winner, loser, preset="usatt"),
    ("usatt", "special_mean"): usatt.special_mean,
    ("ttr", "expected_score"): lambda own, other: first("expected", own, other, preset="ttr"),
    ("ttr", "change"): ttr_change,
    ("naspa", "expected_score"): lambda own, other: first("expected", own, other, preset="naspa"),
    ("naspa", "base_rating"): naspa.base_rating,
}


@pytest.mark.parametrize("case", [c for c in CASES if "rows" in c["inputs"]], ids=lambda case: case["id"])
def test_tabulated_figures(case):
    found = [BY_ROW[case["system"], case["op"]](*row) for row in case["inputs"]["rows"]]
    assert found == approx(case["expected"], abs=case["tolerance"])


@of_op("rate")
def test_whole_events_and_their_explanations(case):
    ratings = rate(file(case["inputs"]["games_csv"]), case["system"], start=file(case["inputs"]["start_csv"]))
    assert {name: ratings[name].rating for name in case["expected"]} == approx(case["expected"], abs=case["tolerance"])
    for name in case["expected"]:
        explanation = ratings.explain(name)
        if explanation.before == explanation.before:  # Not a newcomer.
            assert sum(line.points or 0 for line in explanation.lines) == approx(explanation.change, abs=1e-8)


@of_op("rate")
def test_a_league_gives_the_same_ratings(case, tmp_path):
    with elokit.League.open(tmp_path / "club.db", rules=case["system"]) as league:
        league.import_games(file(case["inputs"]["games_csv"]), start=file(case["inputs"]["start_csv"]))
        found = {name: league.rating(name).rating for name in case["expected"]}
    assert found == approx(case["expected"], abs=case["tolerance"])


def told(games):
    return [
        [
            int(g.stage),
            *b.players,
            *w.players,
            (w.place - b.place + 1) / 2,
            int(g.details["handicap"]),
            g.details["class"],
        ]
        for g in games
        for b, w in [g.sides]
    ]


@of_op("read_h9")
@pytest.mark.parametrize("habit", ["clean", "windows", "scores last", "capitals"])
def test_the_go_results_table(case, habit):
    text = case["inputs"]["text"]
    text = {
        "clean": text,
        "windows": "\ufeff" + text.replace("\n", "\r\n"),
        "scores last": text.replace("|", " 7 3= |").replace("3= |10000001", "4 |10000001"),
        "capitals": text.replace("/w", "/W").replace("/b", "/B").replace("2d", "2D"),
    }[habit]
    games = elokit.read(file(text))
    assert told(games) == case["expected"]["games"]
    assert {game.event for game in games} == {case["expected"]["event"]}


TABLE = "; EV[Cup]\n; HA[h9]\n1 Ash Ann 1d DE xx 2+\n2 Birch Bob 1d DE xx {}\n"


def test_a_go_table_starts_only_newcomers_at_their_rank():
    ratings = rate(file(TABLE.format("1-")), "egf")
    assert [ratings[name].rating for name in ratings] == approx([2109.306, 2091.725], abs=0.001)  # As egf-even-1d.
    assert rate(file(TABLE.format("1-")), "egf", start={"Ash Ann": 2200}).explain("Ash Ann").before == 2200


@pytest.mark.parametrize(("cell", "message"), [("1+", "not told the same way"), ("1x", "line 4: '1x' is not a round")])
def test_a_go_table_that_cannot_be_trusted_is_refused(cell, message):
    with pytest.raises(DataError, match=message):
        elokit.read(file(TABLE.format(cell)))


def test_a_default_in_a_go_table_is_not_rated():
    games = elokit.read(file(TABLE.format("1-!")))
    assert games[0].forfeit
    assert "taken as not played" in games.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        "a,b,score,handicap\nAnn,Bob,1,9",
        "white,black,result,handicap\nBob,Ann,0-1,9",
        "black,white,winner,handicap\nAnn,Bob,Ann,9",
        "winner,loser,handicap\nAnn,Bob,9",
        "a,b,score,handicap\nBob,Ann,0,-9",
    ],
)
def test_the_handicap_goes_to_black_in_any_layout(text):
    ratings = rate(file(text), "egf", start={"Ann": 408, "Bob": 1100})
    assert ratings["Ann"].rating - 408 == approx(31.481, abs=0.001)  # From egf-game-changes.


def test_ranks_are_starting_ratings_for_go_alone():
    start = "player,rating\nAnn,5k\nBob,2 dan\nCy,1p\nDi,1234\n"
    ratings = rate([], "egf", start=file(start))
    assert {name: ratings[name].rating for name in ratings} == {"Cy": 2700, "Bob": 2200, "Ann": 1600, "Di": 1234}
    assert first("before", "5k", "2d", preset="egf") == 1600
    with pytest.raises(DataError, match="'Ann' starts with a Go rank"):
        rate([], "elo", start={"Ann": "2k"})


def test_the_limit_on_a_fall_says_when_it_bites():
    games, start = [Game.win(f"O{n}", "Ann") for n in range(5)], {"Ann": 500} | {f"O{n}": 100 for n in range(5)}
    with pytest.warns(ElokitWarning, match="spared Ann"):
        assert rate(games, "egf", start=start)["Ann"].rating == 400
    assert rate(games, rules("egf", max_fall=None), start=start)["Ann"].rating < 400


def test_an_event_has_one_warning_for_all_whom_the_limit_spared():
    games = [Game.win(f"O{n}", loser) for n in range(5) for loser in ("Ann", "Bob")]
    with pytest.warns(ElokitWarning, match=r"spared Ann \(.*\) and Bob") as warned:
        rate(games, "egf", start={"Ann": 500, "Bob": 500} | {f"O{n}": 100 for n in range(5)})
    assert len(warned) == 1


@pytest.mark.parametrize("preset", ["egf", "ttr", "usatt"])
def test_a_newcomer_without_a_start_is_named(preset):
    with pytest.raises(DataError, match=r"line 2: 'Ann' needs a starting rating"):
        rate(file("winner,loser\nAnn,Bob\n"), preset, start={"Bob": 1000})


@pytest.mark.parametrize("preset", ["fibs", "ttr", "usatt"])
def test_a_draw_is_refused_where_the_game_has_none(preset):
    with pytest.raises(DataError, match=r"line 3: this match is level"):
        rate(file("a,b,score\nAnn,Bob,1\nAnn,Bob,0.5\n"), preset)


def test_a_directors_estimate_is_not_below_the_best_win():
    ratings = rate([Game.win("Ann", "Bob")], "usatt", start=[Start("Ann", 700, games=0), Start("Bob", 900)])
    assert (ratings["Ann"].rating, ratings["Bob"].rating) == (908, 892)


def test_backgammon_experience_and_unlimited_matches():
    ratings = rate(file("winner,loser,length\nAnn,Bob,9\nBob,Ann,Unlimited\n"), rules("fibs", ramp=False))
    assert (ratings["Ann"].rating, ratings["Ann"].games) == (1506, 9)  # 4 × √9 × ½
    assert "the match was unlimited" in ratings.explain("Ann").summary
    with pytest.warns(ElokitWarning, match="No length is given for 1 match"):
        rate([Game.win("Ann", "Bob")], "fibs")
    with pytest.raises(DataError, match="line 2: the length is 'long'"):
        rate(file("winner,loser,length\nAnn,Bob,long\n"), "fibs")


@pytest.mark.parametrize(
    ("returns", "born", "rating"),
    [
        ("2023-12-31", None, 1516),  # K is 16 both times, and the opponent is level.
        ("2024-01-10", None, 1518),  # A year's break: K is 20.
        ("2025-01-10", None, 1438),  # Two years cost 80.
        ("2025-07-10", None, 1418),
        ("2030-01-10", None, 1398),
        ("2023-12-31", 2004, 1520),  # Under 21: K is 20 both times.
        ("2023-12-31", 2010, 1524),
    ],
)
def test_ttr_after_a_break_and_for_juniors(returns, born, rating):
    games = [Game.win("Ann", "Bob", date="2023-01-10"), Game.win("Ann", "Cy", date=returns)]
    start = [Start("Ann", 1500, birth_year=born), Start("Bob", 1500)]
    level = rate(games, "ttr", start=[*start, Start("Cy", 1500)]).history("Ann")["before"][1]
    assert rate(games, "ttr", start=[*start, Start("Cy", level)])["Ann"].rating == rating


def test_a_season_under_one_event_name_is_pointed_out():
    games = [Game.win("Ann", "Bob", date=day, event="League") for day in ("2026-01-10", "2026-02-10")]
    with pytest.warns(ElokitWarning, match="'League' runs for 32 days"):
        rate(games, "ttr", start={"Ann": 1500, "Bob": 1500})


@pytest.mark.parametrize(("rounds", "sizes"), [(16, [16]), (17, [9, 8]), (35, [18, 17]), (38, [13, 13, 12])])
def test_scrabble_segments(rounds, sizes):
    segments = [naspa.segment_of(round_, rounds) for round_ in range(1, rounds + 1)]
    assert segments == [segment for segment, size in enumerate(sizes) for _ in range(size)]


def test_a_prediction_takes_the_length(tmp_path):
    (tmp_path / "games.csv").write_text("winner,loser,length\nCy,Di,1\n")
    (tmp_path / "start.csv").write_text("player,rating\nAnn,1800\nBob,1500\n")
    call = ["predict", tmp_path / "games.csv", "Ann", "Bob", "--rules", "fibs", "--start", tmp_path / "start.csv"]
    rows = run(*call, "--details", "length=9", "--format", "csv").rows
    assert float(rows[0]["win"]) == approx(0.738, abs=0.0005)  # From fibs-win-table.
    with pytest.raises(UsageError, match="They take length"):
        calc([1500, 1500], "fibs", details={"lenght": 9})
