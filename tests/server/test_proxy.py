"""The server behind a proxy: under a sub-path, over TLS, and at another address."""

import contextlib
import html
import re
import shutil
import socket
import ssl
import subprocess
import time
from unittest import mock
from urllib.parse import urljoin

import httpx
import pytest
from fastapi.testclient import TestClient

from elokit import Game, UsageError
from elokit.league.league import League
from elokit.server.app import create_app
from tests.server.pages.hosting import serving
from tests.support import ROOT, missing_program, run


@pytest.fixture
def league(tmp_path):
    with League.open(tmp_path / "club.db") as league:
        league.record(Game.win("Ann", "Bob"), id="g1")
        yield league


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextlib.contextmanager
def nginx(folder, port, upstream):
    """The configuration that ships, with this test's addresses and certificate. Gives that certificate."""
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
    if program is None or shutil.which("openssl") is None:
        missing_program("needs nginx and openssl")
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=club"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout privkey.pem -out fullchain.pem"
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    site = (ROOT / "deploy" / "nginx.conf").read_text(encoding="utf-8")
    changes = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/letsencrypt/live/club.example": str(folder),
        # It comes from an address whose forwarded headers uvicorn does not trust.
        "proxy_pass http://127.0.0.1:8000": f"proxy_bind 127.0.0.2; proxy_pass {upstream}",
    }
    for old, new in changes.items():
        assert old in site
        site = site.replace(old, new)
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    folders = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}} http {{ access_log off; {folders}\n{site} }}"
    )
    with subprocess.Popen([program, "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
        try:
            for _ in range(300):
                assert process.poll() is None
                if (folder / "pid").exists():  # It is listening by then.
                    break
                time.sleep(0.05)
            yield folder / "fullchain.pem"
        finally:
            process.terminate()


def send(client, page, **typed):
    """The page's first form, as a browser sends it."""
    form = re.search(r'<form[^>]*method="post" action="([^"]+)">(.*?)</form>', page.text, re.DOTALL)
    fields = {}
    for name, value in re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form[2]):
        fields.setdefault(name, []).append(value)
    origin = {"origin": f"https://{page.url.netloc.decode()}"}
    return client.post(urljoin(str(page.url), form[1]), data=fields | typed, headers=origin)


def test_signing_in_and_recording_through_nginx_with_tls_under_a_sub_path(league, tmp_path):
    port = free_port()
    public = f"https://127.0.0.1:{port}/ladder"
    with serving(create_app(league, public_url=public)) as upstream, nginx(tmp_path, port, upstream) as certificate:
        trust = ssl.create_default_context(cafile=certificate)
        with httpx.Client(verify=trust, follow_redirects=True, trust_env=False) as client:
            signed_in = send(client, client.get(f"{public}/enter"), token=league.add_token("admin"))
            assert str(signed_in.url) == f"{public}/enter"
            assert {"Secure", "Path=/ladder/"} <= set(signed_in.history[0].headers["set-cookie"].split("; "))

            stakes = client.get(f"{public}/stakes?side=Ann&side=Bob")
            game, again = (send(client, stakes, winner="1") for _ in range(2))
            assert ("<h1>Bob beat Ann</h1>" in game.text, again.url, len(league.games())) == (True, game.url, 2)

            front = client.get(public)
            links = {link for page in (front, game) for link in re.findall('(?:href|src)="([^"#]+)"', page.text)}
            assert [link for link in links if not link.startswith("/ladder/")] == []
            assert {client.get(urljoin(public, html.unescape(link))).status_code for link in links} == {200}
            assert str(client.get(f"{public}/games/").url) == f"{public}/games"
            head = client.head(f"{public}/api/v1/standings")
            assert (head.status_code, head.content) == (200, b"")
            assert client.get(f"{public}/openapi.json").json()["servers"] == [{"url": "/ladder"}]


def test_a_proxy_may_strip_the_sub_path_and_head_is_answered(league):
    client = TestClient(create_app(league, public_url="https://Club.example:443/ladder/"), follow_redirects=False)
    for path in ("/games/g1", "/ladder/games/g1"):
        assert 'href="/ladder/static/style.css"' in client.get(path).text
    assert client.get("/games/").headers["location"] == "https://club.example/ladder/games"
    assert {client.head(path).status_code for path in ("/", "/health", "/static/style.css")} == {200}
    data = {"token": league.add_token("admin"), "next": "/elsewhere"}
    assert client.post("/sign-in", data=data).headers["location"] == "/ladder/"


@pytest.mark.parametrize(
    "url", ["club.example", "https://club.example/a?b", "https://me@club.example", "https://a/../b"]
)
def test_a_public_url_must_be_a_site_s_address(url):
    with pytest.raises(UsageError, match="not a site's address"):
        create_app(None, public_url=url)


def test_serve_takes_the_public_url(league, tmp_path):
    with mock.patch("elokit.server.running.run") as running:
        told = run("serve", tmp_path / "club.db", "--port", "0", "--public-url", "https://club.example/ladder")
    assert "for https://club.example/ladder" in told.err
    assert TestClient(running.call_args.args[0]).get("/ladder/static/style.css").status_code == 200
