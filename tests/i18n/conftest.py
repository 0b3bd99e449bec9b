import pytest

from lab.i18n import catalog
from lab.i18n.scripts import script_messages
from lab.lessons import glossary


@pytest.fixture
def locale_folder(tmp_path, monkeypatch):
    """An empty folder of languages, in place of the lab's."""
    for module in ("i18n.catalog", "i18n.extract", "lessons.translation"):
        monkeypatch.setattr(f"lab.{module}.LOCALE", tmp_path)
    caches = (catalog.languages, catalog.translations, script_messages, glossary._entries, glossary._terms_in)
    for each in caches:
        each.cache_clear()
    yield tmp_path
    for each in caches:
        each.cache_clear()
