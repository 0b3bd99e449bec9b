"""Downloads, from a small server that stands in for Hugging Face."""

import hashlib
import pickle
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from lab.jobs.progress import Progress
from lab.notices import Cancelled, UserError
from lab.pretrained import NotInstalled, download, install_from, status
from lab.pretrained.catalog import PRETRAINED, ModelFile
from lab.pretrained.install import FOLDER_VARIABLE, folder_of

WEIGHTS = b"weights " * 3_000_000


@pytest.fixture(autouse=True)
def small_model(monkeypatch, tmp_path):
    file = ModelFile("model.safetensors", len(WEIGHTS), hashlib.sha256(WEIGHTS).hexdigest())
    monkeypatch.setitem(PRETRAINED, "photos", replace(PRETRAINED["photos"], files=(file,)))
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "installed"))


@pytest.fixture
def hub(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            server.requests.append((self.path, self.headers))
            self.send_response(server.code)
            self.send_header("X-Repo-Commit", PRETRAINED["photos"].revision)
            self.send_header("ETag", '"one"')
            self.send_header("Content-Length", str(len(server.content)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(server.content)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.content, server.code = [], WEIGHTS, 200
        server.handle_error = lambda *arguments: None  # a cancelled download hangs up
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_TOKEN", "hf_private")
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_asks_for_the_pinned_file_and_tells_nothing(hub):
    shares, model = [], PRETRAINED["photos"]
    assert not status("photos").installed and not hub.requests
    download("photos", Progress(lambda progress: shares.append(progress.fraction)))
    assert status("photos").installed and not status("sentences").installed
    assert shares == sorted(shares) and shares[-1] == 1 and any(0 < share < 0.9 for share in shares)
    assert {path for path, _ in hub.requests} == {f"/{model.repository}/resolve/{model.revision}/model.safetensors"}
    assert not any("hf_private" in str(headers) or "torch" in str(headers) for _, headers in hub.requests)
    assert [path.name for path in folder_of("photos").iterdir()] == ["model.safetensors"]


def test_a_cancelled_download_leaves_nothing(hub):
    with pytest.raises(Cancelled):
        download("photos", Progress(lambda progress: progress.fraction and progress.stop.set()))
    assert not list(folder_of("photos").iterdir())


@pytest.mark.parametrize(
    ("change", "words"), [({"content": WEIGHTS.upper()}, "damaged"), ({"code": 403}, "could not download")]
)
def test_a_failed_download_says_so_and_leaves_nothing(hub, change, words):
    vars(hub).update(change)
    with pytest.raises(UserError, match=words):
        download("photos", Progress())
    assert not list(folder_of("photos").iterdir())


def test_a_folder_is_searched_for_the_right_content(tmp_path):
    (deep := tmp_path / "stick" / "models").mkdir(parents=True)
    (deep.parent / "model.safetensors").write_bytes(WEIGHTS.upper())
    with pytest.raises(UserError, match="does not hold"):
        install_from(deep.parent)
    (deep / "model (1).safetensors").write_bytes(WEIGHTS)
    assert install_from(deep.parent) == ["photos"]
    assert (folder_of("photos") / "model.safetensors").read_bytes() == WEIGHTS
    assert install_from(folder_of("photos")) == ["photos"] and status("photos").installed


@pytest.mark.parametrize("name", ["absent", "x" * 5000, "~nobody-at-all", "a\0b"], ids=lambda name: repr(name[:9]))
def test_a_folder_that_is_not_there_is_refused(refusal, name):
    assert "no folder" in refusal("pretrained --from", name)


def test_the_command_lists_and_installs(command, tmp_path):
    assert not command("pretrained")["photos"]["installed"]
    (tmp_path / "model.safetensors").write_bytes(WEIGHTS)
    listed = command("pretrained --from", tmp_path)
    assert (listed["photos"]["installed"], listed["sentences"]["installed"]) == (True, False)


def test_the_refusal_can_cross_from_a_worker():
    assert pickle.loads(pickle.dumps(NotInstalled("photos"))).text == NotInstalled("photos").text
