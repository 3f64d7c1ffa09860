"""Real server processes: many writers, a kill in mid-write, the demo, and the guide's requests."""

import json
import random
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from fastapi.testclient import TestClient

from elokit.league.league import League
from elokit.server.app import create_app
from tests.league.support import DATABASES, new_address, servers
from tests.server.api.support import bearer, win
from tests.support import ROOT, run

CLIENTS, GAMES_EACH = 8, 20


@pytest.mark.parametrize("database", DATABASES)
def test_eight_clients_two_servers_and_a_kill_lose_nothing_and_rate_nothing_twice(database, tmp_path):
    address = new_address(database, tmp_path)
    with League.open(address) as league, servers([address], [address]) as ((doomed, first), (_, second)):
        headers, acknowledged, created, cut_off = bearer(league.add_token("reporter")), [], [], []
        under_way = threading.Event()

        def play(number):
            chance = random.Random(number // 2)  # Clients come in pairs, who send the same games to either server.
            with httpx.Client(headers=headers, timeout=120, trust_env=False) as client:
                for turn in range(GAMES_EACH):
                    day = f"2026-03-{chance.randint(1, 28):02}"
                    game = win(*chance.sample("ABCDEF", 2), id=f"{number // 2}.{turn}", date=day)
                    try:
                        answer = client.post(f"{(first, second)[number % 2]}/api/v1/games", json=game)
                    except httpx.TransportError:
                        cut_off.append(game["id"])
                        answer = client.post(f"{second}/api/v1/games", json=game)
                    assert answer.status_code in (200, 201), answer.text
                    acknowledged.append(game["id"])
                    created.extend([game["id"]] * (answer.status_code == 201))
                    if number % 2 == 0 and turn == GAMES_EACH // 3:
                        under_way.set()

        with ThreadPoolExecutor(CLIENTS) as threads:
            clients = [threads.submit(play, number) for number in range(CLIENTS)]
            under_way.wait(120)
            doomed.kill()
            doomed.wait()
            so_far = set(acknowledged)
            assert so_far <= {game.id for game in league.games()}
            for client in clients:
                client.result()

        assert cut_off
        assert len(created) == len(set(created))
        assert sorted(game.id for game in league.games()) == sorted(set(acknowledged))
        assert league.standings()["games"].sum() == CLIENTS * GAMES_EACH  # Half as many games, of two players each.
        assert league.verify() == []


def test_the_demo_has_a_ladder_and_a_weekly_race_and_stops_cleanly(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with servers(["--demo"]) as ((process, url),), httpx.Client(base_url=f"{url}/api/v1", trust_env=False) as client:
        assert client.get("/standings").json()["total"] == 10
        assert client.get("/boards/quiz").json()["total"] == 10
        token = re.search(r"elokit_\S+", process.said)[0]
        assert client.delete("/games/game-1", headers=bearer(token)).json()["moved"]
        process.terminate()
        assert (process.wait(60), process.stderr.read()) == (0, "")
    assert list(tmp_path.iterdir()) == []


def test_a_bad_call_is_explained(tmp_path):
    assert run("serve").code == 2
    assert "no league" in run("serve", tmp_path / "typo.db").err
    League.open(tmp_path / "club.db").close()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in run("serve", tmp_path / "club.db", "--port", taken.getsockname()[1]).err


EXCHANGE = re.compile(
    r"```http\n(?P<method>\w+) (?P<path>\S+)\n(?:Authorization: Bearer \$(?P<role>\w+)\n)?(?:Content-Type: .*?\n)?"
    r"(?P<body>.*?)```\n+```http\nHTTP/1.1 (?P<status>\d+).*?\n(?P<answer>.*?)```",
    re.DOTALL,
)


def is_part_of(shown, real):
    """The guide leaves out fields and rounds numbers."""
    if isinstance(shown, dict):
        return all(is_part_of(value, real[name]) for name, value in shown.items())
    if isinstance(shown, list):
        return len(shown) == len(real) and all(map(is_part_of, shown, real))
    return shown == (round(real, 2) if isinstance(real, float) else real)


def test_the_guides_requests_get_the_guides_answers(tmp_path):
    text = (ROOT / "docs" / "guides" / "game-backend.md").read_text(encoding="utf-8")
    exchanges = list(EXCHANGE.finditer(text))
    assert len(exchanges) * 2 == text.count("```http") > 0
    with League.open(tmp_path / "arena.db", rules="elo", exact_names=True) as league:
        headers = {role.upper(): bearer(league.add_token(role)) for role in ("reporter", "admin")}
        client = TestClient(create_app(league), base_url="http://127.0.0.1")
        for step in exchanges:
            body = json.loads(step["body"].strip() or "null")
            answer = client.request(step["method"], step["path"], json=body, headers=headers.get(step["role"]))
            assert answer.status_code == int(step["status"]), answer.text
            assert is_part_of(json.loads(step["answer"].strip() or "{}"), answer.json()), answer.text
