"""Each language is complete, and matches the English."""

import pytest

from lab.i18n.catalog import languages
from lab.i18n.check import faults
from lab.i18n.extract import extracted


@pytest.mark.parametrize("language", languages()[1:])
def test_the_translation_matches_the_english(language):
    """If not, run `python -m lab.i18n.extract`, translate what is new, and run `python -m lab.i18n.check`."""
    assert faults(language, extracted()) == []
