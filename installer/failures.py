"""Naming the cause of a failed install, from what pip or uv printed."""

from __future__ import annotations

import re

# The first match wins: a full disk or a refused certificate also shows as a failed download.
_CAUSES = {
    r"no space left|not enough space|quota exceeded": "The disk is full. The lab needs about 3 GB.",
    r"permission denied|access is denied|read-only file system|used by another process": (
        "A file cannot be written. Stop the lab if it is running, or move it to a folder of your own."
    ),
    r"certificate": (
        "The package index's certificate is not trusted. "
        "On a network that inspects its traffic, set SSL_CERT_FILE and PIP_CERT to the network's certificate."
    ),
    r"\b40[137] (unauthorized|forbidden|proxy)": "The package index or a proxy refused access.",
    r"dns error|error sending request|connection (refused|reset|error)|timed out|newconnectionerror|proxyerror": (
        "The download failed. Check the internet connection, then try again."
    ),
    r"\b50[0234] (internal|bad gateway|service|gateway)": "The package index is out of order. Try again later.",
    r"no (usable )?wheels|matching (platform|python)": "A library, named above, is not made for this system.",
    r"no solution found|no matching distribution": (
        "The package index lacks a version that the lab needs, or requirements.lock is out of date. "
        "The lines above name it."
    ),
}


def cause_of(output: str) -> str:
    text = " ".join(output.lower().split())  # uv wraps its lines
    return next((cause for pattern, cause in _CAUSES.items() if re.search(pattern, text)), "The lines above say why.")
