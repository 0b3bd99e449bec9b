"""Join codes, keys, nicknames and the rate limit on wrong codes."""

import hashlib
import secrets
import time
import unicodedata
from collections.abc import Callable

import regex
from cachetools import LRUCache

from lab.i18n.text import msg
from lab.notices import UserError

LONGEST_NICKNAME, LONGEST_NAME = 20, 60
FREE_GUESSES, SECONDS_PER_GUESS = 10, 3
_CODE_CHARACTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # none looks like another


def new_code() -> str:
    return "-".join("".join(secrets.choice(_CODE_CHARACTERS) for _ in range(4)) for _ in range(2))


def new_key() -> str:
    """Too long to guess at any speed."""
    return secrets.token_hex(16)


def normalised(code: str) -> str:
    """Letter case, spaces and hyphens do not matter."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", code))).upper()


def matches(typed: str, secret: str) -> bool:
    return secrets.compare_digest(normalised(typed).encode(), normalised(secret).encode())


def digest_of(token: str) -> str:
    """A browser's cookie is stored only as this."""
    return hashlib.sha256(token.encode()).hexdigest()


def clean_nickname(typed: str) -> str:
    if not 0 < len(nickname := visible_text(typed)) <= LONGEST_NICKNAME:
        raise UserError(msg("Type a nickname of 1 to {most} characters.", most=LONGEST_NICKNAME))
    return nickname


def clean_name(typed: str) -> str:
    """Of a class or a teacher. It may be empty."""
    if len(name := visible_text(typed)) > LONGEST_NAME:
        raise UserError(msg("Type a name of at most {most} characters.", most=LONGEST_NAME))
    return name


def visible_text(typed: str) -> str:
    """Without invisible characters, with which one name could imitate another."""
    spaced = " ".join(unicodedata.normalize("NFKC", typed).split())
    return " ".join(regex.sub(r"[\p{C}\p{Default_Ignorable_Code_Point}]", "", spaced).split())


class LoginRateLimit:
    """A leaky bucket for each network address, so one guesser slows nobody else."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._empty_at = LRUCache[str, float](10_000)

    def allows(self, address: str) -> bool:
        return self._empty_at.get(address, 0) - self._clock() <= (FREE_GUESSES - 1) * SECONDS_PER_GUESS

    def record_failure(self, address: str) -> None:
        self._empty_at[address] = max(self._empty_at.get(address, 0), self._clock()) + SECONDS_PER_GUESS
