"""This computer's network addresses, read from the operating system so that no outside host is contacted."""

import socket
from ipaddress import IPv4Address

import psutil

_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vmware", "vbox", "virtualbox", "utun", "tun", "tap", "wg")


def own_addresses(virtual: bool = True) -> list[str]:
    """The likeliest first. Empty without a network. `virtual` ones are those of containers and VPNs."""
    up = {name for name, state in psutil.net_if_stats().items() if state.isup}
    found = [
        (name.lower().startswith(_VIRTUAL), address.is_link_local, not address.is_private, address)
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET and not (address := IPv4Address(entry.address)).is_loopback
    ]
    return [str(address) for is_virtual, *_, address in sorted(found) if virtual or not is_virtual]
