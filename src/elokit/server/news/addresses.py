"""Which addresses a webhook may reach. A league's admin must not be able to call the server's own network."""

from __future__ import annotations

import socket
from collections.abc import Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from elokit.league.writes.webhooks import host_of
from elokit.model.errors import UsageError

Resolver = Callable[[str], Sequence[str]]
_NAT64 = ip_network("64:ff9b::/96")


def look_up(host: str) -> list[str]:
    return [str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]


def allowed_addresses(url: str, *, allow_private: bool, resolve: Resolver = look_up) -> list[str]:
    """The IP addresses of the URL's host, if all are allowed. Connect to these, for a second look-up may differ."""
    host = host_of(url)
    try:
        addresses = list(dict.fromkeys(resolve(host)))
    except (OSError, UnicodeError):
        addresses = []
    if not addresses:
        raise UsageError(f"the host {host:.80} cannot be found. Check the address.")
    if not allow_private and not all(_is_public(ip_address(each)) for each in addresses):
        raise UsageError(f"{host:.80} is a private address, and whoever runs the server has not allowed those.")
    return addresses


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):  # It may carry an IPv4 address, which is where the packets end up.
        if carried := address.ipv4_mapped or address.sixtofour:
            return _is_public(carried)
        if address in _NAT64:
            return _is_public(IPv4Address(address.packed[-4:]))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved
