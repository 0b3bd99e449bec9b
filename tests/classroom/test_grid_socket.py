import pytest
from starlette.applications import Starlette
from starlette.routing import WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from lab.classroom.school import open_school
from lab.server.cookie import COOKIE
from lab.server.grid_socket import serve_grid
from tests.classroom.quiz import GUESS, QUIZ, WRITTEN, answer


@pytest.fixture
def assignment(room):
    return room.set_lesson(QUIZ)


def grid(assignment, token):
    client = TestClient(Starlette(routes=[WebSocketRoute("/{assignment:int}", serve_grid)]))
    return client.websocket_connect(f"/{assignment.id}", headers={"Cookie": f"{COOKIE}={token}"})


def reply_to(socket, **command):
    socket.send_json(command)
    while "reply" not in (news := socket.receive_json()):
        pass
    return news["reply"]


def test_only_the_teacher_of_that_class_opens_the_grid_and_only_while_signed_in(room, assignment):
    teachers = open_school().teachers
    for token in (room.roster.admit("Ada"), teachers.admit(teachers.add("Colleague")), "a" * 32):
        with pytest.raises(WebSocketDisconnect), grid(assignment, token):
            pass
    with grid(assignment, teachers.admit_owner()) as socket:
        assert [row["name"] for row in socket.receive_json()["rows"]] == ["Ada"]
        teachers.admit_owner()  # in another browser, which signs this one out
        with pytest.raises(WebSocketDisconnect):
            reply_to(socket, do="return"), reply_to(socket, do="return")


def test_a_mark_is_acknowledged_once_stored_and_a_bad_one_is_refused(room, assignment):
    ada = room.roster.add("Ada")
    room.record_answer(assignment, ada, WRITTEN, answer(WRITTEN, "To test."))
    mark = {"do": "points", "id": "a", "learner": ada.id, "step": WRITTEN, "revision": 1, "points": 1.5}
    with grid(assignment, open_school().teachers.admit_owner()) as socket:
        assert reply_to(socket, **mark) == {"id": "a", "error": "", "retry": False}
        for change in ({"points": 3}, {"points": float("nan")}, {"step": GUESS}, {"do": "erase"}):
            assert reply_to(socket, **mark | change)["error"]
        reply_to(socket, **mark | {"learner": 99}), reply_to(socket, **mark | {"step": 99})
    assert [tuple(row) for row in room.records.ask("SELECT learner, step, points FROM marks")] == [(ada.id, 5, 1.5)]
