import asyncio
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from threading import Event
from types import SimpleNamespace

import pytest
from starlette.requests import HTTPConnection

from lab.classroom.demo import IDLE_SECONDS, Demo, DemoLimits
from lab.classroom.room import LONGEST_PAUSE_SECONDS
from lab.classroom.school import open_school
from lab.classroom.teachers import OWNING_TEACHER
from lab.cli.main import main
from lab.data.collection import Collection, Example
from lab.data.own import source_for
from lab.jobs.cache import SharedCache
from lab.lessons.parser import parse
from lab.notices import OverQuota, UserError
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.server.pause import MOST_HELD, held_while_paused
from lab.server.transport import is_private
from lab.sharing import saved
from lab.sharing.link import read_link
from lab.storage.store import store
from lab.workspace.autosave import AUTOSAVE
from lab.workspace.sessions import session_for

LESSON = "# Bees\n## One\n## Two\n## Three\n## Four\n"


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOLDOUT_LAB_DATA", str(tmp_path))


def own_table(rows=200):
    lines = b"".join(b"%d,%d,%c\n" % (n * 7 % 31, n * 5 % 17, b"ab"[n * 7 % 31 > 15]) for n in range(rows))
    return Project().with_data(source_for(Upload("bees.csv", b"size,age,kind\n" + lines)).changed(target="kind"))


def test_an_assignment_keeps_its_lesson_and_its_pace_over_a_restart(open_room):
    room, lesson = open_room(), parse("bees.md", LESSON, [])
    first = room.set_lesson(lesson)
    lesson.steps.pop()
    opened = {}
    for pace in ("free", "up to", "together"):
        room.assignments.set_pace(first, pace, 2)
        kept = (room := open_room()).assignments.get(first.id)
        opened[pace] = [kept.nearest_open(step) for step in range(1, len(kept.lesson.steps) + 1)]
    assert opened == {"free": [1, 2, 3, 4], "up to": [1, 2, 2, 2], "together": [2, 2, 2, 2]}
    assert open_school().add_class(OWNING_TEACHER, "Other").assignments.get(first.id) is None


def test_a_deleted_assignment_is_no_longer_offered(room):
    ada = room.roster.add("Ada")
    room.send_experiment(Project())
    assignment = room.set_lesson(parse("bees.md", LESSON, []))
    room.delete_assignment(assignment)
    assert room.assignments.all == () and [sent.kind for sent in room.sendings.on_offer(ada)] == ["experiment"]


def test_an_experiment_stays_on_offer_beside_a_later_lesson_until_each_is_answered(open_room):
    room = open_room()
    ada = room.roster.add("Ada")
    room.send_experiment(own_table())
    room.set_lesson(parse("bees.md", LESSON, []))
    lesson, experiment = room.sendings.on_offer(ada)
    room.sendings.note_answered(ada, lesson)
    room = open_room()
    assert room.sendings.on_offer(ada) == [experiment] and room.data_for(experiment)
    room.sendings.note_answered(ada, experiment)
    assert open_room().sendings.on_offer(ada) == []


def test_her_own_table_is_handed_out_whole_and_stored_once(open_room):
    room, project = open_room(), own_table().with_notebook(notes="my private notes")
    for model in ("tree", "linear"):
        room.send_experiment(project := project.with_model(model))
    room = open_room()
    link = read_link(room.sendings.last.query, room.data_for(room.sendings.last))
    assert link.spec == project.spec and len(link.spec.dataset.rows) == 200
    for name in ("Ada", "Bo", "Cy"):
        session_for(room.roster.add(name).user).own.change(link.opened_in)
    AUTOSAVE.flush()
    [[content]] = room.records.ask("SELECT content FROM handouts")
    assert not saved.load(Upload("a", content)).notebook.notes
    assert store()._ask("SELECT count(*) FROM blobs WHERE content = ?", project.spec.data.file.data) == [(1,)]


def test_her_own_sentences_are_handed_out(room):
    examples = [Example(label="ab"[n % 2], text=f"{['good', 'bad'][n % 2]} word{n}") for n in range(40)]
    project = Project().with_data(Collection(kind="sentences", examples=examples))
    room.send_experiment(project)
    assert read_link(room.sendings.last.query, room.data_for(room.sendings.last)).spec == project.spec


def test_a_file_is_either_handed_out_or_a_challenges_secret(room):
    other, project = open_school().add_class(OWNING_TEACHER, "Other"), own_table()
    room.send_experiment(project)
    with pytest.raises(UserError, match="has seen most rows"):
        room.start_challenge(project.spec)
    other.start_challenge(project.spec)
    lesson = replace(parse("bees.md", LESSON, []), sources=(project.spec.data,))
    for give in (lambda: other.send_experiment(project), lambda: other.set_lesson(lesson)):
        with pytest.raises(UserError, match="secret test rows"):
            give()
    with pytest.raises(UserError, match="another challenge"):
        room.send_experiment(Project(other.challenge.spec(project.spec.model)))


def test_a_deleted_lesson_has_still_shown_its_data(room):
    spec = own_table().spec
    room.delete_assignment(room.set_lesson(replace(parse("bees.md", LESSON, []), sources=(spec.data,))))
    with pytest.raises(UserError, match="has seen most rows"):
        room.start_challenge(spec)


def test_collections_are_the_same_data_only_if_they_share_examples(room):
    def sentences(numbers):
        examples = [Example(label="ab"[n % 2], text=f"{['good', 'bad'][n % 2]} word{n}") for n in numbers]
        return Project().with_data(Collection(kind="sentences", examples=examples))

    room.send_experiment(sentences(range(100)))
    with pytest.raises(UserError, match="has seen most rows"):
        room.start_challenge(sentences(range(5, 110)).spec)
    room.start_challenge(sentences(range(200, 300)).spec)
    room.send_experiment(sentences(range(400, 500)))
    with pytest.raises(UserError, match="secret test rows"):
        room.send_experiment(sentences(range(290, 390)))


def test_two_running_classes_cannot_share_a_name(room):
    school = open_school()
    school.rename(room, " Year  9 ")
    with pytest.raises(UserError, match="already have a class"):
        school.add_class(OWNING_TEACHER, "year 9")
    room.end()
    assert school.add_class(OWNING_TEACHER, "Year 9").title == room.title


def test_a_new_join_code_shuts_out_newcomers_only(open_room):
    room = open_room()
    token, code, invitation = room.roster.admit("Ada"), room.code, room.invitation
    room.renew_code()
    again, school = open_room(), open_school()
    assert school.with_code(code) is school.with_invitation(invitation) is None
    assert school.with_code(room.code) is again and school.member(token)


def test_a_pause_ends_by_itself(room, monkeypatch):
    room.set_paused(True)
    assert room.paused and not room.holds_input
    later = time.time() + LONGEST_PAUSE_SECONDS
    monkeypatch.setattr(time, "time", lambda: later)
    assert not room.paused


def test_what_is_sent_during_a_pause_arrives_afterwards_in_order():
    room = SimpleNamespace(holds_input=True)
    first, second = ({"type": "websocket.receive", "text": text} for text in "12")

    async def run():
        socket = asyncio.Queue()
        async with held_while_paused(room, {"type": "websocket"}, socket.get) as receive:
            for message in (first, second):
                socket.put_nowait(message)
            waiting = asyncio.ensure_future(receive())
            await asyncio.wait([waiting], timeout=0.3)
            assert socket.empty() and not waiting.done()
            room.holds_input = False
            assert [await waiting, await receive()] == [first, second]
            room.holds_input = True
            for _ in range(MOST_HELD + 1):
                socket.put_nowait(first)
            assert (await receive())["type"] == "websocket.disconnect"

    asyncio.run(run())


@pytest.mark.parametrize(
    ("client", "host", "scheme", "headers", "expected"),
    [
        ("192.0.2.1", "192.0.2.1", "http", {}, True),  # the server's own address
        ("192.0.2.9", "192.0.2.1", "http", {}, False),
        ("192.0.2.9", "localhost", "ws", {}, False),
        ("192.0.2.9", "192.0.2.1", "http", {"x-forwarded-proto": "https", "x-forwarded-for": "127.0.0.1"}, False),
        ("192.0.2.9", "lab.example.org", "wss", {}, True),
    ],
)
def test_a_connection_is_private_over_tls_or_within_the_computer(client, host, scheme, headers, expected):
    pairs = [(name.encode(), value.encode()) for name, value in (headers | {"host": host}).items()]
    scope = {"type": "http", "scheme": scheme, "path": "/", "headers": pairs}
    assert is_private(HTTPConnection(scope | {"client": (client, 1), "server": ("192.0.2.1", 2)})) is expected


def test_the_teachers_commands_act_on_a_running_server(room, capsys):
    def command(*words):
        main(["teachers", *words])
        school.follow_teachers()
        return capsys.readouterr().out.splitlines()

    school = open_school()
    key = command("add", "Física 1")[1]
    at_school, at_home = school.teachers.admit(key), school.teachers.admit(key.upper())
    hers = school.add_class(teacher := school.member(at_school), "Ninth")
    ada = school.member(learner := hers.roster.admit("Adalind"))
    assert school.member(at_home) == teacher and school.classes_of(OWNING_TEACHER) == [room]
    assert command("list") == ["Física 1: 1 class"] and key.encode() not in room.records.path.read_bytes().lower()

    renewed = command("renew", "física 1")[1]
    assert school.member(at_school) is school.teachers.admit(key) is None and school.member(learner) == ada
    assert school.classes_of(school.member(token := school.teachers.admit(renewed))) == [hers]

    for user in (teacher.user, ada.user):
        session_for(user).own.change(Project.with_notebook, notes="some")
    AUTOSAVE.flush()
    for words in (("add", "FÍSICA 1"), ("add", " "), ("renew", "Nobody"), ("remove", "Física 1")):
        with pytest.raises(SystemExit):
            command(*words)
    assert school.running == [room, hers]
    command("remove", "Física 1", "--yes")
    assert school.running == [room] and school.member(token) is school.member(learner) is None
    assert not {teacher.user, ada.user} & set(store().users("")) and b"Adalind" not in room.records.path.read_bytes()


def test_a_demo_has_only_so_many_places_and_a_visit_is_deleted_when_it_ends():
    demo = Demo(DemoLimits(visitors=3, per_address=2, minutes=30))
    stays, leaves = demo.admit("school"), demo.admit("school")
    with pytest.raises(UserError, match="from your network"):
        demo.admit("school")
    demo.admit("home")
    with pytest.raises(UserError, match="full"):
        demo.admit("elsewhere")
    session = demo.visitor(stays).session
    session.own.change(Project.with_notebook, notes="some")
    AUTOSAVE.flush()
    session.seen = later = time.monotonic() + IDLE_SECONDS + 1
    demo.sweep(later)
    assert demo.visitor(leaves) is None and demo.visitor(stays) and session.user in store().users("visitor-")
    demo.sweep(time.monotonic() + 30 * 60 + 1)
    assert demo.visitor(stays) is None and not store().users("visitor-") and demo.admit("elsewhere")


def test_a_visitor_is_held_to_their_storage_uploads_and_computing_time(pool):
    demo = Demo(DemoLimits(storage_mb=1, upload_mb=3, compute_seconds=1))
    visitor, other = demo.visitor(demo.admit("a")), demo.visitor(demo.admit("b"))
    with pytest.raises(UserError, match="no room"):
        visitor.session.check_room(2**20 + 1)
    with pytest.raises(UserError, match="up to 3 MB"):
        demo.count_upload(visitor, 4 * 2**20)
    demo.count_upload(visitor, 3 * 2**20)
    with pytest.raises(UserError, match="as much as"):
        demo.count_upload(visitor, 2 * 2**20)
    with pytest.raises(UserError, match="computing time"):
        for _ in range(20):
            visitor.session.executor.call(partial(time.sleep, 0.3), None, Event())
    assert other.session.executor.call(int, None, Event()) == 0


def test_one_visitors_refusal_does_not_reach_another_who_waits_for_the_same_work():
    cache, started = SharedCache(10_000, len), Event()

    def refused():
        started.set()
        time.sleep(0.1)
        raise OverQuota("used up")

    with ThreadPoolExecutor(1) as thread:
        first = thread.submit(cache.once, "work", refused, Event())
        started.wait()
        assert cache.once("work", lambda: "done", Event()) == "done" and isinstance(first.exception(), OverQuota)
