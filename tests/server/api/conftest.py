from datetime import UTC, datetime

import pytest
from fastapi.testclient import TestClient

from elokit.server.app import create_app
from tests.league.support import address, league  # noqa: F401
from tests.server.api.support import bearer


@pytest.fixture
def client(league):  # noqa: F811
    """Calls the API as an admin, at noon on Wednesday 4 March 2026."""
    app = create_app(league, clock=lambda: datetime(2026, 3, 4, 12, tzinfo=UTC))
    headers = bearer(league.add_token("admin", name="host"))
    with TestClient(app, base_url="http://127.0.0.1/api/v1", headers=headers) as opened:
        yield opened
