"""Several workers from one command."""

import json
import os
import signal

import httpx

from elokit.league.league import League
from tests.league.support import servers
from tests.server.api.support import bearer, win


def test_workers_share_the_league_and_the_metrics_and_one_that_dies_is_replaced(tmp_path):
    with League.open(tmp_path / "club.db") as league:
        headers = bearer(league.add_token("admin")) | {"Connection": "close"}
    with (
        servers([tmp_path / "club.db", "--workers", "2", "--request-log"]) as ((process, url),),
        httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client,
    ):

        def record():
            assert client.post("/api/v1/games", json=win("Ann", "Bob")).status_code == 201
            return json.loads(process.stderr.readline())["process"]

        os.kill(first := record(), signal.SIGKILL)
        assert "Starting another" in process.stderr.readline()
        assert record() != first
        counted = 'elokit_requests_total{method="POST",route="/api/v1/games",status="201"} 2.0'
        assert counted in client.get("/metrics").text
        process.terminate()
        assert process.wait(60) == 0
        assert "Traceback" not in process.stderr.read()
