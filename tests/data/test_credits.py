import html
import re

import pytest

from lab.data.catalog import SOURCES
from lab.export.report import Report
from lab.jobs.executor import InlineExecutor
from lab.paths import APP_ROOT, ASSETS
from lab.project.notebook import Notebook
from lab.workspace.workspace import Workspace
from pages.shared.messages import escaped
from tests.kit import experiment, finish

CREDITS = (APP_ROOT / "docs" / "credits.md").read_text(encoding="utf-8")
BUNDLED = sorted(
    path
    for folder in ("data", "fonts", "plotly")
    for path in (ASSETS / folder).glob("[!.]*")
    if "LICENSE" not in path.name
)


@pytest.mark.parametrize("path", BUNDLED, ids=lambda path: path.name)
def test_a_bundled_file_is_credited_with_its_terms_and_licence_files(path):
    (row,) = (line for line in CREDITS.splitlines() if line.startswith(f"| `{path.name}`"))
    *_, terms, licences = row.strip("|").split("|")
    names = re.findall("`(.+?)`", licences)
    assert terms.strip() and names
    assert all((path.parent / name).read_bytes() for name in names)


@pytest.mark.parametrize(
    ("key", "notices"),
    [
        (
            "singapore",
            ["Urban Redevelopment Authority", "Singapore Open Data Licence", "data.gov.sg/open-data-licence"],
        ),
        ("concrete", ["Copyright Prof. I-Cheng Yeh", "Cement and Concrete Research, Vol. 28, No. 12, pp. 1797-1808"]),
    ],
)
def test_the_report_has_the_notice_that_the_terms_ask_for(key, notices):
    finish(workspace := Workspace(InlineExecutor()), experiment(key, "tree", depth=2))
    page = html.unescape(Report(workspace.project, workspace.result, Notebook(), None).html().decode())
    assert [notice for notice in notices if notice not in page] == []


def test_an_address_in_a_credit_can_be_copied_from_the_page():
    """The page puts an unseen joiner after "https:" and "www", which would spoil a copied address."""
    addresses = [word for entry in SOURCES.values() for word in entry.credit.split() if re.search(r"\.\w+/", word)]
    assert addresses
    assert [address for address in addresses if "\u2060" in escaped(address)] == []
