"""Choosing a language and region, and what follows from them."""

import pytest
from babel.numbers import format_decimal, format_percent
from hypothesis import given
from hypothesis import strategies as st

from lab.data.catalog import SOURCES, load
from lab.evaluate.formatting import number
from lab.i18n import catalog
from lab.i18n.catalog import ENGLISH, PSEUDO, pseudo
from lab.i18n.formats import for_region, localised
from lab.i18n.language import negotiated, tag_of, using_language
from lab.i18n.names import names_by_data
from lab.i18n.text import from_json, joined, msg, numeral, to_json, translated
from lab.jobs.executor import InlineExecutor
from lab.lessons import marking
from lab.lessons.glossary import terms_in
from lab.lessons.parser import parse
from lab.notices import listed, percent, shortened
from lab.reading.typed import read_number

GLOSSARIES = {
    "es": "**Red neuronal:** a <!-- Network -->\n**Clasificación:** b <!-- Classification -->\n**Red:** c <!-- Net -->",
    "zh_Hans": "**过拟合：** 甲 <!-- Overfitting -->\n**AUC：** 乙 <!-- AUC -->\n**损失：** 丙 <!-- Loss -->",
}


@pytest.fixture
def two_languages(locale_folder):
    for language, terms in GLOSSARIES.items():
        (locale_folder / language).mkdir()
        (locale_folder / language / "messages.po").touch()
        (locale_folder / language / "glossary.md").write_text(terms, encoding="utf-8")
    return locale_folder


@pytest.mark.parametrize(
    ("header", "chosen", "language"),
    [
        *((tag, "", "zh_Hans") for tag in ("zh", "zh-CN", "zh-SG", "zh-Hans", "zh-Hans-CN", "zh-TW,zh;q=0.9,en")),
        *((tag, "", "es") for tag in ("es", "es-ES", "es-ZZ", "ca-ES,es;q=0.9")),
        ("es-MX,es", "", "es_MX"),
        ("es-419", "", "es_419"),
        ("en-US,es-MX", "", "en"),
        ("en-US,es-MX", "es", "es_MX"),
        ("en-GB", "es", "es"),
        ("es-MX", "en", "en"),
        ("es", "../x", "es"),
    ],
)
def test_the_switch_overrules_the_browser_whose_region_still_counts(two_languages, header, chosen, language):
    assert negotiated(header, chosen) == language
    assert negotiated(tag_of(language)) == language  # as the middleware passes it on


def test_a_traditional_catalog_would_serve_taiwan(two_languages):
    (two_languages / "zh_Hant").mkdir()
    (two_languages / "zh_Hant" / "messages.po").touch()
    catalog.languages.cache_clear()
    assert [negotiated(tag) for tag in ("zh-TW", "zh-HK", "zh-CN", "zh")] == ["zh_Hant"] * 2 + ["zh_Hans"] * 2


@given(st.integers(0, 10**11), st.sampled_from(["es", "es_MX", "es_AR", "zh_Hans", "fr"]))
def test_numbers_are_written_as_babel_writes_them(hundredths, language):
    value = hundredths / 100
    assert localised(f"{value:,.2f}", language) == format_decimal(value, "#,##0.00", language)
    assert localised(f"{value % 1:.0%}", language) == format_percent(value % 1, locale=language)


def test_one_stored_message_has_each_readers_numbers_and_lists(two_languages):
    message = from_json(to_json(joined([number(-0.5), percent(0.25), numeral(12000)], ", ")))
    written = {}
    for language in ("en", "es", "es_MX", "zh_Hans"):
        with using_language(language):
            written[language] = translated(message)
            assert translated(percent(0.25), ENGLISH) == "25.0%"
    assert written == {
        "en": "−0.500, 25.0%, 12,000",
        "es": "−0,500; 25,0\u00a0%; 12.000",
        "es_MX": "−0.500, 25.0%, 12,000",
        "zh_Hans": "−0.500、25.0%、12,000",
    }


def test_a_translators_decimal_follows_the_region_but_an_example_of_a_file_does_not(two_languages):
    assert for_region("0,5 o 1,234", "es_MX", "0.5 or 1,234") == "0.5 o 1,234"
    assert for_region("0,5", "es") == "0,5"


def test_a_typed_number_is_read_in_the_locale(two_languages):
    typed = ("1,234", "1.234", "0,5", "0.5")
    assert [read_number(text) for text in typed] == [1234, 1.234, 0.5, 0.5]
    with using_language("es"):
        assert [read_number(text) for text in typed] == [1.234, 1234, 0.5, 0.5]


def test_a_right_number_is_the_same_in_every_language(two_languages):
    text = "# A\n## B\n```lab\ndata: moons\n```\n### C?\n```answer\nkind: number\nvalue: validation\n```"
    (step,) = parse("a.md", text).steps
    marking.remember_figures(step, {"validation": 0.875})
    with using_language("es"):
        assert marking.right_range(step, InlineExecutor()) == pytest.approx((0.875, 0.875))
        assert translated(marking.key_text(step, InlineExecutor())) == "0,875"


def test_terms_are_found_with_endings_and_without_spaces(two_languages):
    with using_language("es"):
        assert terms_in("Dos clasificaciones, y una pared") == ("Clasificación",)
        assert "Red neuronal" in terms_in("Las redes neuronales")
    with using_language("zh_Hans"):
        assert terms_in("模型过拟合了，它的AUC很低。") == ("过拟合", "AUC")


def test_text_is_cut_by_its_width_in_each_language():
    assert (shortened("一二三四五六七八九十", 10), shortened("abcdefghij", 10)) == ("一二…九十", "abcdefghij")
    with using_language(PSEUDO):
        assert translated(shortened(msg("Balanced accuracy"), 9)) == pseudo("Bala…racy")


@pytest.mark.parametrize("key", ["singapore", "penguins"])
def test_built_in_names_are_shown_translated_and_stay_english(key):
    dataset = load(SOURCES[key]())
    names = [dataset.target, *dataset.classes, *dataset.rows.features]
    assert set(names) <= set(names_by_data()[key])
    with using_language(PSEUDO):
        assert [translated(listed([name])) for name in names] == [f"'{pseudo(name)}'" for name in names]
        assert translated("inside") == "inside"  # a learner's own class
