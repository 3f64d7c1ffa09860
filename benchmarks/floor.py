"""The least that a league's server could do, to measure ours against: python benchmarks/floor.py ADDRESS

It checks a game's shape and commits one row for each request. It asks for no token, and rates nobody.
"""

import socket
import sys
from pathlib import Path

import sqlalchemy as sa
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel


class Team(BaseModel):
    players: list[str]
    place: int


class Result(BaseModel):
    id: str
    date: str
    sides: list[Team]


def engine_at(address):
    """SQLite takes one writer at a time, and gets a file beside the league's. PostgreSQL flushes several together."""
    if "://" in address:
        return sa.create_engine(sa.make_url(address).set(drivername="postgresql+psycopg"), pool_size=16, max_overflow=0)
    engine = sa.create_engine(f"sqlite:///{Path(address).with_name('floor.db')}", pool_size=1, max_overflow=0)
    with engine.connect() as only:
        for pragma in ("journal_mode = WAL", "synchronous = FULL"):
            only.exec_driver_sql(f"PRAGMA {pragma}")
    return engine


def main(address):
    app, engine = FastAPI(), engine_at(address)
    with engine.begin() as connection:
        connection.exec_driver_sql("CREATE TABLE received (id TEXT PRIMARY KEY, sent TEXT)")
    keep = sa.text("INSERT INTO received VALUES (:id, :sent)")

    @app.post("/api/v1/games", status_code=201)
    def receive(result: Result):
        with engine.begin() as connection:
            connection.execute(keep, {"id": result.id, "sent": result.model_dump_json()})
        return {"id": result.id}

    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"Serving on http://127.0.0.1:{listener.getsockname()[1]}", file=sys.stderr, flush=True)
    uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])


if __name__ == "__main__":
    main(sys.argv[1])
