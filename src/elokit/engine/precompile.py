"""The program that `compiled.background` starts. It rates one game with compiled code, which leaves that cached."""

import faulthandler
import pickle
import sys

import numpy as np

from elokit.engine.compiled.background import MOST_SECONDS, lock_path
from elokit.engine.replay import Replay
from elokit.model.game import Game
from elokit.model.games import Games


def main() -> None:
    faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
    rules = pickle.load(sys.stdin.buffer)
    games = Games.of([Game.win("a", "b")])
    Replay(rules, games, np.tile(rules.newcomer(), (2, 1)), rules.new_pool()).output(compiled=True)
    lock_path().unlink(missing_ok=True)  # After a failure it stays, so that the next runs do not all try again.


if __name__ == "__main__":
    main()
