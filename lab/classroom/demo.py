"""The visitors of a public demo. Each is a private, temporary user with a share of the server."""

import logging
import time
from dataclasses import dataclass
from functools import partial
from threading import Lock, Thread

from lab.classroom.credentials import digest_of, new_key
from lab.i18n.text import msg
from lab.notices import OverQuota, UserError
from lab.settings import Settings, setting
from lab.storage.store import store
from lab.workspace.sessions import erase_user, session_for
from lab.workspace.user import UserSession

VISITOR = "visitor-"
IDLE_SECONDS = 20 * 60  # less than a session stays in memory, which would forget what it has used
_UPLOADS_PER_STORAGE = 4  # Streamlit holds uploads in memory, also those that are never stored
_SWEEP_SECONDS = 10


class DemoLimits(Settings):
    visitors: int = setting(30, msg("Visitors"), msg("How many at once."), low=1, high=10_000)
    per_address: int = setting(10, msg("Visitors from one address"), msg("How many at once."), low=1, high=10_000)
    minutes: int = setting(120, msg("Minutes"), msg("How long a visit lasts."), low=1, high=10_080)
    storage_mb: int = setting(100, msg("Storage (MB)"), msg("For each visitor."), low=1, high=2048)
    upload_mb: int = setting(5, msg("Largest upload (MB)"), msg("For each visitor."), low=1, high=200)
    compute_seconds: int = setting(600, msg("Computing time (seconds)"), msg("For each visitor."), low=1, high=86_400)


@dataclass
class Visitor:
    session: UserSession
    address: str
    ends: float  # on the monotonic clock
    uploaded: int = 0  # bytes

    def has_left(self, now: float) -> bool:
        return now > self.ends or now - self.session.seen > IDLE_SECONDS


class Demo:
    def __init__(self, limits: DemoLimits) -> None:
        self.limits, self._lock = limits, Lock()
        self._visitors: dict[str, Visitor] = {}  # by the digest of their token

    def start(self) -> None:
        """No visit outlasts the server."""
        for user in store().users(VISITOR):
            erase_user(user)
        Thread(target=self._keep_sweeping, daemon=True).start()

    def visitor(self, token: str | None) -> Visitor | None:
        return self._visitors.get(digest_of(token)) if token else None

    def admit(self, address: str) -> str:
        """Returns the new visitor's token."""
        limits, token = self.limits, new_key()
        with self._lock:
            if len(self._visitors) >= limits.visitors:
                raise UserError(msg("The demo is full. Try again in a few minutes."))
            if sum(each.address == address for each in self._visitors.values()) >= limits.per_address:
                raise UserError(msg("Too many visitors from your network are here already. Try again later."))
            session = session_for(VISITOR + new_key())
            session.quota_bytes = limits.storage_mb * 2**20
            session.executor.check_job = partial(self._check_job, session)
            self._visitors[digest_of(token)] = Visitor(session, address, time.monotonic() + 60 * limits.minutes)
        return token

    def count_upload(self, visitor: Visitor, size: int) -> None:
        if size > (self.limits.upload_mb + 0.1) * 2**20:  # a form adds a little to its file
            raise UserError(msg("The demo takes files of up to {most} MB.", most=self.limits.upload_mb))
        if visitor.uploaded + size > _UPLOADS_PER_STORAGE * visitor.session.quota_bytes:
            raise UserError(msg("You have uploaded as much as the demo takes in one visit."))
        visitor.uploaded += size

    def sweep(self, now: float) -> None:
        """Ends the visits that are over, and deletes their work."""
        with self._lock:
            left = {digest: each for digest, each in self._visitors.items() if each.has_left(now)}
            self._visitors = {digest: each for digest, each in self._visitors.items() if digest not in left}
        for visitor in left.values():
            erase_user(visitor.session.user)

    def _check_job(self, session: UserSession) -> None:
        session.check_room(0)  # trained models take room too
        if session.executor.seconds_spent > self.limits.compute_seconds:
            raise OverQuota(
                msg(
                    "You have used the computing time of this demo visit. Download your work under My work, "
                    "and open it in Holdout Lab on your own computer, which has no such limit."
                )
            )

    def _keep_sweeping(self) -> None:
        while True:
            time.sleep(_SWEEP_SECONDS)
            try:
                self.sweep(time.monotonic())
            except UserError:
                logging.getLogger(__name__).exception("Deleting a visitor's work failed")
