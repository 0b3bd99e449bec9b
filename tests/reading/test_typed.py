import pytest
from hypothesis import given
from hypothesis import strategies as st

from lab.i18n.language import using_language
from lab.notices import UserError
from lab.reading.typed import typed_number, written_number


@pytest.mark.parametrize(
    ("language", "text", "number"),
    [
        *(("es", "85,5", 85.5), ("es", "85.5", 85.5), ("es", "1.250,5", 1250.5), ("es", "1,250", 1.25)),
        *(("en", "85,5", 85.5), ("en", "1,250.5", 1250.5), ("en", "−2", -2), ("en", " ", None)),
        ("zh_Hans", "１２．５", 12.5),
    ],
)
def test_a_number_is_read_with_the_readers_marks(language, text, number):
    with using_language(language):
        assert typed_number(text) == number


@pytest.mark.parametrize(("language", "text"), [("es", "1.250"), ("en", "1,250"), ("en", "many"), ("en", "inf")])
def test_an_unclear_number_is_refused(language, text):
    with using_language(language), pytest.raises(UserError, match=text):
        typed_number(text)


@given(st.sampled_from(["en", "es", "zh_Hans"]), st.floats(-1e15, 1e15))
def test_what_a_box_starts_with_is_read_back(language, number):
    with using_language(language):
        assert typed_number(written_number(number)) == pytest.approx(number, rel=1e-11)
