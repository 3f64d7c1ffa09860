"""Reading the tags of 100,000 games, beside python-chess."""

import random
import re

import chess
import chess.pgn
from harness import best_processes, best_seconds, duels, row, scratch_file, speed_row

import elokit

GAMES = 100_000
RESULTS = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1"}


def movetexts(plies):
    """Fifty legal games, which the file takes turns with."""
    seeded, texts = random.Random(0), []
    for _ in range(50):
        board = chess.Board()
        while board.ply() < plies and (moves := list(board.legal_moves)):
            board.push(seeded.choice(moves))
        texts.append(chess.Board().variation_san(board.move_stack))
    return texts


def pgn_file(name, dress=str):
    """The tags of a Lichess export, and 40 moves a game."""

    def write(path):
        seeded, moves = random.Random(0), [dress(text) for text in movetexts(80)]
        with path.open("w") as out:
            for number, (day, white, black, score) in enumerate(duels(GAMES).iter_rows()):
                tags = {"Event": "Rated Blitz game", "Site": f"https://example.org/{number:08}"}
                tags |= {"Date": f"{day:%Y.%m.%d}", "Round": "-", "White": white, "Black": black}
                tags |= {"Result": RESULTS[score], "UTCDate": f"{day:%Y.%m.%d}"}
                tags |= {"UTCTime": f"{seeded.randrange(24):02}:{seeded.randrange(60):02}:{seeded.randrange(60):02}"}
                tags |= {"WhiteElo": seeded.randrange(800, 2800), "BlackElo": seeded.randrange(800, 2800)}
                tags |= {"ECO": "C54", "TimeControl": "300+0", "Termination": "Normal"}
                out.writelines(f'[{tag} "{value}"]\n' for tag, value in tags.items())
                out.write(f"\n{moves[number % len(moves)]} {RESULTS[score]}\n\n")

    return scratch_file(name, write)


def rival(path):
    """read_headers skips the moves, and is its quickest way."""
    games = []
    with path.open() as file:
        while (tags := chess.pgn.read_headers(file)) is not None:
            games.append((tags["White"], tags["Black"], tags["Result"], tags["Date"]))
    return games


def race(task, path):
    ours, theirs = elokit.read(path), rival(path)
    assert len(ours) == len(theirs) and ours[-1].sides[0].players[0] == theirs[-1][0], "the two must agree"
    ours, theirs = best_seconds(lambda: elokit.read(path), lambda: rival(path), repeat=2)
    speed_row(task, ours, "python-chess", theirs, 12)


def main():
    path = pgn_file("games.pgn")
    annotated = pgn_file("clocks.pgn", lambda moves: re.sub(r"(?<!\.) ", " { [%clk 0:04:59] } ", moves))
    race("PGN tags, 100,000 games", path)
    race("The same, with a clock comment on every move", annotated)
    read = ["-c", "import sys, elokit; elokit.read(sys.argv[1])"]
    (_, plain), (_, long) = best_processes([*read, path], [*read, annotated], repeat=0)
    sizes = [f"{file.stat().st_size / 2**20:,.0f} MB file" for file in (annotated, path)]
    row(
        "Its peak memory",
        f"{long:,.0f} MB ({sizes[0]})",
        f"without: {plain:,.0f} MB ({sizes[1]})",
        f"{long / plain:.0%}",
        "no more",
        long <= 1.05 * plain,
    )


if __name__ == "__main__":
    main()
