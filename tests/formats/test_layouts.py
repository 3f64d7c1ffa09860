"""Layouts beyond the samples. In these tables, | ends a line."""

import datetime

import pytest

from elokit.model.errors import DataError, ElokitWarning, UsageError
from tests.formats.reading import brief, games_in, worded
from tests.support import run, shared


def table(text, **options):
    return games_in(text.replace("|", "\n"), **options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a,b,score|Ann,Bob,1|Ann,Cy,0.5|Bob,Cy,0", "Ann > Bob; Ann = Cy; Cy > Bob"),
        ("winner,loser|NA,007|007,None|null,nan", "NA > 007; 007 > None; null > nan"),
        ("winner,loser|A,B|B,A", "A > B; B > A"),
        ("a,b,winner|B,A,A|Draw,Tie,Tie", "A > B; Tie > Draw"),
        ("a,b,winner|1,2,2|2,3,2", "2 > 1; 2 > 3"),
        ("winner,loser,draw|Ann,Bob,|Bob,Cy,yes", "Ann > Bob; Bob = Cy"),
        ("a,b,winner,tie|Ann,Bob,Ann,0|Bob,Cy,,1", "Ann > Bob; Bob = Cy"),
        ("Home,Score,,Away|Ann,1,2,Bob", "Bob 2 > Ann 1"),
        ("Away,,,Home|Ann,1,2,Bob", "Bob 2 > Ann 1"),
        ("Home,Away,Score,Status|A,B,0-0,Scheduled|A,C,1-0,Final", "A 1 > C 0"),
        ("home,away,home_score,away_score,home_pens,away_pens|A,B,1,1,3,4|A,B,1,0,,", "A 1 = B 1*; A 1 > B 0"),
        (
            "home,away,home_score,away_score,home_penalties,away_penalties|A,B,1,1,3,4|A,B,1,0,2,7",
            "A 1 = B 1; A 1 > B 0",
        ),
        ("White,Black,Result|Ann,Bob,0-0|Ann,Cy,1-0 FF", "Ann = Bob forfeit; Ann > Cy forfeit"),
        ("model_1,model_2,preference|m,n,1|m,o,2", "m > n; o > m"),
        ("game,player,opponent,score|1,Ann,Bob,7|1,Bob,Ann,3", "Ann 7 > Bob 3"),
        ('Game,Winner,Players|Catan,Bob,"Ann, Bob, Cy"|Catan,,"Ann, Cy"', "Bob > Ann = Cy"),
        ("Date,Max,Bram|2026-01-01,3,5", "Bram 5 > Max 3"),
        ("p1,p2,p3,p4,score1,score2|A,B,C,D,10,3", "A+B 10 > C+D 3"),
        ("Ann,Bob|Bob,Ann|Ann,Cy", "Ann > Bob; Bob > Ann; Ann > Cy"),
        ("foo,bar,x,y|Ann,Bob,3,1|Bob,Cy,2,2", "Ann 3 > Bob 1; Bob 2 = Cy 2"),
        ("loser,winner|Ann,Bob", "Bob > Ann"),
        ("Sieger;Verlierer|Ann;Bob", "Ann > Bob"),
        ("Heim;Gast;Ergebnis|Ann;Bob;2:1 (1:1)|Bob;Cy;-:-|Cy;Ann;10:12", "Ann 2 > Bob 1; Ann 12 > Cy 10"),
        ("Heimmannschaft;Gastmannschaft;Heimtore;Gasttore|Ann;Bob;0;2", "Bob 2 > Ann 0"),
        ("Équipe domicile;Équipe extérieur;Buts domicile;Buts extérieur|Ann;Bob;1;1", "Ann 1 = Bob 1"),
        ("Local,Visitante,Resultado|Ann,Bob,0 - 3", "Bob 3 > Ann 0"),
        (
            "Div,HomeTeam,AwayTeam,FTHG,FTAG,FTR,HTHG,HTAG,HS,AS,B365H,B365A|E0,Ann,Bob,1,2,A,1,0,9,3,2,4",
            "Bob 2 > Ann 1",
        ),
        ("Home,Away,FTR|Ann,Bob,A|Ann,Cy,H|Bob,Cy,D", "Bob > Ann; Ann > Cy; Bob = Cy"),
        ("Home,Away,Result|Ann,Bob,2|Ann,Cy,1|Bob,Cy,X", "Bob > Ann; Ann > Cy; Bob = Cy"),
        ("Home,Score,Away,Score|Ann,1,Bob,2", "Bob 2 > Ann 1"),
        ("Player,Points,Player,Points|Ann,1,Bob,2", "Bob 2 > Ann 1"),
        ("Visitor/Neutral,PTS,Home/Neutral,PTS|Ann,99,Bob,101", "Bob 101 > Ann 99"),
        ("Away,Pts,Home,Pts|Ann,99,Bob,101", "Bob 101 > Ann 99"),
        ("Away,Score,Home|Ann,3-1,Bob", "Ann 3 > Bob 1"),
        ("Home,Away,Score|Ann,Bob,1-1 (3-4 pens)|Ann,Cy,2-1 aet|Cy,Bob,P-P", "Ann 1 = Bob 1*; Ann 2 > Cy 1"),
        ("Home,Away,Score|Ann,Bob,(4) 1–1 (3)", "Ann 1* = Bob 1"),
        ("a,b,score_a,score_b,shootout|Ann,Bob,1,1,Bob|Ann,Cy,2,0,", "Ann 1 = Bob 1*; Ann 2 > Cy 0"),
        ("a,b,score_a,score_b,winner|Ann,Bob,1,1,Bob|Ann,Cy,,,Cy", "Ann 1 = Bob 1*; Cy > Ann"),
        ("White,Black,Result|Ann,Bob,1-0|Bob,Cy,½-½|Cy,Ann,0-1|Cy,Bob,*", "Ann > Bob; Bob = Cy; Ann > Cy"),
        ("White,Black,Result|Ann,Bob,1/2-1/2|Bob,Cy,-/+|Di,BYE,1-0", "Ann = Bob; Cy > Bob forfeit"),
        ("white,white_rating,black,black_rating,result|Ann,1500,Bob,1600,0", "Bob > Ann"),
        ("white_id,black_id,winner|ann,bob,black|ann,cy,draw", "bob > ann; ann = cy"),
        ("p1,p2,score|Ann,Bob,6-4 3-6 7-6(5)", "Ann 2 > Bob 1"),
        ("p1,p2,winner,score|Ann,Bob,Bob,21-15|Ann,Cy,Ann,21-3", "Bob 21 > Ann 15; Ann 21 > Cy 3"),
        (
            "winner_id,winner_name,winner_rank_points,loser_id,loser_name,loser_rank_points,score,w_ace,l_ace|"
            "1,Ann,50,2,Bob,900,6-4 6-3,1,9|2,Bob,900,3,Cy,10,2-6 1-0 RET,1,2|1,Ann,50,3,Cy,10,W/O,,",
            "Ann 2 > Bob 0; Bob > Cy; Ann > Cy forfeit",
        ),
        ("Winner,Loser,WPts,LPts,W1,L1|Ann,Bob,50,900,6,4", "Ann > Bob"),
        ("Season,WTeamID,WScore,LTeamID,LScore|2020,11,70,12,60", "11 70 > 12 60"),
        ("Timestamp,Who won?,Who lost?|3/14/2026 9:01:02,Ann,Bob", "Ann > Bob"),
        ("Timestamp,Your name,Opponent's name,Your score,Opponent's score|3/14/2026,Ann,Bob,5,11", "Bob 11 > Ann 5"),
        ("player,opponent,result|Ann,Bob,W|Ann,Cy,L|Ann,Di,D", "Ann > Bob; Cy > Ann; Ann = Di"),
        ("player,opponent,result|Ann,Bob,win|Bob,Ann,loss|Ann,Bob,win|Bob,Ann,loss", "Ann > Bob; Ann > Bob"),
        ("Team,Opponent,GF,GA|Ann,Bob,1,2", "Bob 2 > Ann 1"),
        ("team1_player1,team1_player2,team2_player1,team2_player2,winner|A,B,C,D,team2", "C+D > A+B"),
        ("a1,a2,b1,b2,score_a,score_b|Ann,Bob,Cy,,10,2", "Ann+Bob 10 > Cy 2"),
        ("Red Attack,Red Defence,Blue Attack,Blue Defence,Blue Score,Red Score|A,B,C,D,10,2", "C+D 10 > A+B 2"),
        ("winner1,winner2,loser1,loser2|Ann,Bob,Cy,Di", "Ann+Bob > Cy+Di"),
        ("model_a,model_b,winner_model_a,winner_model_b,winner_tie|m,n,0,1,0|m,o,0,0,1", "n > m; m = o"),
        ("model_a,model_b,wins_a,wins_b,ties,both_bad|m,n,3,0,1,2", "m > n x3; m = n; m = n x2"),
        ("player1,score1,player2,score2,player3,score3|A,1,B,3,C,2|A,5,B,4,,", "B 3 > C 2 > A 1; A 5 > B 4"),
        ("Player 1,Player 2,Player 3,Winner|Ann,Bob,Cy,Cy", "Cy > Ann = Bob"),
        ("Gold,Silver,Bronze|Ann,Bob,Cy", "Ann > Bob > Cy"),
        ("Platz 1;Platz 2;Platz 3|Ann;Bob;Cy", "Ann > Bob > Cy"),
        ("First,Second,Third|Ann,Bob,Cy", "Ann > Bob > Cy"),
        ("game,side,player,score|1,x,Ann,3|1,y,Cy,1|1,x,Bob,3", "Ann+Bob 3 > Cy 1"),
        ("game,team,player,result|1,x,Ann,lost|1,y,Cy,won|1,x,Bob,lost", "Cy > Ann+Bob"),
        ("race,driver,team,pos|1,Ann,x,1st|1,Bob,x,T2|1,Cy,y,=2|1,Di,y,DNS", "Ann > Bob = Cy"),
        ("game,player,score|1,Ann,3|2,Cy,1|1,Bob,4|2,Di,0", "Bob 4 > Ann 3; Cy 1 > Di 0"),
        ("game,player,score|1,Ann,3|,Bob,4|2,Ann,5|,Bob,0", "Bob 4 > Ann 3; Ann 5 > Bob 0"),
        ("game,player,score|1,Ann,3|1,Bob,4|2,Ann,|2,Bob,", "Bob 4 > Ann 3"),
        (
            "date,game,player,score|2026-01-01,1,A,3|2026-01-01,1,B,4|2026-01-08,1,C,5|2026-01-08,1,D,0",
            "B 4 > A 3; C 5 > D 0",
        ),
        ("timestamp,team,score|2026-01-01 20:01,A,3|2026-01-01 20:03,B,4", "B 4 > A 3"),
        ("id,date,player,score|1,2026-01-01,A,3|2,2026-01-01,B,4", "B 4 > A 3"),
        ("game,player,place,score|1,A,1,70|1,B,2,70|1,C,3,75", "A 70 > B 70 > C 75"),
        ("game,player,winner|1,Ann,|1,Bob,x|1,Cy,", "Bob > Ann = Cy"),
        ("Name,Week 1,Week 2,Total|Ann,5,,5|Bob,7,3,10|Cy,0,4,4|Total,12,7,19", "Bob 7 > Ann 5 > Cy 0; Cy 4 > Bob 3"),
        ("Team,Round 1,Round 2,Total|Ann,5,1,6|Bob,2,3,5", "Ann 6 > Bob 5"),
        ("Game,Ann,Bob,Cy|Catan,10,7,|Azul,,50,61", "Ann 10 > Bob 7; Cy 61 > Bob 50"),
        ("Date,Ann,Bob,Cy|2026-01-01,W,L,|2026-01-02,,D,D", "Ann > Bob; Bob = Cy"),
        (",Ann,Bob,Cy|Ann,X,1,=|Bob,0,X,|Cy,=,,X", "Ann > Bob; Ann = Cy"),
        (",Ann,Bob|Ann,,1 ½|Bob,0 ½,", "Ann > Bob; Ann = Bob"),
        ("Home \\ Away,Ann,Bob|Ann,—,2–1|Bob,3–0,—", "Ann 2 > Bob 1; Bob 3 > Ann 0"),
        ("Name,Ann,Bob|Ann,,3:1|Bob,1:3,", "Ann 3 > Bob 1"),
        ("a,b,score|A/B,C/D,1|A/C,B/D,0", "A+B > C+D; B+D > A+C"),
        ("a,b,score|A & B,C & D,1|A & C,D & B,0", "A+B > C+D; D+B > A+C"),
        (
            'a,b,score|"Varn, Ilka","Varn, Bram",1|"Oster, Ilka","Oster, Bram",1',
            "Varn, Ilka > Varn, Bram; Oster, Ilka > Oster, Bram",
        ),
        ("model_a,model_b,winner|x/a,y/b,model_a|x/b,y/a,model_a", "x/a > y/b; x/b > y/a"),
        ("winner,loser|'=1+1,'-x|''@a,'tis", "=1+1 > -x; '@a > 'tis"),
    ],
)
def test_a_table_reads_without_options(text, expected):
    assert brief(table(text)) == expected


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("game,player,score|1,Ann,72|1,Bob,70", {"lower_wins": True}, "Bob 70 > Ann 72"),
        ("a,b,score_a,score_b|Ann,Bob,72,70", {"lower_wins": True}, "Bob 70 > Ann 72"),
        ("race,name,time|1,A,1:02.5|1,B,59.5", {"lower_wins": True, "column": {"score": "time"}}, "B 59.5 > A 62.5"),
        ("race,name,place|1,A,DNF|1,B,2|1,C,1|1,D,", {"dnf": "last"}, "C > B > A = D"),
        ("race,name,place|1,A,DNF|1,B,2|1,C,1|1,D,", {"dnf": "skip"}, "C > B"),
        ("Name,Week 1,Week 2|A,DNF,4|B,3,|C,5,6", {"dnf": "last"}, "C > B > A; C 6 > A 4"),
        ("x,y,z|Ann,Bob,0", {"column": {"a": "x", "b": "y", "result": "z"}}, "Bob > Ann"),
        ("x,y,z|Ann,Bob,0", {"column": {"a": "x", "b": "y", "score": "z"}}, "Bob > Ann"),
        ("Ann,Bob|Cy,Ann", {"no_header": True, "column": {"winner": 1, "loser": 2}}, "Ann > Bob; Cy > Ann"),
        ("a,b,winner,n|A,B,a,4|A,B,tie,0", {"column": {"count": "n"}}, "A > B x4"),
        ("Team,1,2|A,5,1|B,3,4", {"column": {"score": "1..2"}}, "A 5 > B 3; B 4 > A 1"),
        ("Game,Ann,Bob|1,1,2|2,2,1", {"column": {"place": "Ann..Bob"}}, "Ann > Bob; Bob > Ann"),
        ("p1,p2,p3|A,B,C", {"column": {"place": "p1..p3"}}, "A > B > C"),
        ("winner,loser|A+B,C+D", {"team_separator": "+"}, "A+B > C+D"),
        ("winner,loser|A/B,C/D|A/C,B/D", {"team_separator": "none"}, "A/B > C/D; A/C > B/D"),
        ("winner,loser|A/Bobby,C|Bob,A", {"alias": {"bobby": "Rob", "rob": "Bob"}}, "A+Bob > C; Bob > A"),
        ("winner,loser,year|A,B,999|B,C,1979|C,A,", {"where": ["year>=1979"]}, "B > C"),
        ("winner,loser,cup|A,B,x|B,C,Y|C,A,z", {"where": ["cup!=y,z"]}, "A > B"),
        ("winner,loser,date|A,B,14/3/2026 20:00|B,C,15/3/2026", {"where": ["date<=2026-03-14"]}, "A > B"),
        ("winner,loser,date|A,B,2025-03-14|B,C,2026-01-01", {"where": ["date>=2026"]}, "B > C"),
    ],
)
def test_a_table_reads_with_options(text, options, expected):
    assert brief(table(text, **options)) == expected


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("winner,loser|Ann,ann", "line 2: 'Ann' is in this game twice"),
        ("winner,loser|Ann,Bob|Ann,", "line 3: a player's name is empty"),
        ("a,b,score|Ann,Bob,1|Ann,,1", "line 3: a player's name is empty"),
        ("a,b,score|Ann,Bob,NaN", "line 2: 'NaN' under 'score'"),
        ("a,b,score|Ann,Bob,2", "line 2: '2' under 'score' is not a result"),
        ("a,b,winner|Ann,Bob,Z", "line 2: 'Z' under 'winner' is neither 'Ann' nor 'Bob'"),
        ("a,b,winner|Ann,Bob,0|Ann,Bob,1", "could mean either side"),
        ("a,b,score_a,score_b|Ann,Bob,3,", "blank is not 0"),
        ("a,b,score_a,score_b|Ann,Bob,inf,1", "not a usable number"),
        ("a,b,score_a,score_b,winner|Ann,Bob,3,1,Bob", "--lower-wins"),
        ("a,b,score,neutral|Ann,Bob,1,maybe", "neither yes nor no"),
        ("a,b,score|Ann,Bob,3-Jan", "not a result"),
        ("game,player,score|1,Ann,3|1,Bob,|1,Cy,2", "--dnf last"),
        ("game,player,score|1,Ann,3|1,Bob,2|2,Cy,2", "line 4: a game needs at least two sides"),
        ("game,side,player,score|1,x,Ann,3|1,x,Bob,2|1,y,Cy,2", "line 3: this result differs"),
        ("game,player,position,score|1,A,1,5|1,B,2,9|1,C,3,7", "rank the players differently"),
        ("game,player,score,shootout|1,A,1,yes|1,B,1,yes", "marks more than one side"),
        ("winner,loser,event|A,B,\u200d", "line 2: the text under 'event'"),
        ("player,score|Ann,3|Bob,2|Ann,1", "--column game="),
        ("Team,1,2|A,5,1|B,3,4", "score=FIRST..LAST"),
        ("Game,Ann,Bob|1,1,2|2,2,1", "places or points"),
        ("date,foo,bar,Apples,Pears|2026-01-01,Ann,Bob,3,1|2026-01-02,Cy,Di,2,2", "--column"),
        ("Team,W,L|Ann,3,1|Bob,1,3", "--column"),
        (",Ann,Bob|Ann,,1|Bob,1,", "'Ann' has '1' against 'Bob', who has '1'"),
        ("player,opponent,result|A,B,W|B,A,L|A,B,W", "told twice"),
        ("winner,loser", "no games"),
    ],
)
def test_a_table_that_cannot_be_trusted_is_refused(text, said):
    with pytest.raises(DataError) as refusal:
        table(text)
    assert said in worded(refusal.value)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"column": {"winer": "x"}}, "Did you mean 'winner'"),
        ({"column": {"date": "dya"}}, "no such column"),
        ({"column": {"side": "day"}}, "side is no role"),
        ({"where": ["day"]}, "no comparison"),
        ({"where": ["day>soon"]}, "a number or a date"),
    ],
)
def test_a_wrong_option_is_a_bad_call(options, said):
    with pytest.raises(UsageError, match=said):
        table("winner,loser,day|Ann,Bob,2026-01-01", **options)


def test_all_problems_come_together_and_can_be_skipped():
    text = "date,a,b,score|soon,A,B,1|2026-01-01,A,A,1|2026-01-01,A,B,7|2026-01-02,C,B,1"
    with pytest.raises(DataError) as refusal:
        table(text)
    assert [problem.line for problem in refusal.value.problems] == [2, 3, 4]
    with pytest.warns(ElokitWarning, match="(?s)line 2.*line 3.*line 4"):
        games = table(text, skip_bad=True)
    assert (brief(games), sorted(games.names)) == ("C > B", ["B", "C"])


def test_the_facts_of_a_game_are_kept():
    (game,) = table(
        "match_id,Date,Time,Home,Away,Score,Competition,Round,Season,Surface,pool|m7,14/03/26,19:30,A,B,1-0,Cup,F,26,Clay,men"
    )
    assert (game.id, game.kind, game.stage, game.season, game.pool) == ("m7", "Cup", "F", "26", "men")
    assert (game.date, game.details) == (
        datetime.datetime(2026, 3, 14, 19, 30, tzinfo=datetime.UTC),
        {"surface": "Clay"},
    )


@pytest.mark.parametrize(
    ("text", "at_home"),
    [
        ("a,b,score,neutral|A,B,1,FALSE|A,B,1,TRUE", ["A", ""]),
        ("away,home,away_score,home_score|A,B,1,2", ["B"]),
        ("team1,team2,result,home|X,Y,1,Y|X,Y,1,X|X,Y,1,", ["Y", "X", ""]),
        ("a,b,result,home|P,Q,1,a|P,Q,1,b", ["P", "Q"]),
        ("team,opponent,result,venue|P,Q,W,Away|P,R,W,Home|P,S,W,Neutral", ["Q", "P", ""]),
        ("winner,loser|A,B", [""]),
        ("model_a,model_b,winner|m,n,tie", [""]),
    ],
)
def test_who_is_at_home(text, at_home):
    assert ["".join(side.players[0] for side in game.sides if side.home) for game in table(text)] == at_home


def test_forty_unrelated_columns_are_ignored():
    extra = ",".join(f"stat {n}" for n in range(40))
    assert brief(table(f"{extra},winner,loser|{'7,' * 40}Ann,Bob")) == "Ann > Bob"


def test_formula_1_is_rated_with_options_only():
    races = shared("data/f1/race_results.csv")
    assert "--dnf" in run("rate", races, "--where", "season>=1979").err
    rows = run("read", races, "--where", "season>=1979", "--dnf", "last", "--format", "csv").rows
    first = [row for row in rows if row["game"] == "1"]  # Argentina 1979: Laffite won.
    assert (first[0]["date"], first[0]["player"], first[0]["score"]) == ("1979-01-21", "jacques-laffite", "-1")


def test_world_cup_line_ups_are_read_with_options_only():
    from elokit.api.inputs import read

    games = read(shared("data/lineups/world_cup_lineups.csv"), column={"a": "players1", "b": "players2"})
    assert len(games) == 1015
    assert {len(side.players) for game in games for side in game.sides} == {11}
    assert {game.pool for game in games} == {"men", "women"}
