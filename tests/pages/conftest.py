import html
import json
import re
import secrets
import shutil
from functools import partialmethod

import pytest
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

from lab.paths import APP_ROOT
from lab.server.users import user_for
from lab.workspace.sessions import session_for
from tests.kit import until


class Visit:
    """One browser's visit, without the browser."""

    def __init__(self, entry, query=None, token=None):
        self.token = token = token or secrets.token_hex(16)
        self.app = AppTest.from_file(entry, default_timeout=90)
        self.app.session_state.token = token
        self.app.query_params.update(query or {})
        self.app.run()

    @property
    def session(self):
        return session_for(user_for(self.app.session_state.token))

    @property
    def workspace(self):
        """That of the page last drawn."""
        return self.session.workspace(self.app.session_state.project)

    def open(self, page, **query):
        self.app.switch_page(f"pages/{page}/page.py")
        self.app.query_params.update(query)
        return self.settle()

    def settle(self):
        self.app.run()
        while self.busy():
            until(lambda: not self.busy())
            self.app.run()
        self.app.run()
        assert not self.app.exception
        return self

    def busy(self):
        return self.workspace.state.training or any(task.running for task in self.workspace.tasks)

    def press(self, label):
        next(button for button in self.app.button if button.label.endswith(label)).click()
        return self.settle()

    def unfold(self):
        for part in ("data", "split", "model", "folds"):
            self.app.session_state[f"more {part}"] = True
        self.app.run()

    def set(self, label, value):
        self.unfold()
        next(node for node in self.app.main if getattr(node, "label", None) == label).set_value(value)
        return self.settle()

    @property
    def bars(self):
        """The fraction and text of each progress bar."""
        parts = [each.proto for each in self.app.get("bidi_component")]
        return [json.loads(each.json)["bar"] for each in parts if each.component_name.startswith("waiting")]

    @property
    def text(self):
        boxes = ("markdown", "caption", "header", "text", "info", "warning", "error", "success")
        written = [element.value for kind in boxes for element in getattr(self.app, kind)]
        marked_up = [
            html.unescape(re.sub("(?s)<style>.*</style>|<script>.*</script>|<[^>]+>", " ", element.proto.body))
            for element in self.app.get("html")
        ]
        return " ".join(" ".join(written + marked_up).split())


@pytest.fixture(scope="session")
def entry(tmp_path_factory):
    """AppTest renders nothing for a file that only builds an `st.App`, and looks for the pages beside its script."""
    folder = tmp_path_factory.mktemp("app")
    shutil.copytree(APP_ROOT / "pages", folder / "pages", ignore=shutil.ignore_patterns("__*"))
    (folder / "entry.py").write_text("from app import main\n\nmain()\n")
    with pytest.MonkeyPatch.context() as patch:  # as in the app; AppTest would run a page without `main`
        patch.setattr(PagesManager, "__init__", partialmethod(PagesManager.__init__, disable_pages_directory=True))
        yield folder / "entry.py"


@pytest.fixture
def visit(pool, entry):
    made = Visit(entry)
    yield made
    made.session.close()
