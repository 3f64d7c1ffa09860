"""News as the body and headers of a request. All of a chat's message is plain text, so no name can be markup."""

from __future__ import annotations

import hashlib
import hmac
import html
import re
from typing import Any

from pydantic_core import to_json

_LONGEST = 1_900  # Discord takes 2,000 characters, and Slack 3,000.
_NO_PREVIEWS = 4  # Discord's flag SUPPRESS_EMBEDS.
_GAP = "\u200b"  # A space of no width.
# What begins a mention, a channel, an emoji's code or a link, with no markup around it.
_LIVE = re.compile(r"[@#](?=\S)|:(?=[\w/+-])|(?<=\w)\.(?=[^\W\d_])")
_MARKDOWN = re.compile(r"[\\*_~`|<>\[\]#]|^[-+]|(?<=\d)\.(?= )", re.MULTILINE)


def request_for(format: str, content: dict[str, Any], key: str) -> tuple[bytes, dict[str, str]]:
    """`key` is the hexadecimal digest of the webhook's secret."""
    shaped = {"slack": _for_slack, "discord": _for_discord}[format](content["text"]) if format != "json" else content
    body = to_json(shaped, inf_nan_mode="null")
    signature = hmac.new(bytes.fromhex(key), body, hashlib.sha256).hexdigest()
    return body, {"Content-Type": "application/json", "User-Agent": "elokit", "Elokit-Signature": f"sha256={signature}"}


def _inert(text: str) -> str:
    return _LIVE.sub(rf"\g<0>{_GAP}", text)


def _cut(text: str) -> str:
    """Chats count in UTF-16, where an emoji is two."""
    kept = text.encode("utf-16-le")[: 2 * _LONGEST].decode("utf-16-le", errors="ignore")
    return text if kept == text else kept.rstrip("\\") + "…"


def _for_slack(text: str) -> dict[str, Any]:
    plain = _cut(html.escape(_inert(text), quote=False))
    return {"text": plain, "mrkdwn": False, "parse": "none", "unfurl_links": False, "unfurl_media": False}


def _for_discord(text: str) -> dict[str, Any]:
    plain = _cut(_MARKDOWN.sub(r"\\\g<0>", _inert(text)))
    return {"content": plain, "allowed_mentions": {"parse": []}, "flags": _NO_PREVIEWS}
