"""All that the server knows of Streamlit's private interfaces: its page, routes, files and socket messages."""

from importlib.resources import files
from pathlib import Path

from cachetools import LRUCache, TTLCache
from google.protobuf.message import DecodeError
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.runtime import get_instance

INDEX_PAGE = files("streamlit") / "static" / "index.html"
STREAMLIT_SCRIPTS = Path(str(files("streamlit") / "static" / "static" / "js"))
# Those that it loads only when an element first needs them. A name that has gone is passed over.
FIRST_PAGE_MODULES = ("Html", "Button", "BidiComponent")
LATER_MODULES = (
    "ButtonGroup",
    "Checkbox",
    "DownloadButton",
    "NumberInput",
    "PageLink",
    "Progress",
    "Selectbox",
    "Slider",
    "Spinner",
)
METRICS_ROUTE = "/_stcore/metrics"
UNUSED_ROUTES = ("/_stcore/agent/", "/_stcore/bidi-components/", "/component/", "/auth/", "/oauth2callback")
_FILE_ROUTES = ("/media/", "/_stcore/upload_file/")
_SECONDS_TO_START_A_DOWNLOAD = 60


def keep_new_downloads() -> None:
    """Streamlit drops a file made on a click after two page runs by anyone. In a class, that is too soon."""
    manager = get_instance().media_file_mgr
    make, unused = manager.execute_deferred, manager._get_inactive_file_ids
    new: TTLCache[str, None] = TTLCache(1000, _SECONDS_TO_START_A_DOWNLOAD)

    def make_and_keep(file_id: str) -> str:
        address = make(file_id)
        with manager._lock:  # which Streamlit holds while it looks for unused files
            new[Path(address).stem] = None
        return address

    vars(manager).update(execute_deferred=make_and_keep, _get_inactive_file_ids=lambda: unused() - new.keys())


class FileAccess:
    """The files that Streamlit lately offered one member. Streamlit itself serves them to anyone with the address."""

    def __init__(self) -> None:
        self._offered = LRUCache[str, None](500)

    def record_offers(self, sent: bytes) -> None:
        """An address inside a text does not count, because the member may have typed it."""
        message = ForwardMsg.FromString(sent)
        element = message.delta.new_element
        for offer in (
            element.download_button.url,
            element.download_button.deferred_file_id,
            message.backend_operation_response.deferred_file.url,
            message.logo.image,
            message.page_config_changed.favicon,
            *(image.url for image in element.imgs.imgs),
            *(file.upload_url for file in message.file_urls_response.file_urls),
        ):
            if offer and not offer.startswith("data:"):
                self._offered[offer] = None

    def allows_path(self, path: str) -> bool:
        return not path.startswith(_FILE_ROUTES) or path in self._offered

    def allows_message(self, received: bytes) -> bool:
        """Deferred downloads are requested over the socket."""
        try:
            wanted = BackMsg.FromString(received).backend_operation_request.deferred_file.file_id
        except DecodeError:
            return False
        return not wanted or wanted in self._offered
