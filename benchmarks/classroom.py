"""A class on a real server: how fast news reaches 100 learners, and what a kill during submissions costs."""

import re
import shutil
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.exceptions import ConnectionClosed

from lab.classroom.records import Records
from tests.browser.harness import Server
from tests.classroom.client import Visitor, classroom
from tests.kit import until

LISTENERS, SUBMITTERS, TRIES = 100, 8, 3
_SCORES = "SELECT nickname, summary, validation, test, failure FROM submissions JOIN learners ON learners.id = learner"


def scores(folder: Path) -> dict[tuple[str, str], tuple]:
    return {tuple(row[:2]): tuple(row[2:]) for row in Records(folder / "classes.sqlite").ask(_SCORES)}


def waiting(folder: Path) -> int:
    time.sleep(0.05)
    return sum(outcome == (None, None, None) for outcome in scores(folder).values())


def start_challenge(server: Server) -> list[str]:
    """Returns the learners' cookies."""
    teacher, learners = Visitor(server), [Visitor(server) for _ in range(LISTENERS)]
    teacher.request(server.teacher_path)
    teacher.connect().open("class").choose("Section", "Challenge")
    for number, learner in enumerate(learners):
        learner.join(f"Learner {number}")
    with ExitStack() as stack:
        sockets = [stack.enter_context(learner.socket("/live/class/stamp")) for learner in learners]
        for socket in sockets:
            socket.recv(90)
        before = sum(server.process.cpu_times()[:2])
        time.sleep(5)
        share = (sum(server.process.cpu_times()[:2]) - before) / 5
        started = time.perf_counter()
        teacher.press("Start a challenge")
        for socket in sockets:
            socket.recv(90)
        print(f"  {LISTENERS} learners waiting for news cost the server {share:.1%} of a core")
        print(f"  the last of them heard of the challenge {time.perf_counter() - started:.2f} s after the click")
    return [learner.cookie for learner in learners[:SUBMITTERS]]


def submit(server: Server, number: int, cookie: str, accepted: list[tuple[str, str]]) -> None:
    """A submission is accepted once the learner's page lists it."""
    with suppress(ConnectionClosed, OSError):
        learner = Visitor(server, cookie).connect().open("class").press("Take the challenge's rows")
        for attempt in range(TRIES):
            learner.open("train")
            learner.open("train", WidgetState(id=learner.widget("More settings").id, bool_value=True))
            learner.type("Hidden layers", f"{8 + number}, {8 + attempt}")
            summary = rf"Neural network with 2 layers \({8 + number}-{8 + attempt}\), epoch [\d,]+"
            if listed := re.search(f"<td>({summary})</td>", learner.open("class").press("Submit this model").text):
                accepted.append((f"Learner {number}", listed[1]))


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        calm, killed = Path(temporary) / "calm", Path(temporary) / "killed"
        with classroom(calm) as server:
            cookies = start_challenge(server)
            shutil.copytree(calm, killed)  # the same class, with the same secret rows
            for number, cookie in enumerate(cookies):
                submit(server, number, cookie, [])
            until(lambda: not waiting(calm))

        accepted: list[tuple[str, str]] = []
        with classroom(killed) as server, ThreadPoolExecutor(SUBMITTERS) as threads:
            submit(server, 0, cookies[0], accepted)
            until(lambda: waiting(killed) < TRIES)  # the workers are warm, so the kill meets models in training
            for number, cookie in list(enumerate(cookies))[1:]:
                threads.submit(submit, server, number, cookie, accepted)
            until(lambda: len(accepted) >= SUBMITTERS * TRIES * 2 // 3)
            for process in server.family:
                process.kill()
        interrupted = waiting(killed)
        with classroom(killed) as server:
            members = sum(Visitor(server, cookie).request("/").status == 200 for cookie in cookies)
            until(lambda: not waiting(killed))

        undisturbed, recovered = scores(calm), scores(killed)
        lost = [each for each in accepted if each not in recovered]
        differing = [each for each, outcome in recovered.items() if outcome != undisturbed[each] or outcome[2]]
        print(f"  killed with {len(accepted)} of {len(undisturbed)} submissions accepted, {interrupted} unscored")
        print(f"  after the restart: {members} of {SUBMITTERS} still joined, {len(lost)} accepted submissions lost")
        print(f"  {len(differing)} of {len(recovered)} differ from the undisturbed validation or test score")
        met = interrupted and members == SUBMITTERS and not lost and not differing
        print(f"  (target: {'met' if met else 'MISSED'})")
