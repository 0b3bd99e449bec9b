"""What a learner has written and answered."""

from pydantic import BaseModel, Field

MOST_NOTE_CHARACTERS = 20_000


class Answer(BaseModel):
    question: str
    chosen: str


class Notebook(BaseModel):
    notes: str = Field("", max_length=MOST_NOTE_CHARACTERS)
    answers: dict[str, Answer] = {}  # by "lesson/step"
    places: dict[str, int] = {}  # the step at which each lesson was left
