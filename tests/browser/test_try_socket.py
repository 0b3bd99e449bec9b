"""The socket on which a model is tried: who gets in, and what it refuses."""

import base64
import json
from contextlib import contextmanager

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from lab.data.shortcut import Shortcut
from lab.reading.pictures import EncodedPictures
from lab.server.try_socket import MOST_A_SECOND, seconds_between
from lab.trying.questions import LONGEST_QUESTION
from tests.classroom.client import Visitor, classroom
from tests.kit import until

PATH = "/live/try"
PHOTO = EncodedPictures(Shortcut().swapped(2).pixels)[0]


@contextmanager
def line(visitor, path=PATH):
    with visitor.socket(path) as socket:
        assert json.loads(socket.recv(90)) == {"ready": True}
        yield socket


def question(photo=PHOTO, **more):
    return json.dumps({"run": 1, "step": 1, "photo": base64.b64encode(photo).decode(), **more})


def ask(socket, *arguments, **more):
    socket.send(question(*arguments, **more))
    return json.loads(socket.recv(90))


def with_a_model(visitor):
    visitor.connect().open("predict", query="data=shortcut&data.pictures=50&model=neighbours&v=1")
    with line(visitor) as socket:
        until(lambda: "answer" in ask(socket))
    return visitor


@pytest.fixture(scope="module")
def ada(server):
    yield (visitor := with_a_model(Visitor(server, f"holdout_lab={'c' * 32}")))
    visitor.stream.close()


def test_it_needs_its_cookie_and_its_own_origin(server, ada):
    for stranger in (Visitor(server), Visitor(server, ada.cookie, Origin="http://127.0.0.1:1")):
        with pytest.raises(InvalidStatus):
            stranger.socket(PATH)


@pytest.mark.parametrize(
    "message",
    ["nonsense", b"\0", "{}", question(step=0), question(text="a" * 5001), " " * (LONGEST_QUESTION + 1)],
    ids=lambda message: repr(message[-12:]),
)
def test_it_closes_on_a_bad_or_oversized_question(ada, message):
    with line(ada) as socket, pytest.raises(ConnectionClosed):
        socket.send(message)
        socket.recv(90)


def test_what_cannot_be_answered_is_explained_and_the_socket_goes_on(ada):
    with line(ada) as socket:
        assert "not a picture" in ask(socket, b"words")["error"]
        assert "another kind of data" in ask(socket, b"", text="a boat")["error"]
        assert "no longer there" in ask(socket, run=9)["error"]
        assert "no longer there" in ask(socket, step=99)["error"]
        assert set(ask(socket, explain=True)) == {"answer", "decided", "details"}
        assert "The right answer is" in ask(socket, b"", validation_row=1000, explain=True)["details"]


def test_of_many_questions_sent_at_once_the_latest_wins(ada):
    with line(ada) as socket:
        for message in [question()] * 200 + [question(run=9)]:
            socket.send(message)
        replies = 1
        while "error" not in json.loads(socket.recv(90)):
            replies += 1
        assert replies < 100


def test_a_class_shares_the_answers_and_large_files_wait_longer():
    assert seconds_between(1, 8, 20_000) == 1 / MOST_A_SECOND
    assert 30 / seconds_between(30, 2, 20_000) == pytest.approx(2 * MOST_A_SECOND)
    assert seconds_between(1, 8, 8 * 2**20) == 2


def test_in_a_class_only_members_get_in_and_each_reaches_only_their_own_model(tmp_path):
    with classroom(tmp_path) as server:
        with pytest.raises(InvalidStatus):
            Visitor(server, f"holdout_lab={'a' * 32}").socket(PATH)
        ada, bo = Visitor(server), Visitor(server)
        ada.join("Ada"), bo.join("Bo")
        with_a_model(ada).stream.close()
        with line(bo) as socket:
            assert "no longer there" in ask(socket)["error"]
    assert not any(PHOTO in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())
