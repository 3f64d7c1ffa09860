"""serve."""

from __future__ import annotations

import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from elokit.cli.console import say
from elokit.cli.league_options import opened
from elokit.model.errors import UsageError, require
from elokit.server.limits import BODY_BYTES, WRITES_PER_SECOND


def command(
    address: Annotated[
        str | None, typer.Argument(metavar="LEAGUE", help="A league's file, or a postgresql:// URL.")
    ] = None,
    port: Annotated[int, typer.Option("--port", metavar="N", min=0, max=65535, help="0 takes any free one.")] = 8000,
    host: Annotated[
        str, typer.Option("--host", metavar="ADDRESS", help="0.0.0.0 lets other machines connect.")
    ] = "127.0.0.1",
    public_url: Annotated[
        str | None,
        typer.Option(
            "--public-url",
            metavar="URL",
            envvar="ELOKIT_PUBLIC_URL",
            help="Behind a proxy: the address that visitors use, such as https://club.example/ladder.",
        ),
    ] = None,
    create: Annotated[
        bool, typer.Option("--create", help="Make the league if it is missing, and print a link to set it up.")
    ] = False,
    private_webhooks: Annotated[
        bool, typer.Option("--private-webhooks", help="Let webhooks reach this machine and its own network.")
    ] = False,
    demo: Annotated[bool, typer.Option("--demo", help="Show an invented league, and forget it afterwards.")] = False,
    write_limit: Annotated[
        float, typer.Option("--write-limit", metavar="N", min=0.001, help="Writes a second for each token.")
    ] = WRITES_PER_SECOND,
    read_limit: Annotated[
        float | None,
        typer.Option("--read-limit", metavar="N", min=0.001, help="Pages and costly reads a second without a token."),
    ] = None,
    body_limit: Annotated[
        int, typer.Option("--body-limit", metavar="BYTES", min=1, help="The largest request.")
    ] = BODY_BYTES,
    workers: Annotated[int, typer.Option("--workers", metavar="N", min=1, max=64, help="How many processes.")] = 1,
    request_log: Annotated[
        bool, typer.Option("--request-log", help="Write a line of JSON to standard error for each request.")
    ] = False,
    open_metrics: Annotated[
        bool, typer.Option("--open-metrics", help="Give /metrics to anyone, with no token.")
    ] = False,
) -> None:
    """A league's pages and API.

    The API is under /api/v1, and /openapi.json describes it.
    """
    if demo == (address is not None):
        raise UsageError("name a league, as in `elokit serve club.db`, or else give --demo.")
    for module in ("sqlalchemy", "fastapi", "uvicorn", "prometheus_client"):
        require(module, extra="server", purpose="The server")
    from elokit.league import club_calls
    from elokit.server import running
    from elokit.server.app import create_app
    from elokit.server.demo import demo_league
    from elokit.server.proxy import PublicUrl
    from elokit.server.workers import run as run_workers

    with ExitStack() as stack:
        if address is None:
            folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="elokit-demo-"))
            address = str(Path(folder, "demo.db"))
            league = stack.enter_context(demo_league(Path(address)))
            say(f"To make changes, sign in with the token {league.add_token('admin', name='demo')}")
        else:
            league = stack.enter_context(opened(address, create=create))
        options: dict[str, Any] = {
            "write_limit": write_limit,
            "read_limit": read_limit,
            "body_limit": body_limit,
            "public_url": public_url,
            "private_webhooks": private_webhooks,
            "open_metrics": open_metrics,
        }
        app = create_app(league, **options)  # With workers too, so that a bad option is told once.
        listener = stack.enter_context(running.listen(host, port))
        behind = f" for {public_url}" if public_url else ""
        say(f"Serving on {running.url_of(listener)}{behind} (Ctrl+C stops it)")
        if invitation := club_calls.set_up_invitation(league, may_begin=create):
            site = PublicUrl.of(public_url) if public_url else running.url_of(listener, to_visit=True)
            say(f"Set the league up at this link, which is good once:\n{site}/join/{invitation.code}")
        if workers == 1:
            running.run(app, listener, request_log=request_log)
        else:
            run_workers(workers, address, options, listener, request_log=request_log)
