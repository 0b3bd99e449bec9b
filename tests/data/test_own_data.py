"""From a table to what a model sees, and on to new rows."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from lab.columns.guess import guess_kind
from lab.columns.values import as_kind
from lab.columns.writing import as_csv
from lab.data.catalog import SOURCES
from lab.data.own import OwnTable, source_for
from lab.data.tabular import Tabular
from lab.evaluate.view import projection_of
from lab.experiment.new_rows import features_from, read_new_rows
from lab.experiment.text_effects import effects_in_text
from lab.experiment.training_data import training_data_for
from lab.models.catalog import MODELS
from lab.notices import UserError
from lab.prepare.folds import FoldPlan
from lab.prepare.words import BagOfWords, Vocabulary, words_of
from lab.reading.table import Table
from lab.reading.upload import Upload
from tests.kit import cross_validated, experiment, trained


def people(**more):
    random = np.random.default_rng(0)
    height, noise = random.normal(size=(2, 200)).round(4)
    frame = pd.DataFrame({"height": height, "town": random.choice(list("abc"), 200)})
    return frame.assign(**more, answer=np.where(height + noise / 3 > 0, "yes", "no"))


def own(frame, **settings):
    return experiment(OwnTable(file=Upload("own.csv", frame.to_csv(index=False).encode()), **settings), "linear")


def notice(spec, code):
    return next(each for each in spec.notices if each.code == code)


@pytest.mark.parametrize(
    ("name", "cells", "kind", "left_out", "order"),
    [
        ("n", np.arange(30.0), "quantitative", "identifier", ()),
        ("year", np.arange(1990.0, 2020), "quantitative", "", ()),
        ("view", ["Agree", "strongly disagree", "Neutral"], "ordinal", "", ("strongly disagree", "Neutral", "Agree")),
        ("age", ["> 60", "18-29", "under 18"], "ordinal", "", ("under 18", "18-29", "> 60")),
        ("born", ["31/01/2020", "01/02/2021"], "date", "", ()),
        ("same", ["x", "x"], "nominal", "constant", ()),
    ],
)
def test_kinds_are_guessed(name, cells, kind, left_out, order):
    guess = guess_kind(pd.Series(cells, name=name))
    assert (guess.kind, guess.left_out, guess.order) == (kind, left_out, order)


def test_the_vector_equals_scikit_learns():
    spec = experiment("penguins", "linear")
    training, held = (spec.rows(part).features.rename(columns=str.__str__) for part in ("training", "validation"))
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    oracle = make_column_transformer(
        (numbers, list(training.select_dtypes(float))), (OneHotEncoder(), ["island", "sex"])
    )
    np.testing.assert_allclose(spec.encoder.encode(held), oracle.fit(training).transform(held), atol=1e-12)


@pytest.mark.parametrize(
    ("counting", "oracle"),
    [("binary", CountVectorizer(binary=True)), ("counts", CountVectorizer()), ("tfidf", TfidfVectorizer())],
)
def test_the_bag_equals_scikit_learns(counting, oracle):
    training, new = pd.Series(["Win big, win now", "see you now", "big day"]), pd.Series(["WIN win now or never", ""])
    vocabulary = Vocabulary(training, BagOfWords(counting=counting))
    ours = vocabulary.encode(new).toarray()[:, vocabulary.words.argsort()]
    np.testing.assert_allclose(ours, oracle.fit(training).transform(new).toarray())


def test_scripts_with_marks_or_without_spaces():
    assert words_of("हिन्दी,") == ("हिन्दी",) and words_of("免费奖") == ("免", "费", "奖", "免费", "费奖")


def test_spam_reaches_98_percent_and_its_words_pull():
    spec = experiment("spam", "svm", kernel="linear")
    assert cross_validated(spec).summary["accuracy"]["mean"] >= 0.98
    row = pd.DataFrame({"text": ["Claim it, I am home"]})
    pulls = dict(effects_in_text(row, "text", trained(spec)[0].predict))
    assert pulls["Claim"][1] > 0 > pulls["I"][1]


def test_a_giveaway_is_set_aside_by_the_rows_outside_the_test_set_and_can_come_back():
    frame = people(code=(people().answer == "yes") * 7)
    frame.loc[own(frame).parts.test, "code"] = 3
    spec = own(frame)
    assert list(spec.dataset.rows.features) == ["height", "town"]
    assert "code" in own(frame, **notice(spec, "leak").fixes[0].changes).dataset.rows.features


@pytest.mark.parametrize(
    "key", [key for key, entry in SOURCES.items() if issubclass(entry, Tabular) and not entry.has_dependent_rows]
)
def test_no_strong_predictor_of_a_bundled_table_is_taken_for_a_leak(key):
    assert not {each.code for each in experiment(key).notices} & {"leak", "placeholder"}


def test_copies_stay_on_one_side_of_every_split_and_few_values_are_no_copies():
    spec = own(frame := pd.concat([people(), people()[:80]]))
    assert f"{frame.duplicated().sum()} rows of 280" in notice(spec, "duplicates").text
    assert sum(len(set(spec.rows(part).features.height)) for part in spec.parts.parts) == people().height.nunique()
    training_data = training_data_for(spec, FoldPlan())
    heights = training_data.rows.features.height.to_numpy()
    assert not any(set(heights[fold.train]) & set(heights[fold.held_out]) for fold in training_data.folds)
    assert own(people().assign(height=people().height > 0)).dataset.copies is None


def test_splits_and_folds_by_group_and_by_time():
    spec = own(people(day=np.arange(200) % 40))
    by_group, by_time = (spec.having(split=spec.split.changed(by=by, column="day")) for by in ("group", "time"))
    assert sum(by_group.rows(part).features.day.nunique() for part in spec.parts.parts) == 40
    training, validation, test = (by_time.rows(part).features.day for part in spec.parts.parts)
    assert training.max() < validation.min() and validation.max() < test.min()
    training_data = training_data_for(by_time, FoldPlan())
    days = training_data.rows.features.day.to_numpy()
    assert all(days[fold.train].max() < days[fold.held_out].min() for fold in training_data.folds)


def test_a_placeholder_is_a_gap_and_can_come_back():
    frame = people()
    frame.loc[:9, "height"] = -999
    kept = own(frame, **notice(own(frame), "placeholder").fixes[0].changes)
    assert (
        own(frame).dataset.rows.features.height.isna().sum() == (kept.dataset.rows.features.height == -999).sum() == 10
    )
    assert notice(kept, "placeholder").fixes[0].changes == {"placeholders_are_gaps": True}


def test_one_class_is_refused():
    with pytest.raises(UserError, match="only one class, 'yes'"):
        _ = own(people().assign(answer="yes"), target="answer").dataset


def test_new_rows_are_matched_by_name_and_leave_as_text():
    spec = own(people())
    pipeline, new = trained(spec)[0], pd.DataFrame({"TOWN": ["B", "=1+1"], "Height": [people().height[0], np.nan]})
    features, notices = features_from(Table(new), spec.dataset)
    assert features.town[0] == "b" and [each.code for each in notices] == ["unseen-category", "gaps"]
    assert np.isfinite(pipeline.predict(features)).all() and b'"\'=1+1"' in as_csv(new)


def test_dates_that_a_spreadsheet_turned_into_day_numbers_are_still_dates():
    written, days, years = pd.Series(["2023-06-25", "1999-12-31"]), pd.Series([45102.0, 36525]), pd.Series([1999.0])
    assert as_kind(days, "date")[0].tolist() == as_kind(written, "date")[0].tolist()
    assert as_kind(years, "date")[0].tolist() == [1999]


@pytest.mark.parametrize("key", MODELS)
@pytest.mark.parametrize("data", ["penguins", "spam", "fruit"])
def test_every_model_beats_the_baseline_and_is_drawn_on_every_kind_of_data(key, data):
    spec = experiment(
        data, key, data_settings={"words": 100} if data == "spam" else {"side": 4} if data == "fruit" else {}
    )
    spec = spec.having(model=spec.model.with_steps(30))
    pipeline, done = trained(spec)
    seen = pipeline.view(projection_of(spec.dataset), 2000, spec.decision, None)
    assert done.curves[0, -1, -1] > np.bincount(spec.rows("validation").targets).max() / len(spec.parts.validation)
    assert (len(seen.mistakes) > 0) if data == "spam" else np.isfinite(seen.surface.values).all()
    assert pipeline.explanations() or key == "network"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("My list\n\n{}\nsee you soon\nwin cash now\n", ["see you soon", "win cash now"]),
        ('{}\r\nHi, you\r\n"Yes, ""now"""\r\n\r\nok; fine\r\n', ["Hi, you", 'Yes, "now"', "", "ok; fine"]),
        ("id,{}\n1,see you\n2,win cash\n", ["see you", "win cash"]),
    ],
)
def test_new_messages_may_come_one_to_a_line(lines, expected):
    dataset = (source := SOURCES["spam"]()).load()
    [name] = dataset.rows.features
    table = read_new_rows(Upload("new.csv", lines.format(name.upper()).encode()), source, dataset).table
    assert features_from(table, dataset)[0][name].tolist() == expected


def test_a_new_rows_category_is_read_as_it_was_written():
    source = source_for(Upload("old.csv", b"size,y\n" + b"1.1,a\n1.10,b\nnone,a\nx,b\nz,a\n" * 6)).changed(target="y")
    dataset = source.with_kind("size", "nominal").load()
    table = read_new_rows(Upload("new.csv", b"size,note\n1.10,p\nnone,q\n1.1,r\n"), source, dataset).table
    assert features_from(table, dataset)[0]["size"].tolist() == ["1.10", "none", "1.1"]


def refunds(frame, usual=0.0):
    return np.where(frame.answer == "yes", np.random.default_rng(0).integers(10, 90, len(frame)), usual)


@pytest.mark.parametrize("usual", [0, -1, 50.5])
@pytest.mark.parametrize("gaps", ["none", "anywhere", "for no"])
def test_an_amount_that_is_one_value_for_just_one_class_is_set_aside(usual, gaps):
    frame = people(refund=refunds(people(), usual))
    lost = {"none": False, "anywhere": frame.index % 7 == 0, "for no": (frame.index % 4 > 0) & (frame.answer == "no")}
    frame["refund"] = frame.refund.mask(np.zeros(len(frame), bool) | lost[gaps])
    assert "refund" not in (spec := own(frame)).dataset.rows.features and "refund" in notice(spec, "leak").text


def test_a_strong_measurement_or_a_zero_that_both_classes_have_is_no_leak():
    is_yes, random = people().answer == "yes", np.random.default_rng(1)
    frame = people(petal=random.normal(1.5 + 3 * is_yes, 0.3), calls=refunds(people()) * (random.random(200) > 0.2))
    assert {"petal", "calls"} <= set(own(frame).dataset.rows.features)
