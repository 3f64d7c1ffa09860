"""Forms that clubs, offices and friends keep. Each is filled with the same invented games, whose winners are known."""

import json
import random

import pytest

from elokit import board, rules
from elokit.model.errors import DataError
from tests.formats.reading import brief, file, games_in, refusal
from tests.support import run

NAMES = ["Ann", "Bob", "Cyd", "Dot", "Eli", "Fay", "Gus", "Hal"]


def nights():
    pick = random.Random(1)
    for n in range(30):
        a, b, c, d = seated = pick.sample(NAMES, 4)
        low, second, points = pick.randrange(9), pick.randrange(2), pick.sample(range(20, 99), 4)
        x, y = (low, 10) if second else (10, low)
        yield dict(  # noqa: C408
            n=n + 1, day=f"2026-03-{n + 1:02}", a=a, b=b, c=c, d=d, x=x, y=y, low=low, nr=second + 1, p=points,
            w=(a, b)[second], l=(b, a)[second], wm=(c, d)[second], lm=(d, c)[second], k=pick.choices(range(6), k=4),
            best=seated[points.index(max(points))], deck=pick.choice(["Fox", "Owl", "Elk"]), AB="AB"[second],
            GP="GP"[second], PG="PG"[second], X=("X", "")[second], Y=("", "X")[second], star=("*", "")[second],
            other_star=("", "*")[second], net=[4 * one - sum(points) for one in points], seats=pick.sample("1234", 4),
            teams=",".join({a: "A", c: "A", b: "B", d: "B"}.get(name, "") for name in NAMES),
            ticks=",".join("x" * (name in seated) for name in NAMES),
        )  # fmt: skip


NIGHTS = list(nights())


def filled(header, form):
    return "\n".join([header, *(form.format(**night) for night in NIGHTS)]).lstrip()


def each_player(form):
    return "\n".join(form.replace("@", f"{{{seat}}}").replace("#", str(at)) for at, seat in enumerate("abcd"))


def check(content, winners, seats):
    games = games_in(content)
    found = [{name for side in game.sides if side.place == 1 for name in side.players} for game in games]
    assert found == [{night[key] for key in winners} for night in NIGHTS]
    assert (sorted(games.names), len(games.player)) == (NAMES, seats * len(NIGHTS))


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("Team 1,Result team 1,Team 2,Result team 2", "{a},{x}{star},{b},{y}{other_star}"),
        ("Player 1,Win,Player 2,Win", "{a},{X},{b},{Y}"),
        ("Jugador 1,Jugador 2,Resultado", "{a},{b},{GP}"),
        ("Suma,Local,goles_local,Otros,goles_visitante,marca", "{p[0]},{a},{x},{b},{y},{GP}"),
        ("date,team_i,team_j,score_i,score_j", "{day},{a},{b},{x},{y}\n{day},{a},{b},{x},{y}"),
        ("Date,B,W,Winner Name,Winner Side", "{day},{a},{b},{w},{AB}"),
        ("Eka,Toka,Aloittaja,Voittanut", "{a},{b},{a},{w}"),
        ("bout,Sabreur 1,Touches 1,Sabreur 2,Touches 2", "{a} vs {b} V{x} D{y},{a},{x},{b},{y}"),
        ("Player 1,Player 2,Score", "{a},{b},{x}/{y}"),
        ("Player 1,Player 2,Score", "{a},{b},{x}/{y} {x}/{y}"),
        ("Player 1,Player 2,Result", "{a},{b},{w} 10-{low}"),
        ("Player 1,,Player 2,\nName,Score,Name,Score", "{a},{x},{b},{y}"),
        ("Player 1,Player 2,Result", "{a},{b},{a} {x} - {y} {b}"),
        ("Player 1,Player 2,Result", "{a},{b},Winner: {w}"),
        ("Player 1,Player 2,Result", "{a},{b},Final {x}-{y}"),
        ("Player 1,Player 2,1st set,2nd set,3rd set", "{a},{b},{y}-{x},{x}-{y},{x}-{y}"),
        ("team1,team2,toss_winner,winning team name", "{a},{b},{l},{w}"),
        ("Team 1,Team 1 Score,Team 2,Team 2 Score,Winner", "{a},1{x}/{k[0]},{b},1{y}/{k[1]},{w}"),
        ("Team 1,Team 2,Score 1,Score 2", "{a},{b},{x},{y},windy"),
        ("Match,Score", "{a}-{b},{x}-{y}"),
        ("", "{a} ({x}) - ({y}) {b}"),
        ("", "{a} vs {b} - {w} wins"),
        ("", "Winner: {w}, Loser: {l}"),
        ("", "date={day} winner={w} loser={l}"),
        ("", "Date: {day}\nPlayer 1: {a}\nPlayer 2: {b}\nScore: {x}-{y}\n"),
    ],
)
def test_singles(header, form):
    check(filled(header, form), ["w"], 2)


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("WO,WD,LO,LD,Score", "{w},{wm},{l},{lm},{low}"),
        ("win_off,win_def,lose_off,lose_def", "{w},{wm},{l},{lm}"),
        ("Winner,With,Loser,And", "{w},{wm},{l},{lm}"),
        ("P1,P2,P3,P4,Winner", "{a},{c},{b},{d},Team {nr}"),
        ("A1,A2,A3,B1,B2,B3,Winner", "{a},{c},-,{b},{d},-,{AB}"),
        (f"Score A,Score B,{','.join(NAMES)}", "{x},{y},{teams}"),
        ("A1,A2,B1,B2,A,B", "{a},{c},{b},{d},{x},{y}"),
        ("Team A,Team B,Score", "{a}-{c},{b}-{d},{x}-{y}"),
        ("Team A,Team B,Score", '"[{a}, {c}]","[{b}, {d}]",{x}-{y}'),
        ("match,player,team,winning_team", "{n},{a},A,{AB}\n{n},{c},A,{AB}\n{n},{b},B,{AB}\n{n},{d},B,{AB}"),
        (
            "match,player,team,goals,team_score",
            "{n},{a},A,{k[0]},{x}\n{n},{c},A,{k[1]},{x}\n{n},{b},B,{k[2]},{y}\n{n},{d},B,{k[3]},{y}",
        ),
        (
            "Data,Giocatore,Autogol,Risultato_Squadra",
            "{day},{a},0,{GP}\n{day},{c},0,{GP}\n{day},{b},0,{PG}\n{day},{d},0,{PG}",
        ),
    ],
)
def test_doubles(header, form):
    check(filled(header, form), ["w", "wm"], 4)


@pytest.mark.parametrize(
    ("header", "form"),
    [
        (
            "East,South,West,North,East Score,South Score,West Score,North Score",
            "{a},{b},{c},{d},{p[0]},{p[1]},{p[2]},{p[3]}",
        ),
        ("Date,Results", '{day},"{a}: {p[0]}, {b}: {p[1]}, {c}: {p[2]}, {d}: {p[3]}"'),
        ("P1,P2,P3,P4", "{a} ({p[0]}),{b} ({p[1]}),{c} ({p[2]}),{d} ({p[3]})"),
        ("", "{day},{a},{b},{c},{d}\n,{p[0]},{p[1]},{p[2]},{p[3]}"),
        ("", "Game {n},,,,\nName,{a},{b},{c},{d}\nBirds,{k[0]},{k[1]},{k[2]},1\nTotal,{p[0]},{p[1]},{p[2]},{p[3]}\n"),
        (f"Date,Winner,{','.join(NAMES)}", "{day},{best},{ticks}"),
        ("date,name,result", each_player("{day},@,{net[#]}")),
        ("game,player,rank,winner,score", each_player("{n},@,{seats[#]},{best},{p[#]}")),
    ],
)
def test_games_of_four(header, form):
    check(filled(header, form), ["best"], 4)


@pytest.mark.parametrize(
    "record",
    [
        lambda g: {"teams": [[g["a"], g["c"]], [g["b"], g["d"]]], "scores": [g["x"], g["y"]]},
        lambda g: {"chiari": [g["a"], g["c"]], "scuri": [g["b"], g["d"]], "risultato": f"{g['x']}-{g['y']}"},
    ],
)
def test_two_lists_in_json_are_two_teams(record):
    check(json.dumps(list(map(record, NIGHTS))), ["w", "wm"], 4)


def statistics(*, with_total):
    rows = [(g["n"], g[seat], *parts, *[sum(parts)] * with_total) for g in NIGHTS for at, seat in enumerate("abcd")
            for parts in [(g["p"][at], g["k"][at], g["p"][at - 1] // 2, g["k"][at - 1] + 1)]]  # fmt: skip
    header = "number,player,birds,eggs,food,cards" + "," * with_total
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)]), rows


def test_the_column_that_adds_up_the_others_is_the_score():
    content, rows = statistics(with_total=True)
    assert games_in(content).score.tolist() == [row[-1] for row in rows]


def test_no_one_statistic_among_many_is_offered_as_the_result():
    with pytest.raises(DataError, match="nothing says which column is the result") as stop:
        games_in(statistics(with_total=False)[0])
    assert all("player" not in one.options["column"] for one in stop.value.candidates)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("AnnCorp,AnnScore,VictorCorp,VictorScore,CyCorp,CyScore\nFox,3,Owl,5,Elk,4", "Victor 5 > Cy 4 > Ann 3"),
        ("date,Ann,Bob,Cy\n2026-03-01,3,x,5\n2026-03-02,4,2,1", "Cy 5 > Ann 3; Ann 4 > Bob 2 > Cy 1"),
        ("home,away,home score,away score\nAyr,Rye,1 (3),1 (4)\nAyr,Rye,W,FF", "Ayr 1 = Rye 1*; Ayr > Rye forfeit"),
        ("home,away,home_goals,away_goals,home_shootout_goals,away_shootout_goals\nAyr,Rye,1,1,3,2", "Ayr 1* = Rye 1"),
        (
            "home,away,home score,away score,home points,away points\nAyr,Rye,313,292,,\nAyr,Rye,,,2,5\nRye,Ayr,,,0,0",
            "Ayr 313 > Rye 292; Rye > Ayr",
        ),
        ("home,away,result,winner\nCF Ashby,Rye,3:2,FC Ashby", "CF Ashby 3 > Rye 2"),
        ("a,b,score_a,score_b\nAnn,Bob,3,1\nAnn,Bob,2,4\n,,5,5", "Ann 3 > Bob 1; Bob 4 > Ann 2"),
        ("player,opponent,result\nAnn,Bob,Win\nAnn,Bye Allocated,Bye", "Ann > Bob"),
        ("date,name,buy in,cash out\n2026-03-01,Ann,100,80\n2026-03-01,Bob,20,40", "Bob 20 > Ann -20"),
    ],
)
def test_small_sheets(content, expected):
    assert brief(games_in(content)) == expected


def test_a_misspelt_winner_whom_the_score_belies_stops():
    assert "is neither" in refusal("home,away,result,winner\nCF Ashby,Rye,1:2,FC Ashby")


def test_a_rare_level_score_beside_a_winner_is_a_win():
    games = games_in("a,b,score_a,score_b,taken by\n" + "Ann,Bob,5,3,Ann\nCy,Ann,2,5,Ann\n" * 60 + "Ann,Bob,4,4,Bob")
    assert brief([games[len(games) - 1]]) == "Bob > Ann"


def test_several_rows_to_a_night_stop_with_a_filter_that_works():
    content = filled("Date,,Ann,Bob,Cyd", "{day},paid,20,20,20\n,won,{p[0]},{p[1]},{p[2]}")
    with pytest.raises(DataError, match="each game has 2 rows") as stop:
        games_in(content)
    scores = games_in(content, **stop.value.candidates[0].options).score
    assert scores.tolist() == [points for night in NIGHTS for points in night["p"][:3]]


def test_a_board_adds_up_a_sheet_of_weeks():
    sheet = file("Team,Week 1,Week 2,Week 3\nOwls,31,32,10\nFoxes,30,30,40\nElks,12,,20")
    table = board(sheet, rules("league-table", totals=True)).standings()
    assert list(zip(table["player"], table["points"], strict=True)) == [("Foxes", 100), ("Owls", 73), ("Elks", 32)]


def test_a_forecast_does_not_call_its_fixtures_skipped(tmp_path):
    (path := tmp_path / "season.csv").write_text("home,away,result\nAyr,Rye,2-1\nRye,Ayr,\n")
    forecast = run("forecast", path)
    assert "Rye" in forecast.out
    assert "skipped" not in forecast.err
    assert "skipped 1 game" in run("rate", path).err


def test_a_total_beats_a_part_of_the_score():
    header = "home,away,home_score_goals,home_score_behinds,home_score_total,"
    text = header + "away_score_goals,away_score_behinds,away_score_total\nAnn,Bob,10,2,62,9,15,69\n"
    assert brief(games_in(text)) == "Bob 69 > Ann 62"


def test_deviations_are_no_scores():
    rows = [f"{n['a']},{n['b']},{n['p'][0] + 200},{n['p'][1] + 200}" for n in nights()]
    assert "cannot tell" in refusal("\n".join(["deck1,deck2,rd1,rd2", *rows]))


@pytest.mark.parametrize("last", ["3/1", "draw by stalemate"])
def test_the_first_name_is_not_the_winner_where_a_column_may_say_otherwise(last):
    rows = [f"{n['day']},{n['a']},{n['b']},{last * (n['n'] % 3 == 0)}" for n in nights()]
    with pytest.raises(DataError):
        games_in("\n".join(rows))


def test_a_lone_1_may_mark_the_loser():
    rows = [",".join([n["day"], *("01"[name == n["a"]] for name in NAMES)]) for n in nights()]
    assert "If it marks the loser" in " ".join(games_in("\n".join([",".join(["date", *NAMES]), *rows])).notes)
