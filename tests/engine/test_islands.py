import numpy as np
import pytest
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from elokit import Game, Games
from elokit.engine import islands


@pytest.mark.parametrize("size", [2, 3])
@pytest.mark.parametrize("count", [10, 60, 400])
def test_groups_are_the_graphs_components(size, count, monkeypatch):
    monkeypatch.setattr(islands, "_GAMES_AT_A_TIME", 16)
    random = np.random.default_rng(count)
    games = Games.of(Game.ranked(random.choice(120, size, replace=False).astype(str).tolist()) for _ in range(count))
    seats = games.player.reshape(-1, size)
    links = coo_array((np.ones(seats[:, 1:].size), (seats[:, :-1].ravel(), seats[:, 1:].ravel())), (120, 120))
    labels = connected_components(links, directed=False)[1][: len(games.names)]
    expected = sorted(np.flatnonzero(labels == label).tolist() for label in set(labels))
    assert sorted(group.tolist() for group in islands.islands(games)) == expected
