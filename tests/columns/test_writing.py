import pytest

from lab.columns.writing import inert, kept_as_typed


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-A1", "@SUM(1)", "\t=1", "-2+3", "- 1+cmd|' /C calc'!A0", "+1*2"])
def test_what_could_run_gets_an_apostrophe(text):
    assert inert(text) == "'" + text


@pytest.mark.parametrize("text", ["-5", "-1.5e-7", "-3,5%", "+44 (0)20 7946", "- call back", "-", "a=b", ""])
def test_other_text_stays_as_it_is(text):
    assert inert(text) == text


@pytest.mark.parametrize(
    "text", ["1/2", "3-4", "3 May", "Mar 3", "9:30 pm", "007", "1e5", "1,234", "1" * 17, "- a point"]
)
def test_an_answer_that_a_spreadsheet_would_change_gets_an_apostrophe(text):
    assert kept_as_typed(text) == "'" + text


@pytest.mark.parametrize("text", ["12", "-0.25", "5 layers", "Learner 2", "May", "Zoë", ""])
def test_other_answers_stay_as_they_are(text):
    assert kept_as_typed(text) == text
