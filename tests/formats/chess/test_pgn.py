import gzip
import io
import random
import tracemalloc
from collections import Counter
from datetime import UTC, date, datetime

import numpy as np
import pytest

import elokit
from elokit.formats.chess import fields, pgn_scan
from elokit.formats.chess.pgn_bulk import distinct
from elokit.model.errors import DataError
from tests.support import shared


def game(white="Ann", black="Bob", result="1-0", moves="1. e4 e5 *", **tags):
    tags = {"White": white, "Black": black, "Result": result, **tags}
    return "".join(f'[{name} "{value}"]\n' for name, value in tags.items()) + (f"\n{moves}\n\n" if moves else "")


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "games.pgn").write_bytes(text.encode(encoding))
        return elokit.read(tmp_path / "games.pgn")

    return read


def pairs(games):
    return [tuple(side.players[0] for side in each.sides) for each in games]


@pytest.mark.parametrize(
    ("name", "counts"), [("uzchess_cup_2025", [12, 24, 9]), ("womens_world_rapid_2024", [244, 164, 197])]
)
def test_real_files_give_their_counts_packed_or_not(name, counts, tmp_path):
    path = shared(f"data/chess/{name}.pgn")
    (tmp_path / "packed.pgn.gz").write_bytes(gzip.compress(path.read_bytes()))
    for source in (path, tmp_path / "packed.pgn.gz"):
        results = Counter(each.sides[0].place - each.sides[1].place for each in elokit.read(source))
        assert [results[-1], results[0], results[1]] == counts


def test_a_broadcast_goes_by_its_rounds():
    games = elokit.read(shared("data/chess/uzchess_cup_2025.pgn")).in_order()
    assert [each.stage for each in games] == [str(round_) for round_ in range(1, 10) for _ in range(5)]
    assert {each.event for each in games} == {None}


def test_lichess_games_keep_their_time_and_ratings():
    games = elokit.read(shared("data/chess/lichess_first14.pgn"))
    assert (len(games), games[0].date) == (14, datetime(2023, 9, 18, 11, 31, 57, tzinfo=UTC))
    assert [side.listed for side in games[0].sides] == [(1827,), (1880,)]


@pytest.mark.parametrize(
    "moves",
    [
        '1. e4 {a note\n[White "Nobody"]\n[Black "Else"]\n[Result "1-0"]\n\nends} e5',
        "1. e4 {\n[%clk 0:03:00] } e5",
        '1. e4 ; { [White "Nobody"]\ne5',
        '%[White "Nobody"] {\n1. e4',
        '1. e4 {"quoted"} e5',
        "",
    ],
)
def test_moves_and_comments_hide_no_game_and_invent_none(moves, read):
    assert pairs(read(game(moves=moves) + game("Cy", "Dee", moves=moves))) == [("Ann", "Bob"), ("Cy", "Dee")]


def test_untidy_files(read):
    both = game() + game("Çy", "Dee")
    for text in (
        both.replace("\n", "\r\n"),
        both.replace("\n", "\r"),
        both.replace("\n", " "),
        both.replace("*\n\n", "*"),
        both.replace("\n", "\n\n"),
        both.replace(' "', '  "'),
    ):
        for encoding in ("utf-8-sig", "cp1252", "utf-16"):
            assert pairs(read(text, encoding)) == [("Ann", "Bob"), ("Çy", "Dee")]
    assert pairs(read(game(r"Ann \"Rook\" Lee", 'Bob "B" Ray'))) == [('Ann "Rook" Lee', 'Bob "B" Ray')]


def test_a_comment_that_swallows_games_is_refused(read):
    for last in ("1. d4", "1. d4 {fine}"):
        with pytest.raises(DataError, match=r"line 7.*not closed"):
            read(game() + game(moves="1. e4 {oops") + game(moves=last))


def test_results(read):
    games = read(
        "".join(game(result=r) for r in ("½-½", "0.5–0.5", "0:1", "+--", "--+", "0-0", "*"))
        + game(Termination="Time forfeit")
        + game("?")
    )
    found = [(each.sides[0].place, each.sides[1].place, each.forfeit) for each in games]
    assert found == [
        (1, 1, False),
        (1, 1, False),
        (2, 1, False),
        (1, 2, True),
        (2, 1, True),
        (1, 1, True),
        (1, 2, False),
    ]
    with pytest.raises(DataError, match="line 7: the result is '2-0'"):
        read(game() + game(result="2-0"))


def test_a_fide_id_outranks_the_spelling(read):
    games = read(
        game("Ding, Liren", WhiteFideId=1)
        + game("Liren, Ding", WhiteFideId=1)
        + game("Ding, Liren", WhiteFideId=2, BlackFideId="stockfish")
    )
    assert [white for white, _ in pairs(games)] == ["Ding, Liren", "Ding, Liren", "Ding, Liren (2)"]


def test_missing_dates_and_ratings(read):
    games = read(
        game(Date="1979.??.??", WhiteElo="?", BlackElo=0) + game(Date="????.??.??", UTCDate="2026.01.02", WhiteElo=1500)
    )
    assert [(each.date, each.sides[0].listed) for each in games] == [(None, ()), (date(2026, 1, 2), (1500,))]


@pytest.mark.parametrize("chunk", [97, 700, 2**20])
def test_the_quick_way_agrees_with_the_general_one_wherever_the_pieces_end(chunk, monkeypatch):
    dice = random.Random(chunk)
    moves = ["1. e4 e5", "1. e4 {a\n[%clk 1]} e5", "1. d4 {b} d5\n2. c4", ""]
    extras = [{}, {"WhiteElo": 1500, "ECO": "A00"}, {"Round": "", "UTCTime": "01:02:03"}]
    names = [f"Plâyer {'x' * dice.randrange(20)}" for _ in range(200)]
    text = "".join(game(name, moves=dice.choices(moves, [20, 1, 20, 1])[0], **dice.choice(extras)) for name in names)

    def scanned():
        tags, seconds, lines, moved, _ = pgn_scan.scan(io.BytesIO(text.encode()), "games.pgn")
        return (
            {tag: [column[n] for n in range(len(lines))] for tag, column in tags.items()},
            seconds.tolist(),
            lines.tolist(),
            moved.tolist(),
        )

    monkeypatch.setattr(fields, "CHUNK", chunk)
    monkeypatch.setattr(pgn_scan, "_GAMES_CODED_AT_ONCE", 50)
    quick = scanned()
    monkeypatch.setattr(pgn_scan, "regular_piece", lambda *_, **__: None)
    assert quick == scanned()
    assert quick[0]["White"] == [name.strip() for name in names]
    assert all(text.splitlines()[line - 1].startswith("[White ") for line in quick[2])


def test_distinct_texts_are_never_confused():
    texts = [f"{n % 3000:020}".encode() for n in range(9000)]
    values, codes = distinct(np.array(texts))
    assert (len(values), [values[code] for code in codes]) == (3000, texts)


def test_moves_are_not_held():
    stream = io.BytesIO(game(moves="1. e4 {[%clk 0:03:00]} e5 " * 2000).encode() * 800)
    tracemalloc.start()
    assert len(pgn_scan.scan(stream, "games.pgn").lines) == 800
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < stream.tell() / 4


@pytest.mark.parametrize(
    "first",
    [
        game().replace('[White "', '[White\n"'),
        game().replace('"Ann"]', '"Ann"\n]'),
        game().replace('"Ann"]', '"Ann"] {the host}'),
        game().replace('"Ann"]', '"Ann"]\n{the host,\nwho won}'),
        game(moves='1. e4 {see { also\n[Event "X"]\n} e5 1-0'),
    ],
)
@pytest.mark.parametrize("chunk", [9, 2**20])
def test_rare_but_legal_forms(first, chunk, read, monkeypatch):
    monkeypatch.setattr(fields, "CHUNK", chunk)
    assert pairs(read(first * 2 + game("Cy", "Dee"))) == [("Ann", "Bob"), ("Ann", "Bob"), ("Cy", "Dee")]


@pytest.mark.parametrize(
    ("moves", "is_rated"),
    [
        ("1. d4 1-0", False),
        ("1. d4 {waited until 2. o'clock; e5 was expected} 1-0", False),
        ("1-0", False),
        ("{no show} 1-0", False),
        ("1.d4 d5 1-0", True),
        ("1. d4 {a} 1... Nf6 1-0", True),
        ("41. Qh7# 1-0", True),
    ],
)
def test_a_game_in_which_black_never_moved_scores_but_is_not_rated(moves, is_rated, read):
    games = read(game(moves=moves, WhiteElo=1900, BlackElo=1900) + game("Cy", "Dee"))
    ann = elokit.chess_report(games).filter(player="Ann").row(0, named=True)
    assert (ann["points"], ann["change"], bool(games.notes)) == (1, 10 * is_rated, not is_rated)


def test_games_stay_rated_where_moves_are_not_kept_or_a_site_has_rated_them(read):
    for text in (
        game(moves="1-0") * 2,
        game(moves="") * 2 + game(),
        game(moves="1. e4 1-0", WhiteRatingDiff="+5") + game(),
    ):
        assert not any(each.forfeit for each in read(text))


@pytest.mark.parametrize(
    ("result", "tags", "points"),
    [
        ("1/2-0", {}, [0.5, 0]),
        ("0-½", {}, [0, 0.5]),
        ("0-0", {}, [0, 0]),
        ("1/2-1/2", {"Termination": "unplayed"}, [0.5, 0.5]),
    ],
)
def test_an_arbiters_ruling_gives_its_points_and_moves_no_rating(result, tags, points, read):
    table = elokit.chess_report(read(game(result=result, WhiteElo=1900, BlackElo=1800, **tags))).sort("player")
    assert (table["points"].to_list(), table["change"].to_list()) == (points, [0, 0])


def test_two_names_with_one_fide_id_are_pointed_out(read):
    games = read(game(WhiteFideId=7) + game("Zed", WhiteFideId=7))
    assert any("'Zed' as 'Ann' (7)" in note for note in games.notes)


@pytest.mark.parametrize("untidy", ["", '1. e4 {"quoted"} e5'])
@pytest.mark.parametrize(
    ("where", "kept"),
    [
        ("ECO=B90", "A"),
        ("eco!=B90", "BC"),
        ("WhiteElo>=2000", "B"),
        ("tc~40", "C"),
        ("Result=0-1", "B"),
        ("White=c", "C"),
        ("Round>=2", "BC"),
        ("date<2026-01-02", "A"),
    ],
)
def test_a_filter_sees_any_tag(where, kept, untidy, tmp_path):
    text = game("A", ECO="B90", Round="1.1", Date="2026.01.01", moves=untidy or "1. e4 e5")
    text += game("B", result="0-1", ECO="C50", WhiteElo=2100, Round="2.1", Date="2026.01.02")
    (tmp_path / "g.pgn").write_text(text + game("C", TC="40/60", Round="10.1", Date="2026.01.03"))
    assert [white for white, _ in pairs(elokit.read(tmp_path / "g.pgn", where=where))] == list(kept)
