"""Whether other people on the network could read a connection."""

from ipaddress import ip_address

from starlette.requests import HTTPConnection

_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")


def is_private(connection: HTTPConnection) -> bool:
    """Over TLS, or within this computer.

    Uvicorn takes the scheme from X-Forwarded-Proto only if a trusted proxy sent it, so the header is not read here.
    """
    return connection.scope["scheme"] in ("https", "wss") or _is_from_this_computer(connection)


def _is_from_this_computer(connection: HTTPConnection) -> bool:
    """A proxy on this computer connects from it too. It shows by its headers, or by the host that was asked for."""
    if not connection.client or any(name in connection.headers for name in _PROXY_HEADERS):
        return False
    client, own, host = connection.client.host, connection.scope["server"][0], connection.url.hostname
    return (client == own or ip_address(client).is_loopback) and host in (own, "localhost")
