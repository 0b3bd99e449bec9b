"""Exporting and deleting the records of a class."""

import json

import pandas as pd

from lab.classroom.records import Records
from lab.columns.writing import as_csv
from lab.data.challenge import source_of
from lab.lessons.catalog import load_lessons
from lab.lessons.lesson import Step
from lab.lessons.prose import plain_text
from lab.workspace.sessions import erase_user, session_for
from lab.workspace.user import learner_user

_EXPORTS = {
    "learners": 'SELECT nickname, joined AS "joined (UTC)" FROM learners WHERE class = ? ORDER BY id',
    "guesses": """
        SELECT nickname, lesson, step, option + 1 AS option, (
            SELECT json_extract(options, '$[' || option || ']') FROM sendings
            WHERE sendings.class = learners.class AND kind = 'lesson'
            AND json_extract(query, '$.lesson') = lesson AND json_extract(query, '$.step') = CAST(step AS TEXT)
            ORDER BY sendings.id DESC
        ) AS guess, made AS "made (UTC)"
        FROM guesses JOIN learners ON learners.id = learner WHERE class = ? ORDER BY lesson, step, learner""",
    "submissions": """
        SELECT dense_rank() OVER (ORDER BY challenge) AS challenge, title AS data, nickname,
            row_number() OVER (PARTITION BY challenge, learner ORDER BY submissions.id) AS try,
            summary AS model, metric, validation, CASE WHEN opened THEN test END AS test, failure, settings,
            made AS "made (UTC)"
        FROM submissions JOIN learners ON learners.id = learner JOIN challenges ON challenges.id = challenge
        WHERE challenges.class = ? ORDER BY submissions.id""",
}


def row_counts(records: Records, class_id: int) -> dict[str, int]:
    """Of each export."""
    return {name: records.ask(f"SELECT count(*) FROM ({query})", class_id)[0][0] for name, query in _EXPORTS.items()}


def table_of(records: Records, class_id: int, name: str) -> pd.DataFrame:
    with records.transaction() as database:
        cursor = database.execute(_EXPORTS[name], (class_id,))
        table = pd.DataFrame(map(tuple, cursor), columns=[column[0] for column in cursor.description])
    if name == "guesses":
        table = _with_words(table)
    if "settings" in table:
        table["settings"] = table["settings"].map(_format_settings)
    return table.astype({name: float for name in ("validation", "test") if name in table})


def export(records: Records, class_id: int, name: str) -> bytes:
    return as_csv(table_of(records, class_id, name))


def delete_class(records: Records, class_id: int) -> None:
    """With its learners, guesses, rows and submissions. Their bytes in the file are overwritten."""
    for [work] in records.ask("SELECT work FROM learners WHERE class = ?", class_id):
        erase_user(learner_user(work))
    teacher = session_for(records.ask("SELECT teacher FROM classes WHERE id = ?", class_id)[0][0])
    for title, rows in records.ask("SELECT title, open_rows FROM challenges WHERE class = ?", class_id):
        teacher.erase(teacher.key_for(source_of(title, rows)))
    records.ask("DELETE FROM classes WHERE id = ?", class_id)


def _with_words(guesses: pd.DataFrame) -> pd.DataFrame:
    """The records hold numbers. The new columns come last, as teachers' spreadsheets rely on the order."""
    lessons, words = load_lessons()[0], []
    for key, number, option, sent in guesses[["lesson", "step", "option", "guess"]].fillna("").itertuples(index=False):
        lesson = lessons.get(key)
        step = lesson.steps[number - 1] if lesson and number <= len(lesson.steps) else Step("", 0)
        chosen = step.options[option - 1].text if option <= len(step.options) else ""
        words.append(
            (sent or plain_text(chosen), plain_text(lesson.title) if lesson else key, plain_text(step.question))
        )
    return guesses.assign(**pd.DataFrame(words, columns=["guess", "lesson title", "question"], dtype="str"))


def _format_settings(settings: str) -> str:
    return "; ".join(f"{name}={value}" for name, value in json.loads(settings).items())
