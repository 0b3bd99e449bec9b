"""A learner's answer: how it is stored, and which option a stored one stands for."""

import json
from functools import cache

from lab.lessons.lesson import Step
from lab.paths import ASSETS
from lab.project.notebook import MOST_ANSWER_CHARACTERS, Answer


def answer_to(step: Step, place: int) -> Answer:
    """The words are for the learner's report."""
    return Answer(question=step.question, chosen=step.options[place].text, option=place)


def typed_answer(step: Step, text: str) -> Answer:
    """A number or a written answer, as it was typed."""
    return Answer(question=step.question, chosen=text.strip()[:MOST_ANSWER_CHARACTERS])


def place_chosen(step: Step, key: str, answer: Answer | None) -> int | None:
    """By its words, in case a teacher has moved the options. Else by its place, as the words may have changed."""
    if not answer:
        return None
    texts, released = [option.text for option in step.options], _released_options().get(key, [])
    if answer.chosen in texts:
        return texts.index(answer.chosen)
    place = released.index(answer.chosen) if answer.option is None and answer.chosen in released else answer.option
    return place if place is not None and 0 <= place < len(texts) else None


def words_for_reader(step: Step, answer: Answer) -> str:
    """An option that was chosen in another language, in that of `step`. What was typed stays as it is."""
    place = place_chosen(step, "", answer)
    return answer.text if place is None else step.options[place].text


@cache
def _released_options() -> dict[str, list[str]]:
    """The options of the bundled lessons, as they were worded while an answer was stored without its place."""
    return json.loads((ASSETS / "lessons" / "released_options.json").read_text(encoding="utf-8"))
