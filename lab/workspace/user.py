"""One learner's projects: those that they made, and one for each lesson and challenge. Each loads when it is needed."""

import secrets
import time
from functools import partial
from threading import RLock
from typing import NamedTuple

from lab.data.challenge import ChallengeRows
from lab.data.dataset import Source
from lab.experiment.spec import Spec
from lab.i18n.text import msg
from lab.jobs.pool import UserExecutor
from lab.notices import Notice, OverQuota, UserError
from lab.project.notebook import Notebook
from lab.project.project import Project
from lab.storage.store import Listed, UserWrite, store
from lab.workspace.autosave import AUTOSAVE, Pending
from lab.workspace.stored import Damaged, StoredWorkspace, read_project
from lab.workspace.workspace import Workspace

OWN, LESSON, CHALLENGE, DRAFT = "project-", "lesson-", "challenge-", "draft-"  # how the keys of projects start
OWNER = "owner"  # the user who starts the lab, and teaches its classes
QUOTA_BYTES, MOST_PROJECTS = 2 * 2**30, 200
ANSWERS = "answers"  # the key of a project whose notebook holds the lessons' answers, as they belong to no one project


def learner_user(work: str) -> str:
    return f"learner-{work}"


class _Keys(NamedTuple):
    own: str
    active: str


class UserSession:
    """It first reads the store when a project is asked for, so the event loop may make one but not use it."""

    def __init__(self, user: str, executor: UserExecutor) -> None:
        self.user, self.executor, self._lock = user, executor, RLock()
        self._loaded: dict[str, StoredWorkspace] = {}
        self._keys: _Keys | None = None
        self._written_keys: _Keys | None = None
        self._bytes_used: int | None = None
        self.notice: Notice | None = None  # for the next page to show
        self.save_error, self.quota_bytes = "", QUOTA_BYTES
        self.awaited_link: dict[str, str] | None = None  # it waits for its file
        self.seen, self.sockets, self.away, self.closed = time.monotonic(), 0, False, False
        self.idle_seconds: float = 3600  # until a socket has been counted, silence is no sign that they have left

    # Which project is open

    @property
    def own_key(self) -> str:
        return self._opened_keys().own

    @property
    def active(self) -> str:
        """The key of the project that every page but Lessons works on: the own one, or a challenge's."""
        return self._opened_keys().active

    @property
    def own(self) -> Workspace:
        return self.workspace(self.own_key)

    @property
    def answers(self) -> Workspace:
        return self.workspace(ANSWERS)

    def key_for(self, data: Source) -> str:
        return CHALLENGE + data.pack.digest[:12] if isinstance(data, ChallengeRows) else self.own_key

    def workspace_for(self, data: Source, settings: Spec) -> Workspace:
        """The one that this data belongs in. A challenge's starts on its rows, with the rest of `settings`."""
        key = self.key_for(data)
        is_new_challenge = key.startswith(CHALLENGE) and key not in self._loaded
        return self.workspace(key, Project(Project(settings).with_data(data).spec) if is_new_challenge else None)

    def open(self, key: str) -> None:
        self.workspace(key)  # a damaged one is refused before anything changes
        own = key if key.startswith(OWN) else self.own_key
        if own != self.own_key:
            store().set_deleted(self.user, own, False)  # another tab may have deleted it
        self._keys = _Keys(own, key)
        AUTOSAVE.mark(self)

    def exists(self, key: str) -> bool:
        return key in self._loaded or store().project(self.user, key) is not None

    def workspace(self, key: str, new: Project | None = None) -> Workspace:
        """`new` is its project if there is none yet."""
        if loaded := self._loaded.get(key):
            return loaded.workspace
        with self._lock:
            if key not in self._loaded:
                try:
                    project, checkpoint = read_project(self.user, key) or (new, None)
                except Damaged:
                    if key.startswith(OWN):
                        raise
                    project, checkpoint = new, None
                    text = msg(
                        "Some of your saved work in a lesson or a challenge is damaged, so that part starts again."
                    )
                    self.notice = Notice("damaged", "error", text)
                workspace = Workspace(self.executor, project, partial(AUTOSAVE.mark, self), self.check_room)
                (stored := StoredWorkspace(key, workspace, checkpoint)).load_checkpoint()
                self._loaded = self._loaded | {key: stored}
            return self._loaded[key].workspace

    def _opened_keys(self) -> _Keys:
        if self._keys:
            return self._keys
        with self._lock:
            if not self._keys:
                self._keys = self._written_keys = self._read_keys()
            return self._keys

    def _read_keys(self) -> _Keys:
        own, active = store().last_opened(self.user) or (self._latest_key(), None)
        try:
            self.workspace(own)
        except Damaged:
            text = msg("Your last project is damaged, so this is a new one. Your others are under My work.")
            own, active, self.notice = _new_key(), None, Notice("damaged", "error", text)
        return _Keys(own, active if active and self.exists(active) else own)

    def _latest_key(self) -> str:
        return next((each.key for each in store().listing(self.user, OWN) if not each.deleted), None) or _new_key()

    # My work

    def projects(self) -> list[Listed]:
        """The open one is among them, also if it is untouched."""
        if not store().project(self.user, self.own_key):
            self._write_soon(self.own_key)
        AUTOSAVE.flush()
        return store().listing(self.user, OWN)

    def add(self, project: Project) -> str:
        if len(store().listing(self.user, OWN)) >= MOST_PROJECTS:
            raise UserError(
                msg(
                    "You can have {most} projects, and deleted ones count too. Delete some forever first.",
                    most=MOST_PROJECTS,
                )
            )
        self.check_room(0)
        self.workspace(key := _new_key(), project)
        self._write_soon(key)
        return key

    def set_deleted(self, key: str, deleted: bool) -> None:
        AUTOSAVE.flush()
        store().set_deleted(self.user, key, deleted)
        if deleted and key in self._loaded:
            self._loaded[key].workspace.close()
        if deleted and key == self.own_key:
            try:
                self.open(self._latest_key())
            except Damaged:
                self.open(_new_key())

    def erase(self, key: str) -> None:
        if key == self.own_key:
            raise UserError(msg("That project is open now. Delete it first."))
        if key == self.active:
            self.open(self.own_key)
        with AUTOSAVE.writing:
            store().erase_project(self.user, key)
            with self._lock:
                if key in self._loaded:
                    self._loaded[key].workspace.close()
                self._loaded = {other: stored for other, stored in self._loaded.items() if other != key}
            self._bytes_used = None

    def notebook_of(self, project: Project) -> Notebook:
        """With the lessons' answers, for a report or a saved file."""
        return project.notebook.merged(self.answers.project.notebook)

    def take_answers(self, notebook: Notebook) -> None:
        """Those given here already stay."""
        lessons = Notebook(answers=notebook.answers, places=notebook.places)
        if lessons != Notebook():
            self.answers.change(lambda project: project.having(notebook=project.notebook.merged(lessons)))

    @property
    def bytes_used(self) -> int:
        if (used := self._bytes_used) is None:
            used = self._bytes_used = store().bytes_used(self.user)
        return used

    def check_room(self, more_bytes: int) -> None:
        if self.bytes_used + more_bytes > self.quota_bytes:
            raise OverQuota(
                msg(
                    "There is no room for this. You can keep {most:,} MB of work here. "
                    "Under My work, download a project that you no longer need, and delete it forever.",
                    most=self.quota_bytes // 2**20,
                )
            )

    # Saving, and the learner's absence

    def pending(self) -> Pending | None:
        if self.closed or not self._loaded:
            return None
        keys = self._opened_keys()
        projects = list(filter(None, [stored.pending() for stored in self._loaded.values()]))
        if not projects and keys == self._written_keys:
            return None

        def written() -> None:
            for _, project_written in projects:
                project_written()
            self._written_keys, self._bytes_used = keys, store().bytes_used(self.user)

        return UserWrite(self.user, *keys, [write for write, _ in projects]), written

    def _write_soon(self, key: str) -> None:
        self.workspace(key)
        self._loaded[key].written = None
        AUTOSAVE.mark(self)

    def set_away(self, away: bool) -> None:
        """An absent learner's training stops, and their models leave memory. It uses the store."""
        if away == self.away:
            return
        with AUTOSAVE.writing, self._lock:
            if away != self.away:
                self.executor.set_away(away)
                (self._suspend if away else self._resume)()
                self.away = away

    def _suspend(self) -> None:
        for stored in self._loaded.values():
            stored.workspace.suspend()
        AUTOSAVE.mark(self)
        AUTOSAVE.flush()
        if not self.save_error:
            for stored in self._loaded.values():
                stored.workspace.models.clear()

    def _resume(self) -> None:
        for stored in self._loaded.values():
            stored.load_checkpoint()
            stored.workspace.resume()

    def close(self) -> None:
        """Nothing more of it is saved."""
        self.closed = True
        for stored in self._loaded.values():
            stored.workspace.close()
        self.executor.retire()


def _new_key() -> str:
    return OWN + secrets.token_hex(6)
