"""A class on loopback, and visitors who speak a browser's protocols without being one."""

import http.client
import os
import re
import sys
from contextlib import contextmanager
from urllib.parse import urlencode

from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.sync.client import connect

from tests.browser.harness import serving

COMMAND = (sys.executable, "-m", "lab", "--classroom", "--listen", "127.0.0.1", "--no-browser", "--port")


@contextmanager
def classroom(folder, port=None, options=(), **environment):
    """The server also has the `code` and the `teacher_path` that its terminal shows."""
    with serving(
        (*COMMAND[:-1], *options, "--port"), env={**os.environ, **environment}, data=folder, port=port
    ) as server:
        server.code = re.search(r"join code +(\S+)", server.log)[1]
        server.teacher_path = re.search(r"/teacher\?key=\w+", server.log)[0]
        yield server


class Visitor:
    def __init__(self, server, cookie="", address="127.0.0.1", **headers):
        self.server, self.cookie, self.address = server, cookie, address
        self.headers = {name.replace("_", "-"): value for name, value in headers.items()}
        self.stream = self.session = None

    def request(self, path, method="GET", body=None, **headers):
        link = http.client.HTTPConnection(self.address, self.server.port, timeout=90)
        link.request(method, path, body, {"Cookie": self.cookie, **self.headers, **headers})
        response = link.getresponse()
        response.text = response.read().decode(errors="replace")
        link.close()
        if response.getheader("Set-Cookie", "").startswith("holdout_lab="):
            self.cookie = response.getheader("Set-Cookie").split(";")[0]
        return response

    def join(self, nickname, **fields):
        return self.request("/join", "POST", urlencode({"code": self.server.code, "nickname": nickname, **fields}))

    def socket(self, path, **options):
        address, headers = f"ws://{self.address}:{self.server.port}{path}", {"Cookie": self.cookie, **self.headers}
        options = {"open_timeout": 90, **options}  # the first one waits for the server to load its libraries
        return connect(address, additional_headers=headers, proxy=None, max_size=None, max_queue=None, **options)

    def connect(self, session=None):
        """With a session, as a browser that comes back after its Wi-Fi dropped."""
        protocols = ["streamlit", "PLACEHOLDER_AUTH_TOKEN", *([session] if session else [])]
        self.stream = self.socket("/_stcore/stream", subprotocols=protocols).__enter__()
        return self

    def open(self, page, *widgets, query=""):
        self.page, message = page, BackMsg()
        message.rerun_script.page_name, message.rerun_script.query_string = page, query
        message.rerun_script.widget_states.widgets.extend(widgets)
        self.stream.send(message.SerializeToString())
        while (news := self.receive()).WhichOneof("type") != "script_finished" or news.script_finished:
            if news.HasField("new_session"):
                self.session, self.elements = news.new_session.initialize.session_id, []
            elif news.delta.HasField("new_element"):
                self.elements.append(news.delta.new_element)
        return self

    def receive(self):
        return ForwardMsg.FromString(self.stream.recv(90))

    def ask(self, message, answer):
        self.stream.send(message.SerializeToString())
        while not (news := self.receive()).HasField(answer):
            pass
        return getattr(news, answer)

    def widget(self, label):
        parts = (getattr(element, element.WhichOneof("type")) for element in self.elements)
        return next(part for part in parts if getattr(part, "label", None) == label)

    def press(self, label):
        return self.open(self.page, WidgetState(id=self.widget(label).id, trigger_value=True))

    def choose(self, label, option):
        """In a segmented control."""
        return self.open(self.page, WidgetState(id=self.widget(label).id, string_array_value={"data": [option]}))

    def type(self, label, text):
        return self.open(self.page, WidgetState(id=self.widget(label).id, string_value=text))

    @property
    def text(self):
        return " ".join(map(str, self.elements))
