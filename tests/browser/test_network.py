"""A class that is started from the page, and a public demo. The "network" is a second loopback address."""

import os
import socket
import sys

import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus

from lab.server.network import ADDRESS_VARIABLE
from tests.browser.harness import LAB, Learner, serving
from tests.classroom.client import Visitor

NETWORK = "127.0.0.2"


def is_open(server):
    with socket.socket() as probe:
        return probe.connect_ex((NETWORK, server.port)) == 0


def nothing_of_the_owners_crosses_the_network(server):
    owner = Visitor(server)
    owner.request(server.owner_link.removeprefix(server.url))
    session = owner.connect().open("class").session
    owner.stream.close()
    for outsider in (Visitor(server, address=NETWORK), Visitor(server, owner.cookie, NETWORK, Host="localhost")):
        for path in ("/", "/live/status", server.owner_link.removeprefix(server.url)):
            assert outsider.request(path).status == 403
        with pytest.raises(InvalidStatus):
            outsider.connect()
    (learner := Visitor(server, address=NETWORK)).join("Bo")
    with learner.connect(session).stream:
        assert learner.open("class").session != session and server.code not in learner.text


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS has only one loopback address")
def test_a_class_is_opened_paced_paused_closed_and_resumed_the_next_day(browser, learner, tmp_path):
    options = {"env": {**os.environ, ADDRESS_VARIABLE: NETWORK}, "data": tmp_path}
    with browser.new_context() as context:
        teacher = Learner(context.new_page())
        with serving(**options) as server:
            teacher.page.goto(server.owner_link)
            teacher.page.goto(server.url + "/class")
            teacher.page.get_by_label("Name of the class").fill("Year 10")
            teacher.press("Start a class")
            teacher.sees("Open the lab to this network?")
            assert not is_open(server)
            teacher.press("Open the lab to this network")
            server.code = code = teacher.page.locator(".invitation strong").text_content()
            nothing_of_the_owners_crosses_the_network(server)
            teacher.sees("1 learner has joined")

            teacher.page.get_by_text("Set work", exact=True).click()
            teacher.pick("Lesson", "Loss")
            teacher.press("Set it for this class")
            teacher.page.get_by_text("On my step").click()
            teacher.sees("Everyone is held on step 1")
            learner.page.goto(f"http://{NETWORK}:{server.port}")
            learner.page.get_by_label("Join code").fill(code)
            learner.page.get_by_label("Nickname").fill("Ada")
            learner.press("Join")
            learner.sees("step 1 of")
            expect(learner.button("Next")).to_be_disabled(timeout=30_000)

            teacher.page.get_by_role("button", name="Pause all screens").click()
            learner.sees("Your teacher has paused all screens")
            learner.page.keyboard.press("Escape")
            expect(learner.page.locator("dialog.class-pause")).to_be_visible()
            teacher.type("Step", "3")
            teacher.page.get_by_role("button", name="Let them go on").click()
            learner.sees("step 3 of")
            expect(learner.page.locator("dialog.class-pause")).to_be_hidden()

            teacher.page.get_by_role("button", name="Close to the network").click()
            learner.sees("The lab is not answering")
            assert not is_open(server) and "Traceback" not in server.log

        with serving(**options, port=server.port) as server:
            teacher.page.goto(server.url + "/class")
            teacher.sees("come back with the same codes")
            assert not is_open(server)
            teacher.press("Open the lab to this network")
            teacher.sees(code)
            learner.page.goto(f"http://{NETWORK}:{server.port}")
            learner.press("Open the lesson")
            learner.sees("step 3 of")
        assert not is_open(server)


def test_a_demo_gives_each_visitor_a_private_lab_without_the_teachers_pages(learner):
    limits = ("--limit", "visitors=2", "--limit", "upload_mb=1")
    with serving((*LAB[:-1], "--demo", "--listen", "127.0.0.1", *limits, "--port")) as server:
        learner.page.goto(server.url + "/class")
        learner.press("Start the demo")
        learner.sees("This demo has no classes")
        learner.sees("Your work is deleted in")
        second, third = Visitor(server), Visitor(server)
        assert second.request("/live/status").status == 403 and second.request("/join", "POST", "").status == 303
        assert "The demo is full" in third.request("/join", "POST", "").text
        with pytest.raises(InvalidStatus):
            third.connect()
        assert second.request("/live/examples/photos", "PUT", None, **{"Content-Length": "2000000"}).status == 413
        with second.connect().stream:
            assert "only for the teacher" in second.open("unit").text and "teacher" in second.open("write").text
            assert 'label: "Download the model' not in second.open("studio").text and 'label: "Quit"' not in second.text
        assert "Traceback" not in server.log
