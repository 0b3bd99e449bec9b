"""Who can reach each route, socket and page of a school's server. Whatever is added to the app needs a rule here."""

import time
from types import SimpleNamespace

import pytest
from starlette.routing import WebSocketRoute
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.exceptions import InvalidStatus

from app import app
from lab.classroom.records import Records
from lab.classroom.room import GRACE_SECONDS
from lab.classroom.school import open_school
from lab.classroom.teachers import Teachers
from lab.lessons.answers import typed_answer
from lab.lessons.parser import parse
from lab.paths import PAGES
from lab.project.project import Project
from lab.server.cookie import COOKIE
from lab.workspace.autosave import AUTOSAVE
from lab.workspace.sessions import session_for
from tests.classroom.client import Visitor, classroom
from tests.classroom.hosted import hosted_class

LEARNERS = {"ada", "classmate", "other class"}
MEMBERS = LEARNERS | {"teacher", "other teacher", "owner"}
STRANGERS = {"stranger", "ended class", "teacher in the clear"}
NOBODY = set()

# For each route: an address of it, and who is served there. What is served is the asker's own, or the same for all.
ROUTES = {
    "/live/socket": ("/live/socket?project={project}", MEMBERS),
    "/live/try": ("/live/try?project={project}", MEMBERS),
    "/live/class/{topic}": ("/live/class/board", MEMBERS),
    "/live/waiting": ("/live/waiting", MEMBERS),
    "/live/picture": ("/live/picture", MEMBERS),
    "/live/grid/{assignment:int}": ("/live/grid/{assignment}", {"teacher"}),
    "/live/looking/{learner:int}": ("/live/looking/{learner}", {"teacher"}),
    "/live/scripts": ("/live/scripts/class.js", MEMBERS),
    "/live/plotly": ("/live/plotly/plotly-cartesian.min.js.gz", MEMBERS),
    "/live/status": ("/live/status", MEMBERS),
    "/live/examples/{name}": ("/live/examples/photos?project={project}", {"ada"}),
    "/live/examples/{name}/{digest}": ("/live/examples/photos/0?project={project}", NOBODY),
    "/open": ("/open?key=0", MEMBERS),
    **{f"/{address}": (f"/{address}", MEMBERS) for address in PAGES},  # the empty shell; pages come over the stream
    "/_stcore/stream": ("/_stcore/stream", MEMBERS),
    "/_stcore/health": ("/_stcore/health", MEMBERS),
    "/_stcore/host-config": ("/_stcore/host-config", MEMBERS),
    "/_stcore/metrics": ("/_stcore/metrics", {"owner"}),
    # tests/browser/test_classroom.py shows that these two serve the member to whom a file was offered.
    "/media/{file_id:path}": ("/media/0", NOBODY),
    "/_stcore/upload_file/{session_id}/{file_id}": ("/_stcore/upload_file/0/0", NOBODY),
    **{path: (path, NOBODY) for path in ("/auth/login", "/auth/logout", "/oauth2callback")},
    **{f"/_stcore/agent/{name}": (f"/_stcore/agent/{name}", NOBODY) for name in ("interact", "openapi.json", "mcp")},
    **{f"{path}/{{path:path}}": (f"{path}/0", NOBODY) for path in ("/component", "/_stcore/bidi-components")},
    "": ("/favicon.png", MEMBERS),
}
# Own work: it reads the asker's projects alone. Class: it also reads the class. Teacher: a learner gets no control.
PAGE_RULES = {
    **dict.fromkeys(("data", "table", "studio", "split", "train", "evaluate", "cross-validate"), "own work"),
    **dict.fromkeys(("compare", "overfitting", "predict", "explain", "share"), "own work"),
    **dict.fromkeys(("", "my-work", "lessons", "class"), "class"),
    **dict.fromkeys(("unit", "write"), "teacher"),
}
LESSON = """# Beekeeping
## One
### How many?
- [x] Many
- [ ] Few
  > SECRETREASON

SECRETEXPLANATION
## Two
### Why?
```answer
kind: written
```
"""


def served_routes():
    return {route.path: route for route in app._build_starlette_app().routes}


def test_every_route_and_page_has_a_rule():
    assert served_routes().keys() == ROUTES.keys() and PAGES.keys() == PAGE_RULES.keys()


def fill_school(owners_room):
    """Returns each person's token, what addresses can name, and each secret with those who may read it."""
    school, tokens, rooms = open_school(), {}, {}
    key = school.teachers.add("First")
    tokens["teacher"] = tokens["teacher in the clear"] = school.teachers.admit(key)
    tokens["other teacher"] = school.teachers.admit(school.teachers.add("Second"))
    for who, name in (("teacher", "Ended"), ("teacher", "Ninth"), ("other teacher", "Tenth")):
        rooms[name] = school.add_class(school.member(tokens[who]), name)
    room = rooms["Ninth"]
    tokens |= {"ada": room.roster.admit("Adalind"), "classmate": room.roster.admit("Bo")}
    tokens |= {"other class": rooms["Tenth"].roster.admit("Cy"), "ended class": rooms["Ended"].roster.admit("Di")}
    tokens |= {"owner": school.teachers.admit_owner(), "stranger": "0" * 32}
    rooms["Ended"].end()
    ada, assignment = school.member(tokens["ada"]), room.set_lesson(parse("bees.md", LESSON, []))
    room.record_answer(assignment, ada, 2, typed_answer(assignment.lesson.steps[1], "SECRETANSWER"))
    for who, name in (("ada", "SECRETPROJECT"), ("teacher", "TEACHERSPROJECT")):
        session_for(school.member(tokens[who]).user).own.change(Project.having, name=name)
    AUTOSAVE.flush()
    secrets = {
        **dict.fromkeys(
            ("SECRETREASON", "SECRETEXPLANATION", "TEACHERSPROJECT", room.code, room.invitation), ("teacher",)
        ),
        **dict.fromkeys(("SECRETANSWER", "SECRETPROJECT", "Adalind", room.roster.codes[ada]), ("ada", "teacher")),
        **dict.fromkeys(("Beekeeping", "Ninth"), ("ada", "classmate", "teacher")),
        owners_room.code: {"owner"},
        key: NOBODY,
    }
    names = {"assignment": assignment.id, "learner": ada.id, "project": session_for(ada.user).own_key}
    return SimpleNamespace(tokens=tokens, names=names, secrets=secrets, key=key)


@pytest.fixture(scope="module")
def school(tmp_path_factory):
    folder = tmp_path_factory.mktemp("school")
    with pytest.MonkeyPatch.context() as patch, hosted_class(folder) as room:
        patch.setenv("HOLDOUT_LAB_DATA", str(folder))
        made = fill_school(room)
    made.teachers = Teachers(Records(folder / "classes.sqlite"))  # as the command has them
    with classroom(folder) as made.server:
        made.secrets[made.server.teacher_path.partition("=")[2]] = NOBODY
        yield made
        assert "Traceback" not in made.server.log, made.server.log[-3000:]


def visitor(school, who):
    """Everyone comes through a proxy on this computer, which has TLS for all but one."""
    scheme = "http" if who == "teacher in the clear" else "https"
    cookie = f"{COOKIE}={school.tokens[who]}"
    return Visitor(school.server, cookie, x_forwarded_for="192.0.2.7", x_forwarded_proto=scheme)


def leaks(school, who, text):
    return [secret for secret, readers in school.secrets.items() if secret in text and who not in readers]


def is_served(school, who, route, address):
    if not isinstance(route, WebSocketRoute):
        response = visitor(school, who).request(address)
        assert not leaks(school, who, response.text)
        return response.status < 400
    try:
        with visitor(school, who).socket(address):
            return True
    except InvalidStatus:
        return False


def test_each_route_serves_only_those_that_its_rule_names(school):
    for path, route in served_routes().items():
        address, allowed = ROUTES[path]
        served = {who for who in MEMBERS | STRANGERS if is_served(school, who, route, address.format(**school.names))}
        assert served == allowed, path


def shown_to(school, who, page, step=1):
    """With everything that an address could ask for."""
    query = "assignment={assignment}&project={project}&draft={project}&learner={learner}".format(**school.names)
    reader = visitor(school, who).connect()
    with reader.stream:
        return reader.open(page, query=f"{query}&step={step}")


def pages_to_read():
    for page, rule in PAGE_RULES.items():
        yield pytest.param(page, marks=[pytest.mark.slow] if rule == "own work" else [], id=page or "home")


@pytest.mark.parametrize("page", list(pages_to_read()))
def test_no_page_shows_what_is_anothers(school, page):
    for who in ("classmate", "other class", "other teacher"):
        shown = shown_to(school, who, page)
        assert shown.elements and not leaks(school, who, shown.text), who
        if PAGE_RULES[page] == "teacher" and who in LEARNERS:
            assert "teacher" in shown.text and not [each for each in shown.elements if each.HasField("radio")]
            assert not [each for each in shown.elements if each.HasField("file_uploader")]


def test_the_secrets_do_reach_those_who_may_read_them(school):
    """Or the tests above would pass on empty pages."""
    assert "Beekeeping" in shown_to(school, "classmate", "lessons").text
    assert "SECRETPROJECT" in shown_to(school, "ada", "my-work").text
    assert "SECRETANSWER" in shown_to(school, "ada", "lessons", step=2).text
    assert "Ninth" in shown_to(school, "teacher", "class").text
    with visitor(school, "teacher").socket("/live/grid/{assignment}".format(**school.names)) as grid:
        assert "SECRETANSWER" in grid.recv(90)


def test_an_answer_brings_no_key_while_the_marks_are_not_returned(school):
    reader = visitor(school, "classmate").connect()
    with reader.stream:
        query = "assignment={assignment}&step=1".format(**school.names)
        button = reader.open("lessons", query=query).widget("Few")
        reader.open("lessons", WidgetState(id=button.id, trigger_value=True), query=query)
    assert "Few" in reader.text and not leaks(school, "classmate", reader.text)
    with visitor(school, "teacher").socket("/live/grid/{assignment}".format(**school.names)) as grid:
        assert "wrong" in grid.recv(90)


@pytest.mark.parametrize(
    "headers",
    [
        {"x_forwarded_for": "192.0.2.7"},
        {"x_forwarded_for": "127.0.0.1"},
        {"forwarded": "for=192.0.2.7;proto=https"},
        {"Host": "lab.example.org"},
    ],
)
def test_a_teachers_key_is_refused_through_a_proxy_without_tls(school, headers):
    teacher = Visitor(school.server, **headers)
    for path in (f"/teacher?key={school.key}", school.server.teacher_path):
        response = teacher.request(path)
        assert (response.status, teacher.cookie) == (403, "") and "do not open here" in response.text
    teacher.cookie = f"{COOKIE}={school.tokens['teacher']}"
    assert "do not open here" in teacher.request("/class", Accept="text/html").text


def test_a_teacher_signs_in_with_her_key_on_this_computer_or_over_tls(school):
    for headers in ({}, {"Host": "lab.example.org", "x_forwarded_proto": "https"}):
        teacher = Visitor(school.server, **headers)
        assert teacher.request("/teacher", "POST", "key=wrong").status == 403 and not teacher.cookie
        assert teacher.request("/teacher", "POST", f"key={school.key}").getheader("Location") == "/class"
        assert teacher.request("/class").status == 200


def test_a_key_that_is_renewed_while_the_server_runs_stops_working(school):
    teacher = Visitor(school.server)
    assert teacher.request(f"/teacher?key={school.teachers.add('Third')}").status == 303
    with teacher.socket("/live/class/stamp") as news:
        assert news.recv(90) == '"no class"'
        school.teachers.renew_key("Third")
        assert news.recv(90) == '"signed out"'
    assert teacher.request("/class").status == 403


def test_the_server_holds_a_paused_class_and_no_other(school):
    teacher, ada = (visitor(school, who).connect().open("class") for who in ("teacher", "ada"))
    with teacher.stream, ada.stream:
        teacher.press("Pause all screens")
        assert "has paused" in ada.request("/train", Accept="text/html").text
        time.sleep(GRACE_SECONDS)
        ada.stream.send(BackMsg(rerun_script={"page_name": "my-work"}).SerializeToString())
        assert shown_to(school, "other class", "class").elements
        with pytest.raises(TimeoutError):
            while not ForwardMsg.FromString(ada.stream.recv(0.5)).HasField("new_session"):
                pass
        teacher.press("Let them go on")
        while "SECRETPROJECT" not in str(ada.receive()):
            pass
