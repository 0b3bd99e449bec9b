"""What this server hosts, and where learners reach it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the server asks before the numeric libraries are loaded
    from lab.classroom.school import School


@dataclass
class Hosting:
    school: School | None = None  # None until the class records are opened
    members_only: bool = False  # started with --classroom: this computer's browsers must sign in too
    addresses: list[str] = field(default_factory=list)  # the likeliest first; empty while the network is closed


HOSTING = Hosting()
