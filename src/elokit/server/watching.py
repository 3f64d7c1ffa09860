"""What an operator sees: a line for each request, and Prometheus metrics. Both name routes, never players."""

from __future__ import annotations

import json
import logging
import os
import time
from datetime import UTC, datetime

from fastapi import FastAPI, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from elokit.league.errors import StorageError
from elokit.league.league import League
from elokit.server.access import service_of
from elokit.server.api import PREFIX
from elokit.server.api.common import Bearer
from elokit.server.faults import is_for_api

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"  # Where prometheus-client keeps counts that several processes add to.
REQUEST_LOG = logging.getLogger("elokit.requests")
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60)
_HUNG_UP = 499  # As nginx has it.


def install(app: FastAPI, *, open_metrics: bool) -> None:
    own = CollectorRegistry()

    def metrics(request: Request, bearer: Bearer) -> Response:
        service = service_of(request)
        if not open_metrics:
            service.require(bearer.credentials if bearer else None, "admin")
        requests = MultiProcessCollector(None) if SHARED_FOLDER in os.environ else own  # type: ignore[no-untyped-call]
        text = generate_latest(requests) + generate_latest(_LeagueSize(service.league))
        return Response(text, media_type=CONTENT_TYPE_LATEST)

    app.add_api_route("/metrics", metrics, include_in_schema=False)
    app.add_middleware(_Watching, registry=own)


class _LeagueSize(Collector):
    """Read from the database, so it is the same whichever server is asked."""

    def __init__(self, league: League) -> None:
        self.league = league

    def collect(self) -> list[GaugeMetricFamily]:
        is_up = GaugeMetricFamily("elokit_database_up", "Whether the league's database answers.")
        try:
            summary = self.league.summary()
        except StorageError:
            is_up.add_metric([], 0)
            return [is_up]
        is_up.add_metric([], 1)
        return [
            is_up,
            GaugeMetricFamily("elokit_games", "Games that are not void.", summary.games),
            GaugeMetricFamily("elokit_log_entries", "The length of the log.", summary.entries),
            GaugeMetricFamily("elokit_ratings", "Players, in each pool that rates them.", sum(summary.pools.values())),
        ]


class _Watching:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self.app, labels = app, ["method", "route"]
        self.requests = Counter("elokit_requests", "Requests answered.", [*labels, "status"], registry=registry)
        self.seconds = Histogram(
            "elokit_request_seconds", "Time to answer, with any wait.", labels, registry=registry, buckets=_SECONDS
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.perf_counter(), _HUNG_UP

        async def noting(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            await self.app(scope, receive, noting)
        except Exception:
            status = 500
            raise
        finally:
            if scope["type"] == "http":
                self._note(scope, status, time.perf_counter() - began)

    def _note(self, scope: Scope, status: int, seconds: float) -> None:
        method, route = scope["method"] if scope["method"] in _METHODS else "other", _route_of(scope)
        self.requests.labels(method, route, status).inc()
        self.seconds.labels(method, route).observe(seconds)
        if REQUEST_LOG.isEnabledFor(logging.INFO):
            when = datetime.now(UTC).isoformat(timespec="milliseconds")
            line = {"time": when, "method": method, "route": route, "status": status, "ms": round(seconds * 1000, 1)}
            REQUEST_LOG.info("%s", json.dumps(line | {"process": os.getpid()}))


def _route_of(scope: Scope) -> str:
    """Such as /api/v1/games/{id}. A request that matched none, or was turned away before that, is "other"."""
    if (route := getattr(scope.get("route"), "path_format", None)) is None:
        return "other"
    return PREFIX + route.removeprefix(PREFIX) if is_for_api(scope) else str(route)
