from dataclasses import replace

from lab.classroom.archive import export
from lab.classroom.board import board_of
from lab.classroom.grid import words_of
from lab.classroom.school import open_school
from lab.i18n.catalog import PSEUDO, pseudo
from lab.i18n.language import using_language
from lab.i18n.text import translated
from lab.lessons.answers import answer_to
from lab.lessons.catalog import BUNDLED, load_lessons
from lab.lessons.returned import Chosen, Returned, fingerprint
from tests.kit import experiment, until


def test_each_learner_reads_the_class_in_their_language_and_the_records_stay_english(open_room):
    room, spec = open_room(), experiment("moons", "tree")
    with using_language(PSEUDO):
        room.start_challenge(spec)
        room.challenges.submit(open_school().member(room.roster.admit("Ada")), room.challenge, spec)
    until(lambda: room.challenge.standings)
    room, name = open_room(), spec.model_name()  # as after a restart

    def read():
        return (
            translated(room.sendings.last.title),
            translated(room.challenge.title),
            board_of(room.challenge)["rows"][0]["cells"]["model"],
        )

    assert read() == ("Moons", "Moons", name)
    with using_language(PSEUDO):
        assert read() == (pseudo("Moons"), pseudo("Moons"), pseudo(name))
        assert name in export(room.records, room.id, "submissions").decode()


def test_each_member_reads_an_assignment_in_their_own_language(room, tmp_path, monkeypatch):
    text = (BUNDLED / "04-splitting.md").read_text(encoding="utf-8")
    (folder := tmp_path / "it" / "lessons").mkdir(parents=True)
    (folder / "04-splitting.md").write_text(text.replace("To make training faster", "Più veloce"), encoding="utf-8")
    monkeypatch.setattr("lab.lessons.translation.LOCALE", tmp_path)
    monkeypatch.setattr("lab.lessons.catalog.languages", lambda: ("en", "it"))
    english, ada, step = load_lessons()[0]["splitting"], room.roster.add("Ada"), 4
    assignment, edited = room.set_lesson(english), room.set_lesson(replace(english, title="Mine"))
    with using_language("it"):
        italian = assignment.lesson
        assert italian.steps[step - 1].options[1].text == "Più veloce"
        assert edited.lesson.steps[step - 1].options[1].text == "To make training faster"
        room.record_answer(assignment, ada, step, answer_to(italian.steps[step - 1], 1))
    book = room.gradebooks.of(assignment)
    assert (words_of(book, book.work(ada.id), step), book.total(book.work(ada.id))) == ("To make training faster", 0)
    returned = Returned(
        name="Bo", key="splitting", title="", fingerprint=fingerprint(italian), answers={step: Chosen(option=0)}
    )
    assert returned.answers_to(book.lesson)[step].option == 0
