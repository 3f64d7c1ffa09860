"""A real scheduler and two worker processes, all on this machine."""

import dataclasses
import multiprocessing
import os
import socket
import time
from concurrent.futures import ProcessPoolExecutor

import pytest

from elokit import ElokitError, UsageError, rate, rules
from elokit.analysis.cluster import connected, sharing
from elokit.api.backtest import backtest
from elokit.api.tune import tune
from elokit.model import progress
from tests.analysis.sports import as_csv, league, season_games
from tests.support import run

distributed = pytest.importorskip("distributed")
GAMES = league("goals", seasons=1, rounds=16)


def local_cluster(workers):
    loopback = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    return distributed.LocalCluster(n_workers=workers, threads_per_worker=1, silence_logs=50, **loopback)


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as started:
        yield started


def test_results_equal_the_local_ones(cluster):
    pools = [dataclasses.replace(game, pool="ab"[i % 2]) for i, game in enumerate(GAMES)]
    resampled = rules("bradley-terry", intervals="bootstrap", resamples=40)
    rivals = ["elo", "kalman", "bradley-terry"]
    with connected(cluster.scheduler_address) as executor:
        assert backtest(GAMES, rivals, executor=executor).scores.equals(backtest(GAMES, rivals).scores)
        assert rate(pools, "kalman", executor=executor) == rate(pools, "kalman")
        assert rate(GAMES, resampled, executor=executor) == rate(GAMES, resampled)


def test_workers_read_many_large_files(cluster, tmp_path, monkeypatch):
    paths = [tmp_path / f"{month}.csv" for month in (1, 2, 3)]
    for month, path in enumerate(paths, start=1):
        path.write_text("date,winner,loser\n" + "".join(f"2026-0{month}-01,P{n % 7},Q{n % 5}\n" for n in range(5000)))
    whole = rate(paths)
    monkeypatch.setattr("elokit.api.streaming.LARGE_BYTES", 1000)
    monkeypatch.setattr("elokit.formats.streams.stream.BATCH_BYTES", 30_000)
    monkeypatch.setattr("elokit.formats.streams.one_file._parts", None)  # So that none can be read here.
    with connected(cluster.scheduler_address) as executor:
        assert rate(paths, executor=executor) == whole


def test_the_command_line_uses_the_cluster(cluster, tmp_path):
    call = [
        "backtest",
        as_csv(season_games("goals", seasons=1), tmp_path / "a.csv"),
        "--rules",
        "elo",
        "--format",
        "csv",
    ]
    assert run(*call, "--cluster", cluster.scheduler_address).rows == run(*call).rows


def copy_in_use(value, item):
    """The process, and a mark that only this copy of the value bears."""
    return os.getpid(), value.setdefault("mark", os.urandom(8))


def test_each_worker_keeps_one_copy_of_the_games(cluster):
    with connected(cluster.scheduler_address) as executor, sharing({}, executor) as spread:
        seen = {*spread(copy_in_use, range(30)), *spread(copy_in_use, range(30))}
    assert len(seen) == len({process for process, _ in seen})


def test_a_pool_of_processes_serves_too():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert tune(GAMES, vary=["k"], executor=executor).rules == tune(GAMES, vary=["k"]).rules


def test_tuning_survives_a_killed_worker(cluster):
    victims = [next(iter(cluster.workers.values())).pid]

    def kill_once(task, done, total):
        if task == "Tuning" and victims:
            os.kill(victims.pop(), 9)

    token = progress.listener.set(kill_once)
    try:
        with connected(cluster.scheduler_address) as executor:
            remote = tune(GAMES, executor=executor)
    finally:
        progress.listener.reset(token)
    assert not victims
    assert remote.rules == tune(GAMES).rules


def test_an_unreachable_cluster_says_so():
    with socket.socket() as held:  # Bound but not listening, so nobody else can be at this port.
        held.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{held.getsockname()[1]}"
        with (
            pytest.raises(ElokitError, match=f"no Dask scheduler answers at {address}"),
            connected(address, timeout=0.3),
        ):
            pass


def test_a_cluster_without_workers_says_so():
    with (
        local_cluster(0) as empty,
        pytest.raises(ElokitError, match="no workers"),
        connected(empty.scheduler_address, timeout=1),
    ):
        pass


@pytest.mark.parametrize("address", ["", "http://127.0.0.1:1", "127.0.0.1:port", "127.0.0.1:99999"])
def test_a_malformed_address_is_refused_before_connecting(address):
    with pytest.raises(UsageError, match="not a cluster's address"), connected(address):
        pass


def test_losing_the_scheduler_is_an_error_and_not_a_wait():
    with local_cluster(1) as doomed, connected(doomed.scheduler_address, timeout=1) as executor:
        pending = executor.submit(time.sleep, 2)
        doomed.close()
        with pytest.raises(ElokitError, match="could not finish"):
            pending.result(timeout=30)
