"""A class on a real server. The checks share one test, because starting the server is most of their time."""

import csv
import re

import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.exceptions import ConnectionClosed, InvalidStatus

from lab.classroom.credentials import FREE_GUESSES
from lab.classroom.records import Records
from lab.notices import percent
from tests.browser.harness import Learner
from tests.browser.test_serving import SENTRY
from tests.classroom.client import Visitor, classroom

SOCKETS = ("/_stcore/stream", "/live/socket", "/live/class/stamp", "/live/class/board")
STRANGE_COOKIE = f"holdout_lab={'a' * 32}"


def nothing_is_reachable_without_the_code(server):
    member = Visitor(server, STRANGE_COOKIE)
    assert member.join("Early", code=server.code.lower().replace("-", " "), then="//x").getheader("Location") == "/"
    assert member.cookie != STRANGE_COOKIE
    script = re.search(r'src="\.(/static/[^"]+)', member.request("/").text)[1]
    paths = ("/", "/class", script, "/favicon.png", "/live/scripts/view.js", "/_stcore/health", "/_stcore/host-config")
    assert {member.request(path).status for path in paths} == {200}
    for stranger in (Visitor(server), Visitor(server, STRANGE_COOKIE, x_holdout_member="owner")):
        for path in (*paths, "/media/x", "/teacher?key=" + server.code, "/join?key=wrong"):
            assert stranger.request(path).status == 403
        assert stranger.request("/_stcore/upload_file/a/b", "PUT", b"rows").status == 403
        assert "Join the class" in stranger.request("/data", Accept="text/html").text
        for path in SOCKETS:
            with pytest.raises(InvalidStatus):
                stranger.socket(path)
    assert member.request("/_stcore/metrics").status == 403
    assert "<b>" not in Visitor(server).join('"><b>', code="wrong").text


def a_guesser_locks_nobody_else_out(server, invitation):
    guesser = Visitor(server, x_forwarded_for="192.0.2.1")  # as a proxy on this computer reports it
    answers = [guesser.join("Eve", code="wrong").status for _ in range(2 * FREE_GUESSES)]
    assert answers[:FREE_GUESSES] == [403] * FREE_GUESSES and 429 in answers
    assert Visitor(server, x_forwarded_for="192.0.2.2").join("Neighbour").status == 303
    assert guesser.join("Scanner", code="", key=invitation).status == 303


def it_works_behind_a_tls_proxy(server):
    visitor = Visitor(server, Host="lab.example.org", Origin="https://lab.example.org", x_forwarded_proto="https")
    assert "Secure" in visitor.join("Remote").getheader("Set-Cookie")
    assert "wss://lab.example.org" in visitor.request("/").getheader("Content-Security-Policy")
    assert visitor.request("/", Origin="https://other.invalid").status == 403


def sessions_and_files_are_their_owners(server, teachers_download):
    ada, bo = Visitor(server), Visitor(server, x_holdout_member="owner")
    ada.join("Ada L"), bo.join("Bo")
    session = ada.connect().open("class").session
    assert "Ada L" in ada.text and server.code not in ada.text
    assert bo.connect(session).open("class").session != session and "Ada L" not in bo.text
    ada.stream.close()
    assert ada.connect(session).open("class").session == session

    wish = BackMsg(file_urls_request={"request_id": "1", "file_names": ["a.csv"], "session_id": session})
    upload = ada.ask(wish, "file_urls_response").file_urls[0].upload_url
    assert [visitor.request(upload, "OPTIONS").status for visitor in (ada, bo)] == [204, 403]
    assert bo.request(teachers_download).status == 403

    view = WidgetState(id=ada.open("share").widget("How").id, string_array_value={"data": ["Save or open"]})
    button = ada.open("share", view).widget("Save to a file").deferred_file_id

    def download(visitor):
        wish = {"request_id": "2", "session_id": visitor.session, "deferred_file": {"file_id": button}}
        return visitor.ask(BackMsg(backend_operation_request=wish), "backend_operation_response").deferred_file.url

    address = download(ada)
    bo.stream.close()
    assert address.partition(".")[0] in bo.connect().open("class", query=f"model={address}&v=1").text  # in a refusal
    bo.open("lessons").open("class")  # others' page runs must not cost her the file
    assert [visitor.request(address).status for visitor in (ada, bo)] == [200, 403]
    with pytest.raises(ConnectionClosed):
        download(bo)
    ada.stream.close(), bo.stream.close()


def a_lesson_goes_from_joining_to_the_export(server, teacher, learner):
    learner.page.goto(server.url + "/class")
    learner.page.get_by_label("Join code").fill(server.code)
    learner.page.get_by_label("Nickname").fill("*Ada* <i>")
    learner.press("Join")
    learner.sees("You are in Class 1 as *Ada* <i>")

    teacher.page.goto(server.url + server.teacher_path)
    teacher.sees(server.code)
    teacher.page.get_by_text("Challenge", exact=True).click()
    teacher.press("Start a challenge")
    learner.sees("Your teacher started a challenge")
    learner.press("Open it")
    learner.press("Submit this model")
    row = teacher.page.get_by_role("row").filter(has_text="*Ada* <i>")
    row.wait_for()
    validation = row.locator('[data-cell="validation"]').text_content()
    expect(learner.page.locator(".sheet")).to_contain_text(validation, timeout=90_000)
    assert row.locator('[data-cell="test"]').text_content() == "–"

    teacher.press("Open the test set")
    teacher.press("Open it now")
    learner.sees("the challenge is over")
    expect(learner.page.locator('.you [data-cell="test"]')).to_contain_text("%", timeout=90_000)
    teacher.page.get_by_text("Codes and records").click()
    teacher.page.get_by_text("Submissions", exact=True).click()
    with teacher.page.expect_download() as download:
        teacher.press("Download the submissions")
    [stored] = csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines())
    assert percent(float(stored["test"])) == learner.page.locator('.you [data-cell="test"]').text_content()
    return download.value.url.removeprefix(server.url)


def test_a_class_from_the_door_to_the_export(browser, learner, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(SENTRY)
    with classroom(tmp_path, PYTHONPATH=str(tmp_path)) as server, browser.new_context() as context:
        download = a_lesson_goes_from_joining_to_the_export(server, Learner(context.new_page()), learner)
        sessions_and_files_are_their_owners(server, download)
        nothing_is_reachable_without_the_code(server)
        [[invitation]] = Records(tmp_path / "classes.sqlite").ask("SELECT invitation FROM classes")
        a_guesser_locks_nobody_else_out(server, invitation)
        it_works_behind_a_tls_proxy(server)
        assert "WATCHED" in server.log and "LEAVING" not in server.log and "Traceback" not in server.log, server.log
