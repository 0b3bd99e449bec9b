"""How this server was started, and where learners reach it."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the server asks before the numeric libraries are loaded
    from lab.classroom.demo import Demo


@dataclass
class Hosting:
    demo: Demo | None = None  # a public demo has visitors, and no school
    members_only: bool = False  # started with --classroom or --demo: this computer's browsers must sign in too
    addresses: list[str] = field(default_factory=list)  # the likeliest first; empty while the network is closed


HOSTING = Hosting()
