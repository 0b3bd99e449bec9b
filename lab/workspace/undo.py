"""Undo and redo. They take back a learner's choices, and never a run or a look at the test set."""

from collections import deque
from operator import attrgetter

from lab.i18n.text import Message, joined, msg
from lab.project.project import Project

MOST_STEPS = 100
_OTHER_CHOICES = (  # those outside the experiment
    (msg("your name or notes"), attrgetter("notebook.name", "notebook.notes")),
    (msg("the folds"), attrgetter("folds")),
    (msg("the instrument"), attrgetter("instrument")),
    (msg("the pinned run"), attrgetter("pin")),
    (msg("the features in the picture"), attrgetter("view")),
    (msg("the locks"), attrgetter("locks", "locks_to_share")),
    (msg("your new pictures"), attrgetter("new_pictures")),
    (msg("your photos"), attrgetter("photos", "fooling_photos")),
    (msg("your sentences"), attrgetter("sentences", "fooling_sentences")),
    (msg("your lesson"), attrgetter("draft")),
)


class UndoStack:
    def __init__(self) -> None:
        self.earlier: deque[Project] = deque(maxlen=MOST_STEPS)
        self.later: deque[Project] = deque()
        self._open_drag: object = None  # the drag that made the last step

    def record(self, before: Project, after: Project, drag: object) -> None:
        """All changes of one `drag` are one step. It is None for a change of its own."""
        if before.lesson_step != after.lesson_step:  # a lesson's step is no choice, and earlier ones do not fit it
            self.clear()
        elif _choices(_opened_like(before, after)) != _choices(after) or _rescored(before, after):
            if drag is None or drag != self._open_drag:
                self.earlier.append(before)
            self.later.clear()
            self._open_drag = drag

    def clear(self) -> None:
        self.earlier.clear()
        self.later.clear()


def described(before: Project, after: Project) -> Message:
    """What an undo or a redo changed, which may be on another page."""
    others = [name for name, choice in _OTHER_CHOICES if choice(before) != choice(after)]
    changes = [*after.spec.differences(before.spec), *others]
    return joined(changes[:3], "; ") or msg("which model is shown")


def _opened_like(before: Project, after: Project) -> Project:
    """Opening or closing an instrument is like going to another page. Only its settings are choices."""
    return before.having(instrument=after.instrument) if bool(before.instrument) != bool(after.instrument) else before


def _choices(project: Project) -> tuple[object, ...]:
    return project.spec, project.entry and project.entry.kept, [choice(project) for _, choice in _OTHER_CHOICES]


def _rescored(before: Project, after: Project) -> bool:
    """The run on show may belong to earlier settings, and then has a threshold of its own."""
    old, new = before.entry, after.entry
    return bool(old and new and old.run is new.run and old.scoring != new.scoring)
