from concurrent.futures import ThreadPoolExecutor
from threading import Event

from lab.jobs import turns
from lab.jobs.turns import Turns
from tests.kit import until


def test_pages_run_in_order_of_arrival_and_one_that_waits_keeps_its_place(monkeypatch):
    monkeypatch.setattr(turns, "_SECONDS", 60)
    line, order, answered, second_may_end = Turns(), [], Event(), Event()

    @line.taken()
    def page(number):
        if number == 0:
            order.append("0 waits")
            with line.passed_on():
                answered.wait(10)
        order.append(number)
        second_may_end.wait(10)

    with ThreadPoolExecutor(4) as threads:
        for number in range(4):
            threads.submit(page, number)
            until(lambda number=number: len(order) + len(line._queue) > number)
        answered.set()
        until(lambda: len(line._queue) == 3)
        second_may_end.set()
    assert order == ["0 waits", 1, 0, 2, 3]


def test_a_page_that_hangs_holds_nobody_up():
    line = Turns()
    with ThreadPoolExecutor(2) as threads, line.taken():
        assert [each.result(10) for each in [threads.submit(line.taken()(int), n) for n in "12"]] == [1, 2]
