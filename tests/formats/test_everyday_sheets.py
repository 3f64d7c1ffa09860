"""Cousins of the usual layouts, as clubs keep them."""

import pytest

from tests.formats.reading import brief, games_in, refusal, worded

SWISS = "Ilka > Bram; Oda = Tovi; Tovi > Ilka"
RIGHT = {
    # Points so far are not the score.
    "White,Pts.,Result,Pts.,Black\nIlka,1,0 - 1,1,Bram\nTovi,2,½ - ½,1,Oda": "Bram > Ilka; Tovi = Oda",
    "Home,Away,HG,AG,Result\nUlm,Bonn,1,0,1-0": "Ulm 1 > Bonn 0",
    "Home,Away,Home Points,Away Points,Score\nUlm,Bonn,0,3,1-4\nKiel,Ulm,1,1,2-2": "Bonn 4 > Ulm 1; Kiel 2 = Ulm 2",
    # A winner and scores.
    "Game,Player,Score,Winner\n1,Ilka,6,\n1,Bram,10,x\n1,Tovi,8,": "Bram 10 > Tovi 8 > Ilka 6",
    "Game,Player,Score,Won\n1,Ilka,9,no\n1,Bram,9,yes\n1,Tovi,8,no": "Bram 9 > Ilka 9 > Tovi 8",
    "Game,Player,Score,Won\n1,Ilka,6,no\n1,Bram,2,yes\n1,Tovi,8,no": "Bram 2 > Ilka 6 = Tovi 8",
    # Wide sheets.
    "Date,Ilka,Max,Winning Score,Rake\n2026-01-05,6,9,9,2": "Max 9 > Ilka 6",
    "Name,Dec,Jan,Feb,Total\nIlka,3,2,1,6\nBram,1,4,2,7": "Ilka 3 > Bram 1; Bram 4 > Ilka 2; Bram 2 > Ilka 1",
    "Game,April,May,June\n1,30,20,10": "April 30 > May 20 > June 10",
    "Date,Ilka Score,Bram Score,Winner\n2026-01-05,6,9,Bram": "Bram 9 > Ilka 6",
    "Date,Ilka,Ilka Total,Bram,Bram Total\n2026-01-05,6,60,9,50": "Bram 9 > Ilka 6",
    "Date,ilka_rank,ilka_pts,bram_rank,bram_pts\n2026-01-05,2,6,1,9": "bram 9 > ilka 6",
    "Date,Ilka,Ilka Varn,Oda Place\n2026-01-05,6,9,7": "Ilka Varn 9 > Oda Place 7 > Ilka 6",
    # Last place.
    "Winner,Second,Loser\nIlka,Bram,Tovi": "Ilka > Bram > Tovi",
    "1st,2nd,3rd,Last\nIlka,Bram,Tovi,Oda": "Ilka > Bram > Tovi > Oda",
    "1st,2nd,3rd,Last\nIlka,Bram,Tovi,Tovi": "Ilka > Bram > Tovi",
    # Swiss crosstables.
    "Rk,Name,1.Rd,2.Rd,Pts\n1,Ilka,2w1,3b0,1\n2,Bram,1b0,4w+,1\n3,Tovi,4b½,1w1,1.5\n4,Oda,3w½,2b-,0.5": SWISS,
    "No,Name,R1,R2\n3,Tovi,=B4,+W1\n1,Ilka,+W2,-B3\n2,Bram,-B1,bye\n4,Oda,=W3,": "Oda = Tovi; Ilka > Bram; Tovi > Ilka",
    "Name,Rd 1,Rd 2,Total\nIlka,W2,L3,1\nBram,L1,H,0.5\nTovi,B,W1,2": "Ilka > Bram; Tovi > Ilka",
    # Other words.
    "Begegnung;Ergebnis\nRot-Weiss Ulm - Bonn 04;1:3": "Bonn 04 3 > Rot-Weiss Ulm 1",
    "Won By,Lost By\nIlka,Bram": "Ilka > Bram",
    "Winner,Loser,Won by\nIlka,Bram,pin": "Ilka > Bram",
    "Player 1,Player 2,Loser\nIlka,Bram,Ilka\nIlka,Oda,Oda\nOda,Bram,draw": "Bram > Ilka; Ilka > Oda; Oda = Bram",
    "Player A,Player B,Did A win?\nIlka,Bram,No": "Bram > Ilka",
    "Team,Opponent,W/D/L\nUlm,Bonn,L": "Bonn > Ulm",
    "Home,HG,AG,Away\nUlm,1,2,Bonn\nKiel,P,P,Ulm": "Bonn 2 > Ulm 1",
    "Match\nUlm 46 1-2 Bonn\nKiel 3 : 0 Ulm 46": "Bonn 2 > Ulm 46 1; Kiel 3 > Ulm 46 0",
    'Player 1,Player 2,Games\nIlka,Bram,"11-7, 9-11, 8-11"': "Bram 2 > Ilka 1",
    "Session,Name,Buy In,Profit/Loss\n1,Ilka,$60,-$30\n1,Bram,$20,$30": "Bram 30 > Ilka -30",
    "Player,Finished,Knockouts\nIlka,2nd,3\nBram,1st,1": "Bram > Ilka",
    "Table,Team,Total\n1,Owls,18\n2,Cats,29": "Cats 29 > Owls 18",
    "White,Black,Result\nIlka,Bram,White resigned\nIlka,Oda,Draw by repetition\nOda,Bram,1-0 on time": (
        "Bram > Ilka; Ilka = Oda; Oda > Bram"
    ),
    "system_a,system_b,verdict\nm/x,m/y,B>>A\nm/x,m/z,A=B\nm/z,m/y,[[A>B]]": "m/y > m/x; m/x = m/z; m/z > m/y",
    "generator_1,generator_2,preference\nelm,oak,2.0\nelm,ash,1.5": "oak > elm; elm = ash",
    "left,right,vote\nelm,oak,rightvote\nelm,ash,Both are good": "oak > elm; elm = ash",
}


@pytest.mark.parametrize(("text", "games"), RIGHT.items())
def test_the_right_reading(text, games):
    assert brief(games_in(text)) == games


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("Name,R1\nIlka,W2\nBram,W1", "line 2: 'W2' under 'R1' does not match"),
        ("Player 1,Player 2,Games\nIlka,Bram,1", "--column result="),
        ("Player,Finished\nIlka,1\nBram,0", "--column place="),
        ("Home,HG,AG,Away\nUlm,1,2,Bonn\nKiel,P,1,Ulm", "line 3"),
    ],
)
def test_what_cannot_be_known_stops(text, said):
    assert said in refusal(text)


def test_ratings_written_into_names_are_noted():
    games = games_in("White,Black,Result\nIlka (1500),Bram (1600),0-1\nBram (1608),Ilka (1492),1-0")
    assert any("are two players" in note for note in games.notes)


def test_several_losers_are_noted_and_the_option_named_ranks_them():
    text = "Winner,Loser 1,Loser 2\nIlka,Bram,Tovi"
    assert any("place=Winner,Loser 1,Loser 2" in worded(note) for note in games_in(text).notes)
    assert brief(games_in(text, column={"place": "Winner,Loser 1,Loser 2"})) == "Ilka > Bram > Tovi"
