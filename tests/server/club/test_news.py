"""Webhooks. The guard is tested as a function with a fake resolver, and delivery against a receiver on loopback."""

import asyncio
import hashlib
import hmac
import json
import re
import shutil
import ssl
import subprocess
import threading
import time
from datetime import UTC, date, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from fastapi.testclient import TestClient

from elokit import Game
from elokit.league import club_calls
from elokit.league.league import League
from elokit.league.writes.webhooks import RETRY_SECONDS, TURN_SECONDS
from elokit.model.errors import UsageError
from elokit.server import chores
from elokit.server.app import create_app
from elokit.server.news import delivery
from elokit.server.news.addresses import allowed_addresses
from elokit.server.news.messages import request_for
from tests.league.support import DATABASES, new_address
from tests.support import missing_program

PRIVATE = "127.0.0.1 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255 :: ::1"
PRIVATE += " fe80::1%eth0 fd00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1::"
PUBLIC = ["93.184.215.14", "2606:2800:21f::1", "64:ff9b::5db8:d70e"]


@pytest.mark.parametrize("address", PRIVATE.split())
def test_one_private_address_is_enough_to_refuse_a_host(address):
    def resolve(host):
        return [PUBLIC[0], address]

    with pytest.raises(UsageError, match="private address"):
        allowed_addresses("https://chat.invalid/x", allow_private=False, resolve=resolve)
    assert allowed_addresses("https://chat.invalid/x", allow_private=True, resolve=resolve) == [PUBLIC[0], address]


def test_public_hosts_are_allowed_and_unknown_ones_are_not():
    known = {"chat.invalid": PUBLIC, "gone.invalid": []}.get
    assert allowed_addresses("https://Chat.invalid:8443/x?y", allow_private=False, resolve=known) == PUBLIC
    with pytest.raises(UsageError, match="cannot be found"):
        allowed_addresses("https://gone.invalid/", allow_private=False, resolve=known)


@pytest.mark.parametrize(
    "url", ["", "chat.invalid", "ftp://a.invalid", "https://u@a.invalid", "https://a.invalid:x", "https://a.invalid/\n"]
)
def test_only_a_plain_web_address_is_taken(url):
    with pytest.raises(UsageError, match="not a web address"):
        allowed_addresses(url, allow_private=True, resolve=lambda host: PUBLIC)


NAMES = [
    "@everyone",
    "<!channel>",
    "<@123>",
    "**x**",
    "[a](https://x.invalid)",
    "www.x.invalid",
    ":smile:",
    "# x",
    "`x`",
]


@pytest.mark.parametrize("name", [*NAMES, "😀*" * 2_000])
def test_a_name_is_neither_a_mention_nor_markup(name):
    slack, discord = (json.loads(request_for(chat, {"text": name}, "00")[0]) for chat in ("slack", "discord"))
    assert (slack["mrkdwn"], discord["allowed_mentions"]) == (False, {"parse": []})
    assert not re.search("[<>]", slack["text"])
    assert not re.search(r"[*_~`|<>\[\]#\\]", re.sub(r"\\.", "", discord["content"]))
    for text in (slack["text"], discord["content"]):
        assert not re.search(r"@\w|://|:\w+:|\w\.\w", text)
        assert len(text.encode("utf-16-le")) <= 4_000
    assert name not in NAMES or re.sub(r"\\|\u200b", "", discord["content"]) == name


class Receiver(ThreadingHTTPServer):
    """It answers with each of `statuses` in turn, and then with 200, whenever `gate` is open."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.got, self.statuses = f"http://127.0.0.1:{self.server_port}/hook", [], []
        self.gate, self.called = threading.Event(), threading.Event()
        self.gate.set()

    def said(self, field="text"):
        return [json.loads(body)[field] for _, _, body in self.got]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.got.append((self.path, self.headers, self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.called.set()
        self.server.gate.wait(30)
        self.send_response(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with Receiver() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.gate.set()
        server.shutdown()


@pytest.fixture
def league(request, tmp_path):
    with League.open(new_address(getattr(request, "param", "sqlite"), tmp_path)) as league:
        yield league


@pytest.fixture
def clock(monkeypatch):
    """It begins on Wednesday 4 March 2026, and moves only a little unless it is set."""
    now = [datetime(2026, 3, 4, 12, tzinfo=UTC).timestamp()]

    def read():
        now[0] += 1e-3
        return now[0]

    monkeypatch.setattr(time, "time", read)
    return now


def send(league, servers=1):
    async def together():
        await asyncio.gather(*(delivery.deliver(league, "hook", allow_private=True) for _ in range(servers)))

    asyncio.run(together())


def test_results_and_corrections_arrive_signed_and_in_order(league, receiver):
    league.record(Game.win("Old", "News"))
    secret = league.set_webhook("hook", receiver.url)
    league.record(Game.scored({"Ann": 3, "Bob": 1}), id="g")
    league.record(Game.win("Cy", "Di"), preview=True)
    send(league)
    league.amend("g", Game.win("Bob", "Ann"))
    league.void("g")
    send(league)
    assert receiver.said() == [
        "Ann beat Bob 3–1\nAnn 1516 (+16), Bob 1484 (-16)",
        "Corrected: Bob beat Ann",
        "Taken back: Bob beat Ann",
    ]
    assert [[row["after"] for row in rows] for rows in receiver.said("changes")] == [[1516, 1484], [], []]
    for _, headers, body in receiver.got:
        assert headers["Elokit-Signature"] == f"sha256={hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()}"


def test_a_chat_hears_of_a_spreadsheet_in_one_line_and_not_of_a_waiting_result(league, receiver):
    league.set_webhook("hook", receiver.url, format="discord")
    league.record([Game.win("Ann", f"P{number}") for number in range(40)])
    league.configure(confirm_hours=1)
    league.report(Game.win("Ann", "P1"), "Ann")
    send(league)
    assert receiver.said("content") == ["40 results were added."]


def test_a_message_is_tried_again_so_many_times_and_no_redirect_is_followed(league, receiver, clock):
    league.set_webhook("hook", receiver.url)
    league.record([Game.win("Ann", "Bob"), Game.win("Cy", "Di")])
    receiver.statuses += [307] + [500] * len(RETRY_SECONDS)
    for tries, wait in enumerate(RETRY_SECONDS, 1):
        send(league, servers=2)
        clock[0] += wait - 1
        send(league)
        assert len(receiver.got) == tries
        clock[0] += 1
    assert league.webhooks()["fault"][0] == "it answered with status 500."
    send(league)
    assert [text[:3] for text in receiver.said()] == ["Ann"] * (len(RETRY_SECONDS) + 1) + ["Cy "]
    assert ({path for path, _, _ in receiver.got}, league.webhooks()["fault"][0]) == ({"/hook"}, "")


def test_nothing_is_sent_unless_the_guard_agrees_at_that_moment(league, receiver, monkeypatch):
    def refuse(url, *, allow_private):
        raise UsageError("refused.")

    monkeypatch.setattr(delivery, "allowed_addresses", refuse)
    league.set_webhook("hook", receiver.url)
    league.record(Game.win("Ann", "Bob"))
    send(league)
    assert (receiver.got, league.webhooks()["fault"][0]) == ([], "refused.")


@pytest.mark.parametrize(("host", "fault"), [("chat.invalid", ""), ("other.invalid", "it could not be reached.")])
def test_https_goes_to_the_checked_address_and_checks_the_hosts_name(league, tmp_path, monkeypatch, host, fault):
    if not shutil.which("openssl"):
        missing_program("needs openssl")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=chat -keyout key -out certificate"
    names = ["-addext", "subjectAltName=DNS:chat.invalid"]
    subprocess.run(["openssl", *request.split(), *names], cwd=tmp_path, check=True, capture_output=True)
    (own := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    monkeypatch.setattr(delivery, "_certificates", lambda: ssl.create_default_context(cafile=tmp_path / "certificate"))
    monkeypatch.setattr(delivery, "allowed_addresses", lambda url, allow_private: ["127.0.0.1"])
    with Receiver() as server:
        server.socket = own.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.handle_request, daemon=True).start()
        league.set_webhook("hook", f"https://{host}:{server.server_port}/hook")
        league.record(Game.win("Ann", "Bob"))
        send(league)
    assert league.webhooks()["fault"][0] == fault
    assert [headers["Host"] for _, headers, _ in server.got] == ([] if fault else [f"{host}:{server.server_port}"])


def test_a_receiver_that_never_answers_is_given_up_on(league, receiver, monkeypatch):
    monkeypatch.setattr(delivery, "SECONDS", 0.2)
    receiver.gate.clear()
    league.set_webhook("hook", receiver.url)
    league.record(Game.win("Ann", "Bob"))
    send(league)
    assert "did not answer" in league.webhooks()["fault"][0]


@pytest.mark.parametrize("league", DATABASES, indirect=True)
def test_several_servers_send_each_once_and_take_over_from_one_that_died(league, receiver, clock):
    league.set_webhook("hook", receiver.url)
    league.record([Game.win("Ann", "Bob", id=f"g{number}") for number in range(6)])
    assert club_calls.take_turn(league, "hook")  # And its server is never heard of again.
    send(league, servers=3)
    assert receiver.got == []
    clock[0] += TURN_SECONDS
    send(league, servers=3)
    assert [game["id"] for game in receiver.said("game")] == [f"g{number}" for number in range(6)]
    assert league.verify() == []


def test_writes_go_on_while_a_receiver_hangs_and_a_restart_loses_nothing(league, receiver, monkeypatch):
    monkeypatch.setattr(chores, "PAUSE_SECONDS", 0.02)
    headers = {"Authorization": f"Bearer {league.add_token('admin')}"}
    receiver.gate.clear()
    with TestClient(create_app(league, private_webhooks=True), headers=headers) as client:
        assert client.put("/api/v1/webhooks/hook", json={"url": receiver.url}).json()["secret"]
        league.record(Game.win("Ann", "Bob"), id="first")
        assert receiver.called.wait(30)
        league.record(Game.win("Cy", "Di"), id="second")
        assert (client.get("/api/v1/standings").json()["total"], len(receiver.got)) == (4, 1)
    receiver.gate.set()
    with TestClient(create_app(league, private_webhooks=True)):
        for _ in range(1_000):
            if len(receiver.got) < 3:
                time.sleep(0.02)
    assert [game["id"] for game in receiver.said("game")] == ["first", "first", "second"]


def test_the_digest_comes_once_on_monday_morning_by_the_leagues_clocks(league, receiver, clock):
    league.configure(title="Club", timezone="America/New_York")
    league.set_webhook("hook", receiver.url, results=False)
    league.record(Game.win("Ann", "Bob", date=date(2026, 3, 1)))  # The Sunday before.
    league.record(Game.win("Bob", "Ann", date="2026-03-09T02:00Z"))  # Still Sunday there.
    monday = datetime(2026, 3, 9, 13, tzinfo=UTC)  # Nine o'clock, the clocks having gone forward.
    for when, count in ((-1, 0), (1, 1), (2, 1), (8 * 24 * 60, 1)):  # In the last week nobody played.
        clock[0] = (monday + timedelta(minutes=when)).timestamp()
        send(league)
        assert len(receiver.got) == count
    # Bob, at 1484 against 1516, was expected to score 0.454, and so won 32 x 0.546 = 17.5.
    assert receiver.said()[0].splitlines()[2:] == [
        "1 game",
        "1 · Bob 1501",
        "2 · Ann 1499",
        "Climber: Bob, +17",
        "Upset: Bob beat Ann, when expected to score 45%",
    ]


@pytest.mark.parametrize("rules", ["glicko2", "bradley-terry", "tennis", "party", "online", "us-chess"])
def test_any_rules_give_results_a_digest_and_a_wall(league, clock, rules):
    league.set_rules(rules)
    league.set_webhook("hook", "https://chat.invalid/")
    for pair in (("Ann", "Bob"), ("Bob", "Ann"), ("Cy", "House")):
        league.record(Game.win(*pair, date="2026-03-03", details={"surface": "Clay"}))
    clock[0] += 6 * 86_400
    told = []
    while turn := club_calls.take_turn(league, "hook"):  # Nothing is sent.
        told.append(json.loads(request_for("json", turn.content, "00")[0]))
        club_calls.end_turn(league, turn, "")
    assert [each["event"] for each in told] == ["digest", "game", "game", "game"]
    assert not re.search(r"\bnan\b|None", " ".join(each["text"] for each in told))
    assert "Bob beat Ann" in TestClient(create_app(league)).get("/wall").text
