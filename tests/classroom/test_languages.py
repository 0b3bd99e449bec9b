from lab.classroom.archive import export
from lab.classroom.board import board_of
from lab.classroom.school import open_school
from lab.i18n.catalog import PSEUDO, pseudo
from lab.i18n.language import using_language
from lab.i18n.text import translated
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
