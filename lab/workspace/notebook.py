"""What a learner has written and answered."""

from pydantic import BaseModel, Field

MOST_NOTE_CHARACTERS, MOST_NAME_CHARACTERS = 20_000, 200


class Answer(BaseModel):
    question: str
    chosen: str


class Notebook(BaseModel):
    name: str = Field("", max_length=MOST_NAME_CHARACTERS)
    notes: str = Field("", max_length=MOST_NOTE_CHARACTERS)
    answers: dict[str, Answer] = {}  # by "lesson/step"
    places: dict[str, int] = {}  # the step at which each lesson was left

    def merged(self, other: "Notebook") -> "Notebook":
        notes = self.notes if other.notes in self.notes else f"{self.notes}\n\n{other.notes}".strip()
        notes = other.notes if self.notes in other.notes else notes
        answers, places = other.answers | self.answers, other.places | self.places
        return Notebook(
            name=self.name or other.name, notes=notes[:MOST_NOTE_CHARACTERS], answers=answers, places=places
        )
