"""IP addresses and ports, in the form that the core gives them."""

import ipaddress
from functools import lru_cache

Endpoint = tuple[bytes, int]
"""An address of 16 bytes, with IPv4 mapped into IPv6, and a port."""

_IPV4_PREFIX = bytes(10) + b"\xff\xff"


def mapped(address: bytes) -> bytes:
    return address if len(address) == 16 else _IPV4_PREFIX + address


@lru_cache(1024)
def parse_address(text: str) -> bytes | None:
    """None for a host's name, which is never looked up."""
    try:
        return mapped(ipaddress.ip_address(text.strip("[]").partition("/")[0]).packed)
    except ValueError:
        return None


def endpoint_text(endpoint: Endpoint) -> str:
    address = ipaddress.IPv6Address(endpoint[0])
    return f"{address.ipv4_mapped or f'[{address}]'}:{endpoint[1]}"
