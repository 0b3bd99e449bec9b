"""A throwaway language, added as docs/translating.md says, and then spoiled in each way that the check must find."""

import re
import shutil

import pytest
from babel.messages.catalog import Catalog
from babel.messages.pofile import write_po

from lab.i18n.catalog import language_names, pseudo, read_catalog
from lab.i18n.check import catalog_faults, faults
from lab.i18n.extract import extracted, update
from lab.i18n.language import negotiated, using_language
from lab.i18n.text import _
from lab.lessons.catalog import load_lessons
from lab.lessons.glossary import terms_in
from lab.lessons.translation_check import _glossary_faults, _lesson_faults, _plan_faults
from lab.paths import ASSETS
from lab.unit.periods import load_periods

LESSON = (ASSETS / "lessons" / "04-splitting.md").read_text(encoding="utf-8")


def save(folder, catalog):
    (folder / "it").mkdir(exist_ok=True)
    with (folder / "it" / "messages.po").open("wb") as file:
        write_po(file, catalog)


def without_key(lesson):
    return re.sub(r"```(lab|answer)\n.*?```\n", "", lesson, flags=re.DOTALL).replace("- [x]", "- [ ]")


def test_a_language_is_one_folder(locale_folder):
    update("it", template := extracted())
    assert len(faults("it", template)) > len(template)
    catalog = read_catalog("it")
    for entry in filter(lambda each: each.id, catalog):
        forms = [entry.id[0], *[entry.id[1]] * (catalog.num_plurals - 1)]
        entry.string = tuple(forms) if entry.pluralizable else entry.id
    catalog["Glossary"].string = pseudo("Glossary")
    save(locale_folder, catalog)
    shutil.copytree(ASSETS / "unit", locale_folder / "it" / "unit")
    (lessons := locale_folder / "it" / "lessons").mkdir()
    for file in (ASSETS / "lessons").glob("*.md"):
        text = without_key(file.read_text(encoding="utf-8")).replace("# Splitting the rows", "# Dividere le righe")
        (lessons / file.name).write_text(text, encoding="utf-8")
    terms = (ASSETS / "glossary.md").read_text(encoding="utf-8")
    terms = re.sub(r"\*\*Loss:\*\*.*", "**Perdita:** Quanto sbaglia. <!-- Loss | perdite -->", terms)
    (locale_folder / "it" / "glossary.md").write_text(terms, encoding="utf-8")

    assert faults("it", template) == []
    assert language_names() == {"en": "English", "it": "Italiano"}
    english = load_lessons()[0]
    with using_language(negotiated("it-IT,en")):
        assert (_("Glossary"), _("{share:.1f}", share=0.5)) == (pseudo("Glossary"), "0,5")
        assert terms_in("Due perdite") == ("Perdita",)
        italian = load_lessons()[0]
        assert "Dividere le righe" in load_periods(italian)[1].plan
    for key, lesson in english.items():
        for theirs, ours in zip(lesson.steps, italian[key].steps, strict=True):
            assert (ours.link, ours.options, ours.kind) == (theirs.link, theirs.options, theirs.kind)
            assert (ours.value, ours.goals) == (theirs.value, theirs.goals)


@pytest.mark.parametrize(
    ("english", "translation", "fault"),
    [
        ("Hello", "", "missing"),
        ("{rows:,} rows", "{rows} righe", "lacks {rows:,}"),
        ("Rows", "{rows} righe", "adds {rows}"),
        ("{rows} rows", "{rows righe", "brace"),
        ("**Bold**", "Grassetto", "lacks **"),
        ("**Bold.** Next", "**粗体。**下文", "Markdown would show"),
        ("<b>Bold</b>", "<b>Grassetto", "lacks </b>"),
        ("[Help](guide.md)", "[Aiuto](guida.md)", "lacks ](guide.md)"),
        (("One row", "{count} rows"), ("Una riga", ""), "missing"),
        (("One row", "{count} rows"), ("Una riga", "Righe", "Righe"), "lacks {count}"),
    ],
)
def test_a_faulty_entry_is_found(locale_folder, english, translation, fault):
    (template := Catalog()).add(english)
    (catalog := Catalog("it")).add(english, translation)
    save(locale_folder, catalog)
    assert fault in " ".join(catalog_faults("it", template))


def test_fuzzy_obsolete_and_absent_entries_are_found(locale_folder):
    template, catalog = Catalog(), Catalog("it")
    template.add("Kept"), template.add("New")
    catalog.add("Kept", "Tenuto", flags=["fuzzy"]), catalog.add("Old", "Vecchio")
    save(locale_folder, catalog)
    assert list(catalog_faults("it", template)) == ["fuzzy: 'Kept'", "missing: 'New'", "obsolete: 'Old'"]


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("model.k: 1", "model.k: 3", "`lab` block"),
        ("{validation%}", "{training%}", "lacks {validation%}"),
        ("{if training > validation + 0.1} ", "", "lacks a line with the condition"),
        ("## Check: shuffling\n", "", "steps"),
        ("- [ ] 600\n", "", "options"),
        ("- [x] 640\n- [ ] 800", "- [ ] 640\n- [x] 800", "ticked"),
        ("  > That is the number before we take the validation rows.\n", "", "lacks a reason"),
    ],
)
def test_a_lesson_that_differs_is_found(old, new, fault):
    assert old in LESSON
    assert fault in " ".join(_lesson_faults(LESSON, LESSON.replace(old, new)))


def test_a_plan_or_a_glossary_that_differs_is_found():
    plan = (ASSETS / "unit" / "2-splitting.md").read_text(encoding="utf-8")
    assert "lacks {splitting/1}" in _plan_faults(plan, plan.replace("{splitting/1}", "{splitting/2}"))
    assert list(_glossary_faults("**Loss:** a\n**Bias:** b", "**损失：** 甲 <!-- Loss -->")) == ["lacks <!-- Bias -->"]
