import os
import subprocess
import sys

import pytest

from elokit import Game, rate, rules
from elokit.engine.compiled import shapes
from elokit.engine.compiled.cache import LoopCache, sources_digest
from elokit.engine.compiled.loops import compiled_loop
from elokit.systems import kernel

# Prints Ann's rating after one game, by a loop compiled for that game's shape, and whether it came from the cache.
JOB = """
import sys, elokit
from elokit.engine import replay
from elokit.engine.compiled.loops import compiled_loop
replay.Replay.repays_own_loop = True
ratings = elokit.rate([elokit.Game.ranked([side.split("+") for side in sys.argv[1:]])], "elo")
print(ratings["Ann"].rating, bool(compiled_loop(ratings.rules.kernel)._cache_hits))
"""
SHAPES = [["Ann", "Bob"], ["Bob+Cy", "Ann+Di"]]


def side_by_side(cache):
    environment = os.environ | {"XDG_CACHE_HOME": str(cache), "ELOKIT_COMPILE": "always"}
    calls = [[sys.executable, "-c", JOB, *sides] for sides in SHAPES]
    jobs = [subprocess.Popen(call, env=environment, stdout=subprocess.PIPE, text=True) for call in calls]
    return [job.communicate()[0].split() for job in jobs]


def test_first_runs_at_once_and_a_damaged_cache_change_no_rating(tmp_path):
    # Between equals, K = 32 moves each player by 16.
    assert side_by_side(tmp_path) == [["1516.0", "False"], ["1484.0", "False"]]
    assert side_by_side(tmp_path) == [["1516.0", "True"], ["1484.0", "True"]]
    first, second = (tmp_path / "elokit").iterdir()
    sound = first.read_bytes()
    middle = len(sound) // 2
    first.write_bytes(sound[:middle] + bytes([sound[middle] ^ 1]) + sound[middle + 1 :])
    second.write_bytes(sound)
    assert side_by_side(tmp_path) == [["1516.0", "False"], ["1484.0", "False"]]


@pytest.mark.parametrize("trouble", ["no folder", "empty file"])
def test_trouble_with_the_cache_is_only_a_miss(trouble, tmp_path, monkeypatch):
    monkeypatch.setenv("ELOKIT_COMPILE", "always")
    rate([Game.win("Ann", "Bob")], "elo")
    loop, cache = compiled_loop(rules("elo").kernel), LoopCache(rules("elo").kernel)
    signature, result = next(iter(loop.overloads.items()))
    if trouble == "no folder":
        (tmp_path / "elokit").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cache.save_overload(signature, result)
    if trouble == "empty file":
        (tmp_path / "elokit").mkdir(exist_ok=True)
        cache._path(signature, loop.targetctx.codegen()).write_bytes(b"")
    assert cache.load_overload(signature, loop.targetctx) is None


def test_the_key_covers_the_shapes_and_imported_constants(tmp_path, monkeypatch):
    elo = rules("elo").kernel
    keys = {sources_digest(elo), sources_digest(rules("weng-lin").kernel)}
    (tmp_path / "shapes.py").write_text("changed")
    monkeypatch.setattr(shapes, "__file__", str(tmp_path / "shapes.py"))
    keys.add(sources_digest(elo))
    monkeypatch.setattr(kernel, "LN_10", 2.0)
    assert len({*keys, sources_digest(elo)}) == 4
