"""Dragging the split's dividers."""

import pytest

FIRST, SECOND = "Divider between training and validation", "Divider between validation and test"


class Bar:
    def __init__(self, learner, address):
        self.learner, self.page = learner, learner.page
        self.page.goto(address)
        self.page.locator(".dividers strong").first.wait_for()
        learner.calm()

    def handle(self, name):
        return self.page.get_by_role("slider", name=name)

    def hold(self, name, percent):
        """Drags that divider by so much of the bar, and does not let go."""
        grip, bar = self.handle(name).bounding_box(), self.page.locator(".dividers-bar").bounding_box()
        x, y = grip["x"] + grip["width"] / 2, grip["y"] + grip["height"] / 2
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + bar["width"] * percent / 100, y, steps=4)

    def release(self, split):
        self.page.mouse.up()
        self.becomes(split)

    def becomes(self, split):
        self.page.wait_for_function("split => new URLSearchParams(location.search).get('split') === split", arg=split)
        self.learner.settle()

    @property
    def rows(self):
        return self.page.locator(".dividers strong").all_inner_texts()


@pytest.fixture
def bar(learner, server):
    return lambda query: Bar(learner, f"{server.url}/split?{query}&model=tree&v=1")


def test_the_rows_follow_a_drag_and_one_undo_takes_it_back(bar, learner):
    bar = bar("data=moons&data.points=1000")
    bar.hold(FIRST, -14)
    assert bar.rows == ["500", "300", "200"] and "50%2F30" not in bar.page.url
    bar.release("50/30/20")
    assert bar.rows == ["500", "300", "200"]
    bar.page.get_by_role("button", name="Undo").click()
    bar.becomes("64/16/20")
    assert bar.rows == ["640", "160", "200"]


def test_parts_go_to_nothing_and_come_back(bar):
    bar = bar("data=moons&data.points=1000")
    bar.hold(SECOND, 25)
    bar.release("64/36/0")
    bar.hold(FIRST, 40)
    bar.release("100/0")
    bar.hold(SECOND, -10)
    bar.release("90/10")
    bar.hold(FIRST, -5)
    bar.release("85/5/10")
    assert bar.rows == ["850", "50", "100"]


def test_keys_and_a_finger_move_a_divider(bar):
    bar = bar("data=moons&data.points=1000")
    for _ in range(4):
        bar.handle(SECOND).press("ArrowRight")
    bar.becomes("64/20/16")
    assert bar.handle(SECOND).get_attribute("aria-valuetext") == "Training 64%, validation 20%, test 16%"
    grip, width = bar.handle(FIRST).bounding_box(), bar.page.locator(".dividers-bar").bounding_box()["width"]
    touch = bar.page.context.new_cdp_session(bar.page)
    for kind, shares in (("touchStart", [0]), ("touchMove", [0.05]), ("touchMove", [0.1]), ("touchEnd", [])):
        points = [{"x": grip["x"] + 10 - share * width, "y": grip["y"] + 20} for share in shares]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    bar.becomes("54/30/16")


def test_rows_in_groups_are_counted_only_once_they_are_split(bar):
    bar = bar("data=voices&split.by=group&split.column=person_id")
    bar.hold(FIRST, -10)
    assert bar.rows == ["…"] * 3
    bar.release("54/26/20")
    bar.page.wait_for_function("!document.querySelector('.dividers').innerText.includes('…')")
    assert bar.rows == ["520", "248", "192"]  # whole people, of eight rows each


def test_a_locked_test_share_has_no_divider_and_stays(bar):
    bar = bar("data=moons&data.points=1000&lock=split.test")
    assert not bar.handle(SECOND).count()
    bar.hold(FIRST, 30)
    bar.release("80/20")
