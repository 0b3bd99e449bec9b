import base64
import gzip
import random
import re
import textwrap

import pytest

from lab.lessons.files import from_bytes, to_bytes
from lab.lessons.returned import MOST_BYTES, code_for, codes_in, fingerprint, read_answers
from lab.notices import UserError
from tests.homework.kit import small_lesson

LESSON = small_lesson()
GIVEN = {
    1: {"option": 0},
    2: {"model": {"model": "tree", "model.depth": "7"}, "step": 1},
    3: {"text": " 20 rows"},
    5: {"text": "Porque sí.\n=1+1 🙂"},
}
CODE = code_for(LESSON, "Zoë 王", GIVEN)


def coded(content):
    return f"HL1 {base64.b32encode(gzip.compress(content, mtime=0)).decode()} HL9"


def test_answers_come_back_as_the_lesson_page_would_store_them():
    returned = read_answers(CODE)
    answers = returned.answers_to(from_bytes(to_bytes(LESSON)))
    assert (returned.name, returned.key, list(answers)) == ("Zoë 王", "small", [1, 2, 3, 5])
    assert (answers[1].chosen, answers[1].option, answers[3].chosen) == ("No", 0, "20 rows")
    assert (answers[2].model["model.depth"], answers[5].chosen) == ("7", "Porque sí.\n=1+1 🙂")


@pytest.mark.parametrize(
    "mailed",
    [
        CODE.lower(),
        "Dear teacher,\r\n" + "\r\n> ".join(textwrap.wrap(CODE, 31)) + "\r\nSent from my phone",
        " \u00a0".join(CODE),
        f"{CODE}\n\nOn Monday you wrote:\n> {CODE}",
        CODE[:12] + CODE[12:-3].replace("O", "0").replace("I", "1") + "HL9",
        f"Zoë\n{CODE}".encode("utf-16"),
        f"Zoë\n{CODE}".encode("cp1252"),
    ],
)
def test_a_code_survives_e_mail(mailed):
    assert read_answers(mailed) == read_answers(CODE)


def test_a_changed_or_lost_letter_never_gives_other_answers():
    chance, refused = random.Random(0), 0
    for place in range(len(CODE)):
        try:
            changed = CODE[:place] + chance.choice(["", *"ABCXYZ234"]) + CODE[place + 1 :]
            assert read_answers(changed) == read_answers(CODE)
        except UserError:
            refused += 1
    assert refused > 0.8 * len(CODE)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (b"", "no code"),
        ("My dog ate it.", "no code"),
        (bytes(range(256)) * 9, "not text|no code"),
        (CODE[:-20], "end of this code is missing"),
        (CODE[:60] + CODE[68:], "missing or was changed"),
        (CODE.replace("HL1", "HL2"), "newer version"),
        (CODE + code_for(LESSON, "Ben", {}), "more than one"),
        ('<script type="text/plain" data-holds="recording">', "the lesson itself"),
        (b"x" * (MOST_BYTES + 1), "too large"),
        (coded(b" " * 20 * MOST_BYTES), "too large"),
        (coded(b"[" * 100_000), "not made by a take-home file"),
        (code_for(LESSON, " ", {}), "'name' is wrong"),
        (code_for(LESSON, "Ben", {4: {"option": -1}}), "'answers.4' is wrong"),
        (code_for(LESSON, "Ben", {4: {"option": 1, "mark": "right"}}), "'answers.4' is wrong"),
        (code_for(LESSON, "Ben", {5: {"text": "x" * 5001}}), "'answers.5' is wrong"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_refusal_names_its_cause(given, cause):
    with pytest.raises(UserError) as refusal:
        read_answers(given)
    assert re.search(cause, refusal.value.text)


@pytest.mark.parametrize(
    "given",
    [{4: {"option": 2}}, {4: {"text": "b"}}, {5: {"option": 0}}, {9: {"option": 0}}, {2: {"model": {}, "step": 1}}],
)
def test_an_answer_must_fit_its_step(given):
    with pytest.raises(UserError, match=f"step {next(iter(given))} does not fit"):
        read_answers(code_for(LESSON, "Ben", given)).answers_to(LESSON)


def test_a_mended_key_keeps_the_answers_but_moved_options_do_not():
    assert fingerprint(small_lesson(FIRST="x", SECOND=" ", VALUE="21")) == fingerprint(LESSON)
    for name, cause in (("small.md", "another version"), ("other.md", "another lesson")):
        moved = small_lesson(name)
        moved.steps[3].options.reverse()
        with pytest.raises(UserError, match=cause):
            read_answers(CODE).answers_to(moved)


def test_pasted_text_is_split_into_its_codes():
    codes = [code_for(LESSON, f"Learner {number}", GIVEN) for number in range(30)]
    found = codes_in("\nNext one:\n".join([codes[0][:50], *codes[1:]]))
    assert [read_answers(code).name for code in found[1:]] == [f"Learner {number}" for number in range(1, 30)]
    with pytest.raises(UserError, match="end of this code"):
        read_answers(found[0])
