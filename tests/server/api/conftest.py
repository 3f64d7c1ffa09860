from tests.league.support import address, league  # noqa: F401
