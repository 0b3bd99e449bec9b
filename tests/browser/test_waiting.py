from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.kit import until

NOTE_SOCKETS = """window.opened = [];
window.WebSocket = class extends WebSocket { constructor(...all) { super(...all); opened.push(this); } };"""
CUT = "opened.filter((each) => each.url.endsWith('/waiting')).forEach((each) => each.close())"


def test_a_bar_moves_without_reruns_and_outlasts_its_socket(learner, server):
    page, runs = learner.page, []

    def note_run(data):
        if (message := ForwardMsg.FromString(data)).HasField("new_session"):
            runs.append(message.new_session)

    page.on("websocket", lambda socket: "_stcore" in socket.url and socket.on("framereceived", note_run))
    page.add_init_script(NOTE_SOCKETS)
    page.goto(f"{server.url}/train?v=1&data=moons&model=network&model.epochs=200000")
    learner.press("Train")
    learner.go("Share")
    page.get_by_role("radio", name="Report, code").click()
    label = page.locator(".waiting > span")

    def moves():
        learner.sees("Still training")
        before = label.inner_text()
        until(lambda: label.inner_text() != before)

    moves()
    learner.settle()
    runs.clear()
    moves()
    moves()
    assert not runs
    page.evaluate(CUT)
    until(lambda: page.wait_for_timeout(50) or runs)
    learner.settle()
    moves()
    other_tab = page.context.new_page()
    other_tab.goto(f"{server.url}/train")
    other_tab.get_by_role("button", name="Pause", exact=True).click(timeout=90_000)
    label.wait_for(state="detached")
