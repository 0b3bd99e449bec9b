import pickle

import numpy as np
import pytest
from pydantic import TypeAdapter

from lab.i18n.catalog import PSEUDO
from lab.i18n.language import negotiated, using_language
from lab.i18n.text import from_json, joined, mid_sentence, msg, nmsg, pmsg, to_json, translated
from lab.notices import Notice, UserError, listed

POLISH = r"""
msgid ""
msgstr ""
"Content-Type: text/plain; charset=utf-8\n"
"Language: pl\n"
"Plural-Forms: nplurals=3; plural=(n==1 ? 0 : n%10>=2 && n%10<=4 && (n%100<12 || n%100>14) ? 1 : 2);\n"

msgid "{name} has {count:,} gap."
msgid_plural "{name} has {count:,} gaps."
msgstr[0] "{count:,} luka: {name}."
msgstr[1] "{count:,} luki: {name}."
msgstr[2] "{count:,} luk: {name}."

msgctxt "lower case inside a sentence"
msgid "yes"
msgstr "tak"

msgctxt "page"
msgid "Train"
msgstr "Trening"
"""


@pytest.fixture
def polish(locale_folder):
    (locale_folder / "pl").mkdir()
    (locale_folder / "pl" / "messages.po").write_text(POLISH, encoding="utf-8")
    return "pl"


def gaps(count, name="age"):
    return nmsg("{name} has {count:,} gap.", "{name} has {count:,} gaps.", count, name=name)


def test_a_catalog_gives_its_own_plurals_word_order_and_contexts(polish):
    assert [gaps(1), gaps(np.int64(1500))] == ["age has 1 gap.", "age has 1,500 gaps."]
    with using_language(polish):
        assert [translated(gaps(count)) for count in (1, 3, 5)] == ["1 luka: age.", "3 luki: age.", "5 luk: age."]
        assert [translated(pmsg("page", "Train")), translated(msg("Train"))] == ["Trening", "Train"]
        assert (
            translated(joined([gaps(1, mid_sentence(pmsg("page", "Train"))), "", "{own}"])) == "1 luka: trening. {own}"
        )


def test_the_browsers_first_known_language_is_chosen(polish):
    headers = ("de-DE,pl-PL;q=0.9,en;q=0.8", "en-GB,pl", "de", "", "en-XA,en;q=0.9", "../pl")
    assert [negotiated(header) for header in headers] == ["pl", "en", "en", "en", PSEUDO, "en"]


def test_a_learners_text_is_never_translated_or_read_as_a_template():
    with using_language(PSEUDO):
        assert translated(gaps(2, "{count} Train")) == "{count} Train ĥáš 2 ĝáþš."
        assert translated(listed("abcde")) == "'a', 'b', 'c' áñð 2 ɱóŕé"


def test_a_message_can_be_translated_after_a_worker_or_the_store_has_held_it():
    notice, adapter = Notice("gaps", "info", joined([gaps(2), msg("Train")])), TypeAdapter(Notice)
    stored, sent = adapter.validate_json(adapter.dump_json(notice)), pickle.loads(pickle.dumps(UserError(notice.text)))
    with using_language(PSEUDO):
        assert translated(stored.text) == translated(sent.notice.text) == "age ĥáš 2 ĝáþš. Ţŕáíñ"
    assert stored == notice


@pytest.mark.parametrize(
    "template", ["{name.__class__}", "{name:>999999999}", "{missing}", pytest.param("{name}" * 100_000, id="long"), 5]
)
def test_a_stored_message_cannot_reach_objects_or_fill_the_memory(template):
    with pytest.raises(ValueError, match="message"):
        from_json(to_json(msg("{name}", name="age")) | {"template": template})


def test_a_message_about_no_number_comes_back_from_the_store():
    notice, adapter = Notice("loss", "info", msg("{loss:.2f}", loss=float("inf"))), TypeAdapter(Notice)
    assert adapter.validate_json(adapter.dump_json(notice)).text == "inf"
