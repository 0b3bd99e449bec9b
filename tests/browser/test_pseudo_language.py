"""In the pseudo-language all text from the catalog has accents. A word without any is data, or was missed."""

import re

import pytest

from lab.data.catalog import SOURCES, load
from lab.i18n.catalog import PSEUDO, pseudo
from lab.i18n.language import using_language
from lab.i18n.text import translated
from lab.instruments.catalog import INSTRUMENTS
from lab.models.catalog import MODELS
from lab.paths import PAGES
from tests.browser.harness import Learner
from tests.kit import slow

RECORD_CANVAS_TEXT = """
window.drawnText = new Set();
const fillText = CanvasRenderingContext2D.prototype.fillText;
CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
  drawnText.add(text);
  fillText.call(this, text, ...place);
};"""
# Icons' names, code and addresses are not translated.
ALL_TEXT = """() => {
  const skipped = `script, style, code, svg title, .icon, [translate=no], [data-testid=stIconMaterial],
    [role=img][translate], [data-testid=stHeader]`;
  const texts = [...drawnText, document.title];
  const walker = document.createTreeWalker(document.querySelector('[data-testid=stMain]'), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) if (!walker.currentNode.parentElement.closest(skipped)) texts.push(walker.currentNode.data);
  for (const each of document.querySelectorAll('[data-testid=stHtml] *, [data-testid=stBidiComponentRegular] *'))
    for (const name of ['aria-label', 'aria-valuetext', 'title', 'alt']) texts.push(each.getAttribute(name) ?? '');
  return texts;
}"""
TABS = "[data-testid=stButtonGroup] >> nth=0 >> [role=radio]:enabled"
WORD = r"[^\W\d_]{3,}"
NAMES = "Holdout Lab PNG CSV"
PAGES_OF_A_MODEL = [
    each for each in PAGES if each not in ("", "write", "studio", "share", "my-work", "lessons", "class")
]
TREE = "data.label_noise=0.2&model=tree&model.depth=20&v=2"
JOURNEYS = {
    "every page": ("singapore", [f"{address}?{TREE}" for address in PAGES if address]),
    "home and a network": ("singapore", ["", "train?model.layers=4,4&model.epochs=40&v=2", "evaluate"]),
    "a table": ("penguins", [f"{address}?data=penguins&model=linear&v=2" for address in PAGES_OF_A_MODEL]),
    "an amount": ("sine", [f"{address}?data=sine&model=neighbours&v=2" for address in PAGES_OF_A_MODEL]),
    "mistakes": (
        "penguins",
        [f"evaluate?data=penguins&model=bayes&show={view}&v=2" for view in ("mistakes", "groups")],
    ),
    "a lesson": ("singapore", [f"lessons?lesson=overfitting&step={step}" for step in (1, 2)]),
    "models": ("moons", [f"train?data=moons&model={key}&v=2" for key in MODELS]),
    "instruments": ("singapore", [f"overfitting?{TREE}&instrument={key}" for key in INSTRUMENTS]),
}
QUICK = ("every page", "home and a network", "a table", "a lesson")


class Data:
    """What stays as it is in every language: a data set's own words, and the wording that its licence asks for."""

    def __init__(self, key):
        source = SOURCES[key]()
        dataset = load(source)
        texts = [source.title, NAMES]
        for column in dataset.columns:
            texts += map(str, column.values.unique())
        self.words = set(re.findall(WORD, " ".join(texts)))
        with using_language(PSEUDO):
            self.citations = re.findall(r"[A-Z][ -~]{15,}\.", translated(source.credit))

    def is_in(self, word):
        return any(known.startswith(word) or known.endswith(word) for known in self.words)  # it may be shortened


def has_english_number(text):
    """The pseudo-language has a decimal comma. Addresses and citations keep their point."""
    return re.search(r"\d\.\d|\d,\d{3},\d", re.sub(r"\S*(/\S|127\.0)\S*|BY 4\.0|version 1\.0", "", text))


def plain_english(page, data):
    def words(text):
        for citation in data.citations:
            text = text.replace(citation, "")
        return re.findall(WORD, re.sub(r"\w+_\w+ / \w+", "", text))  # a new column's name is stored, as the user's own

    texts = (text.replace("\u2060", "") for text in page.evaluate(ALL_TEXT))
    return {
        text
        for text in texts
        if any(word.isascii() and not data.is_in(word) for word in words(text)) or has_english_number(text)
    }


@pytest.mark.parametrize("journey", [name if name in QUICK else slow(name) for name in JOURNEYS])
def test_no_text_is_outside_the_catalog(browser, server, journey):
    key, addresses = JOURNEYS[journey]
    with browser.new_context(locale="en-XA", viewport={"width": 1366, "height": 2400}) as context:
        context.add_init_script(RECORD_CANVAS_TEXT)
        learner, data, missed = Learner(context.new_page()), Data(key), {}
        page = learner.page
        for address in addresses:
            page.goto(f"{server.url}/{address}")
            learner.sees(pseudo("Lessons"))
            learner.calm()
            if "epochs=40" in address:
                learner.press(pseudo("Train"))
                learner.sees_picture(1, 40)
            for _ in range(page.locator("[data-testid=stExpander] details:not([open]) > summary:visible").count()):
                page.locator("[data-testid=stExpander] details:not([open]) > summary:visible").first.click()
                learner.settle()
            missed |= dict.fromkeys(plain_english(page, data), address)
            for tab in range(1, page.locator(TABS).count()):
                page.locator(TABS).nth(tab).click()
                learner.calm()
                missed |= dict.fromkeys(plain_english(page, data), f"{address}, tab {tab}")
    assert not missed, "\n".join(f"{where}: {text}" for text, where in missed.items())
