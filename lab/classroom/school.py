"""Every class and teacher of this server."""

from contextlib import suppress
from threading import Event, Lock, RLock, Thread

from lab.classroom.archive import delete_class
from lab.classroom.credentials import clean_name, digest_of, matches, new_code, new_key
from lab.classroom.members import Member
from lab.classroom.records import Records, records_path
from lab.classroom.room import Classroom
from lab.classroom.teachers import Teachers
from lab.i18n.text import msg
from lab.jobs.executor import Executor
from lab.notices import UserError, listed
from lab.workspace.pool import POOL
from lab.workspace.sessions import erase_user

MOST_CLASSES = 200  # of one teacher
_opening = Lock()


class School:
    def __init__(self, records: Records, executor: Executor) -> None:
        self.records, self._executor, self._lock = records, executor, RLock()
        self.teachers, self._closed = Teachers(records), Event()
        numbers = [number for [number] in records.ask("SELECT id FROM classes ORDER BY id")]
        # Replaced at each change, so that it can be read without the lock.
        self._rooms = {number: Classroom(records, number, executor) for number in numbers}

    def close(self) -> None:
        self._closed.set()
        for room in self._rooms.values():
            room.challenges.close()

    @property
    def running(self) -> list[Classroom]:
        """The classes that have not ended."""
        return [room for room in self._rooms.values() if not room.ended]

    def member(self, token: str | None) -> Member | None:
        digest = digest_of(token) if token else ""
        learners = (room.roster.signed_in(digest) for room in self.running)
        return self.teachers.signed_in(digest) or next(filter(None, learners), None)

    def classes_of(self, teacher: Member) -> list[Classroom]:
        """The latest first, and those that have ended last."""
        own = [room for room in self._rooms.values() if room.teacher == teacher.user]
        return sorted(own, key=lambda room: (room.ended, -room.id))

    def room_of(self, member: Member) -> Classroom | None:
        """A learner's class, or the one that a teacher has selected. None for a teacher without a class."""
        if member.class_id is not None:
            return self._rooms.get(member.class_id)
        own, selected = self.classes_of(member), self.teachers.selected_by(member)
        return next((room for room in own if room.id == selected), own[0] if own else None)

    def with_code(self, typed_code: str) -> Classroom | None:
        return next((room for room in self.running if matches(typed_code, room.code)), None)

    def with_invitation(self, key: str) -> Classroom | None:
        return next((room for room in self.running if matches(key, room.invitation)), None)

    def add_class(self, teacher: Member, typed_name: str = "") -> Classroom:
        """It becomes the selected one."""
        with self._lock:
            if len(self.classes_of(teacher)) >= MOST_CLASSES:
                raise UserError(msg("You can have {most} classes. Delete an old one first.", most=MOST_CLASSES))
            [[number]] = self.records.ask(
                "INSERT INTO classes (teacher, name, code, invitation) VALUES (?, ?, ?, ?) RETURNING id",
                *(teacher.user, self._unused_name(teacher.user, typed_name), new_code(), new_key()),
            )
            self._rooms = self._rooms | {number: Classroom(self.records, number, self._executor)}
            self.teachers.select(teacher, number)
            return self._rooms[number]

    def rename(self, room: Classroom, typed_name: str) -> None:
        with self._lock:
            name = self._unused_name(room.teacher, typed_name, room)
            self.records.ask("UPDATE classes SET name = ? WHERE id = ?", name, room.id)
            room.name = name

    def delete(self, room: Classroom) -> None:
        with self._lock:
            room.end()
            room.challenges.close()
            delete_class(self.records, room.id)
            self._rooms = {number: each for number, each in self._rooms.items() if each is not room}

    def follow_teachers(self) -> None:
        """Takes up what the `teachers` command has changed."""
        self.teachers.reread()
        for teacher in self.teachers.removed():
            for room in self.classes_of(teacher):
                self.delete(room)
            erase_user(teacher.user)
            self.teachers.forget(teacher)

    def keep_following_teachers(self) -> None:
        while not self._closed.wait(1):
            with suppress(UserError):  # the records cannot be used just now
                self.follow_teachers()

    def _unused_name(self, teacher: str, typed_name: str, renamed: Classroom | None = None) -> str:
        name = clean_name(typed_name)
        taken = {room.name.casefold() for room in self.running if room.teacher == teacher and room is not renamed}
        if name and name.casefold() in taken:
            raise UserError(msg("You already have a class called {name}. Choose another name.", name=listed([name])))
        return name


_school: School | None = None


def current_school() -> School | None:
    """None until the class records have been opened."""
    return _school


def set_school(school: School | None) -> None:
    global _school
    _school = school


def open_school() -> School:
    """This server's. The first call reads the records, or makes them."""
    with _opening:
        if not (school := current_school()):
            set_school(school := School(Records(records_path()), POOL.for_user()))
            Thread(target=school.keep_following_teachers, daemon=True).start()
        return school
