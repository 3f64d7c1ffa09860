"""Roles from what columns hold. Each form is filled with the same invented games, whose winners are known."""

import random

import pytest

from tests.formats.reading import brief, games_in, refusal

NAMES = ["Ann", "Bob", "Cyd", "Dot", "Eli", "Fay", "Gus", "Hal"]


def season():
    pick = random.Random(1)
    for n in range(24):
        a, b, c, d = pick.sample(NAMES, 4)
        low, second = pick.randrange(9), pick.randrange(2)
        x, y = (low, 10) if second else (10, low)
        decks = dict(zip("uv", pick.choices(["Fox", "Owl", "Elk"], k=2), strict=True))
        facts = {
            "n": n + 1,
            "day": f"2026-03-{n // 2 + 1:02}",
            "r": pick.randrange(1400, 1600),
            "low": low,
            "one": 1 - second,
        } | decks
        yield facts | dict(a=a, b=b, c=c, d=d, x=x, y=y, w=(a, b)[second], l=(b, a)[second], at=second, nr=second + 1)  # noqa: C408


def filled(header, form):
    return "\n".join([header, *(form.format(**game) for game in season())]).strip()


def winners(games):
    return [next(side.players for side in game.sides if side.place == 1) for game in games]


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("", "{a},{x},{b},{y}"),
        ("", "{day} {a} {x} {y} {b}"),
        ("", "{day},{w},{l}"),
        ("", "{w},{l},{low}"),
        ("", "{n},{a},{b},{w}"),
        ("", "{day};{a};{b};{x}:{y}"),
        ("", "{a},{b},{nr}"),
        ("", "{a},{b},{r},{r},{x},{y}"),
        ("", "{a},{u},{x},{b},{v},{y}"),
        ("Päivä,Koti,Vieras,Koti maalit,Vieras maalit", "{day},{a},{b},{x},{y}"),
        ("", "{a},{b},{x}-{y},{y}-{x},{x}-{y}"),
        ("Winner,Loser,Score", "Week {n},,\n{w},{l},10-{low}"),
        ("Who won the game?,Who lost the game?", "{w},{l}"),
        ("no,kuka,kills,won", "{n},{b},{y},{at}\n{n},{a},{x},{one}"),
        ("nap,egyik,másik,győztes", "{day},{a},{b},{w}"),
        ("p1,p2,elo1,s1,s2", "{a},{b},{r},{x},{y}"),
        ("home,away,home_name,away_name", "{x},{y},{a},{b}"),
        ("Player,For,Against,Opponent", "{a},{x},{y},{b}"),
        ("Team 1,Team 2,Result", "{a},{b},{w} won by 5 wickets"),
        ("Player 1,Player 2,Result", "{a},{b},{nr}"),
        ("Date,Winner,Loser", "{n} Mar,{w},{l}"),
        ("meccs,ki,pont", "m{n},{a},{x}\nm{n},{b},{y}"),
        ("Date,Player,Opponent,Points", "{day},{a},{b},{x}\n{day},{b},{a},{y}"),
        ("Player,Deck,Points", "{a},{u},{x}\n{b},{v},{y}\n"),
        ("", '{{"players": ["{a}", "{b}"], "scores": [{x}, {y}]}}'),
        ("", '{{"players": ["{a}", "{b}"], "winner": {at}}}'),
        ("", '{{"p1": "{a}", "p2": "{b}", "sets": [[{x}, {y}], [{x}, {y}]]}}'),
    ],
)
def test_singles(header, form):
    assert winners(games_in(filled(header, form))) == [(game["w"],) for game in season()]


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("", "{day},{a},{c},{b},{d},{x},{y}"),
        ("", "{a},{c},{x},{b},{d},{y}"),
        ("match,player1,player2,score", "{n},{a},{c},{x}\n{n},{b},{d},{y}"),
        ("team_a,team_b,score", "\"['{a}', '{c}']\",\"['{b}', '{d}']\",{x}-{y}"),
        ("p1,p2,p3,p4,winning_team", "{a},{c},{b},{d},{nr}"),
        ("team1,team2,partner1,partner2,opponent1,opponent2,score1,score2", "U,V,{a},{c},{b},{d},{x},{y}"),
        (
            "game,player,won",
            "{n},{a},{one}\n{n},{c},{one}\n{n},{b},{at}\n{n},{d},{at}",
        ),
    ],
)
def test_doubles(header, form):
    text = filled(header, form)
    assert winners(games_in(text)) == [(g["b"], g["d"]) if g["at"] else (g["a"], g["c"]) for g in season()]


@pytest.mark.parametrize(
    ("text", "games"),
    [
        ("Team,Sep 2026,Oct 2026|Owls,3,5|Cats,4,4", "Cats 4 > Owls 3; Owls 5 > Cats 4"),
        ("Date,Ann Place,Ann Kart,Bob Place,Bob Kart|2026-01-01,3,Fox,1,Fox", "Bob > Ann"),
        ("Winners,Score,Runners-up|Owls,1-1,Cats", "Owls > Cats"),
        ("Black,White,Result|Ann,Bob,B+3.5|Ann,Cy,W+R", "Ann > Bob; Cy > Ann"),
        ("Home,Away,Result|Us,B,Won|C,Us,Won|D,Us,Lost|Us,E,Lost", "Us > B; Us > C; D > Us; E > Us"),
        (
            "Date,Game,Player,VP|" + "|".join(f"2026-01-01,Go,{one}" for one in ("A,1", "B,2", "A,4", "B,3")),
            "B 2 > A 1; A 4 > B 3",
        ),
        ("Player,Place|A,1|B,2|B,1|A,2", "A > B; B > A"),
        ("E,S,W,N,Rk-E,Rk-S,Rk-W,Rk-N|Al,Bo,Cy,Di,2,1,4,3|Bo,Cy,Di,Al,1,2,3,4", "Bo > Al > Di > Cy; Bo > Cy > Di > Al"),
    ],
)
def test_other_habits(text, games):
    assert brief(games_in(text.replace("|", "\n"))) == games


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("Home,Away", "{a},{b}"),  # Fixtures.
        ("ki,mennyi,hol", "{a}{n},{x},{u}"),  # No name comes again.
        ("Attendance,Corners,Fouls", "{r}0,{x},{low}"),
    ],
)
def test_without_evidence_nobody_is_rated(header, form):
    assert "--column" in refusal(filled(header, form))


def test_a_faulty_first_row_is_not_lost_as_a_header():
    assert "line 1: 'ca. 1'" in refusal("2026-02-01,Ann,Bob,ca. 1\n" + filled("", "{day},{a},{b},{one}"))
