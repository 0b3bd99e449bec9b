import time

from lab.server.waiting import Bar, Watch, Watches, offer


def followed(watch, token="mine"):
    name, watches = offer("mine", watch), Watches(token)
    watches.follow([name])
    return name, watches


def test_progress_is_sent_when_it_changes_and_the_end_once(monkeypatch):
    work = {"over": False, "fraction": 0.1, "now": time.monotonic()}
    monkeypatch.setattr(time, "monotonic", lambda: work["now"])
    name, watches = followed(Watch(lambda: work["over"], lambda: Bar(work["fraction"], "Working")))
    assert watches.news() == {name: (0.1, "Working")}
    work["now"] += 1
    assert watches.news() == {}
    work.update(now=work["now"] + 1, fraction=0.5)
    assert watches.news() == {name: (0.5, "Working")}
    work["over"] = True
    assert watches.news() == {name: None} and watches.news() == {}


def test_another_browser_learns_nothing_of_a_watch_and_does_not_wait_for_it():
    name, watches = followed(Watch(lambda: False, lambda: Bar(0.5, "Private")), token="another")
    assert watches.news() == {name: None}


def test_an_unfinished_result_is_drawn_again_only_if_it_has_changed_and_not_at_once():
    changed, same = (Watch(lambda: False, version=lambda: 2, drawn=drawn) for drawn in (1, 2))
    assert not changed.is_due()
    changed.started = same.started = time.monotonic() - 60
    assert changed.is_due() and not same.is_due()
