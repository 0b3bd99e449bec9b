"""What a learner has written and answered."""

from typing import Any

from pydantic import BaseModel, Field

from lab.i18n.text import Message, translated

MOST_NOTE_CHARACTERS, MOST_NAME_CHARACTERS = 20_000, 200
MOST_ANSWER_CHARACTERS = 5000


class Answer(BaseModel, frozen=True):
    question: str
    chosen: str  # in words: the option, the number as typed, the written text, or what a goal's model scored
    option: int | None = None  # its place among the options; None in older files
    model: dict[str, str] = {}  # for a goal: the model's settings as in a link, so that the lab can train it again
    step: int | None = None  # for a goal: the step of training at which that model was taken
    message: Message | None = None  # for a goal: `chosen` as a message, as the teacher may read another language

    @property
    def text(self) -> str:
        return translated(self.message or self.chosen)


class Notebook(BaseModel, frozen=True):
    name: str = Field("", max_length=MOST_NAME_CHARACTERS)
    notes: str = ""
    answers: dict[str, Answer] = {}  # by "lesson/step"
    places: dict[str, int] = {}  # the step at which each lesson was left, the latest lesson last

    def updated(self, **fields: Any) -> "Notebook":
        """Answers and places are added to those that are there. An answer of None is removed."""
        answers = {key: each for key, each in (self.answers | fields.pop("answers", {})).items() if each}
        moved = fields.get("places", {})
        places = {key: step for key, step in self.places.items() if key not in moved} | moved
        return Notebook(**dict(self) | fields | {"answers": answers, "places": places})

    def merged(self, other: "Notebook") -> "Notebook":
        notes = self.notes if other.notes in self.notes else f"{self.notes}\n\n{other.notes}".strip()
        notes = other.notes if self.notes in other.notes else notes
        answers, places = other.answers | self.answers, other.places | self.places
        return Notebook(name=self.name or other.name, notes=notes, answers=answers, places=places)
