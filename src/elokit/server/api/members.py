"""Members and their news: invitations, devices, results that wait, webhooks, and a backup."""

from __future__ import annotations

import datetime
from dataclasses import asdict
from typing import Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, Field

from elokit.league.writes.invitations import DAYS
from elokit.server import backups
from elokit.server.access import service_of
from elokit.server.api import shapes
from elokit.server.api.common import FAULTS, Admin, Member, Overseer, Reader, answer, correction
from elokit.server.news.addresses import allowed_addresses

router = APIRouter(tags=["members"], responses=FAULTS)


class NewInvitation(shapes.Sent):
    role: str = "member"
    player: str | None = Field(None, description="For this player alone, even if their name has been claimed.")
    days: float = DAYS


class Invitation(BaseModel):
    name: str
    role: str
    player: str | None
    expires: datetime.datetime
    code: str
    link: str


class Joining(shapes.Sent):
    code: str
    player: str | None = None


class Token(BaseModel):
    token: str


class Answer(shapes.Sent):
    answer: Literal["confirm", "dispute", "undo"]


class Webhook(shapes.Sent):
    url: str
    format: Literal["json", "slack", "discord"] = "json"
    results: bool = True
    digest: bool = True


class Secret(BaseModel):
    secret: str


@router.get("/invitations", response_model=shapes.Table)
def invitations(league: Overseer) -> Response:
    return answer({"rows": league.invitations().to_dicts()})


@router.post("/invitations", status_code=201, response_model=Invitation)
def invite(request: Request, writer: Admin, wanted: NewInvitation) -> Response:
    """Its code and link cannot be shown again. Only one for members at large is good more than once."""
    made = writer.league.invite(**wanted.model_dump(), by=writer.by)
    link = f"{request.url.scheme}://{request.url.netloc}{request.scope.get('root_path', '')}/join/{made.code}"
    return answer(asdict(made) | {"link": link}, 201)


@router.delete("/invitations/{name}", status_code=204)
def revoke_invitation(writer: Admin, name: str) -> None:
    writer.league.revoke_invitation(name, by=writer.by)


@router.post("/join", status_code=201, response_model=Token)
def join(request: Request, joining: Joining) -> Response:
    """Exchange an invitation's code for a token."""
    return answer({"token": service_of(request).league.join(joining.code, joining.player)}, 201)


@router.get("/tokens", response_model=shapes.Table)
def tokens(league: Overseer) -> Response:
    """A row for each token or device, without its secret."""
    return answer({"rows": league.tokens().to_dicts()})


@router.delete("/tokens/{name:path}", status_code=204)
def revoke_token(writer: Admin, name: str) -> None:
    writer.league.revoke_token(name, by=writer.by)


@router.get("/reports", response_model=shapes.Table)
def reports(league: Reader) -> Response:
    """Members' results that wait for an opponent, or are disputed."""
    return answer({"rows": league.reports().to_dicts()})


@router.post("/reports/{id}", response_model=shapes.Correction)
def answer_report(writer: Member, id: str, given: Answer) -> Response:
    """An opponent confirms or disputes; whoever entered it may undo it for ten minutes; an admin may do all three."""
    return correction(writer.league.answer_report(id, given.answer, player=writer.holder.answers_as, by=writer.by))


@router.get("/webhooks", response_model=shapes.Table)
def webhooks(league: Overseer) -> Response:
    return answer({"rows": league.webhooks().to_dicts()})


@router.put("/webhooks/{name}", response_model=Secret)
def set_webhook(request: Request, writer: Admin, name: str, wanted: Webhook) -> Response:
    """The secret signs its messages, and cannot be shown again."""
    allowed_addresses(wanted.url, allow_private=service_of(request).private_webhooks)
    return answer({"secret": writer.league.set_webhook(name, **wanted.model_dump(), by=writer.by)})


@router.delete("/webhooks/{name}", status_code=204)
def remove_webhook(writer: Admin, name: str) -> None:
    writer.league.set_webhook(name, None, by=writer.by)


@router.get("/backup", response_class=Response)
def backup(request: Request, league: Overseer) -> Response:
    """The whole league as a SQLite file, which `elokit serve` can open."""
    return backups.download(service_of(request))
