"""A class in this process, as after a start with --classroom."""

from contextlib import contextmanager

from lab.classroom.hosting import HOSTING, Hosting
from lab.classroom.records import Records
from lab.classroom.school import School, set_school
from lab.classroom.teachers import OWNING_TEACHER
from lab.jobs.executor import InlineExecutor


@contextmanager
def hosted_class(folder, executor=None):
    """The owner's selected class in that folder's records, or else a new one."""
    school = School(Records(folder / "classes.sqlite"), executor or InlineExecutor())
    set_school(school)
    HOSTING.members_only, HOSTING.addresses = True, ["http://127.0.0.1:1"]
    try:
        yield school.room_of(OWNING_TEACHER) or school.add_class(OWNING_TEACHER)
    finally:
        school.close()
        set_school(None)
        vars(HOSTING).update(vars(Hosting()))
