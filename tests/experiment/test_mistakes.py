import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

from lab.columns.recipes import Recipe
from lab.columns.selection import Query, select
from lab.data.own import OwnTable, source_for
from lab.data.row_names import row_names
from lab.experiment.column_charts import OpenColumn
from lab.experiment.mistakes import answer_table, mistakes
from lab.experiment.sealed_table import table_columns
from lab.experiment.subgroups import grouping_in, has_subgroups, predictions_of, subgroup_columns, subgroups_of
from lab.jobs.progress import Progress
from lab.notices import Cancelled
from lab.reading.upload import Upload
from tests.kit import experiment, fitted
from tests.pretrained.kit import photo_examples


def pupils():
    """With a title, an empty line and rows without a target, which all shift the rows' numbers."""
    random, lines = np.random.default_rng(0), ["Results of the term", "", "pupil_id,sex,hours,passed"]
    for number in range(300):
        hours = random.uniform(0, 10)
        passed = "" if number % 50 == 7 else "yes" if hours + random.normal(0, 2) > 5 else "no"
        lines.append(f"{number:04},{random.choice(['f', 'm', ''])},{hours:.3f},{passed}")
    file = Upload("pupils.csv", "\n".join(lines).encode())
    return OwnTable(file=file, target="passed", kinds=(("sex", "ignored"),)), lines


def worst_first(result, part="validation"):
    columns, worst = answer_table(result, part, mistakes(result, part))
    table = pd.DataFrame({str(column.name): column.cells for column in columns})
    return table.iloc[select(columns, Query(sort=(worst, True))).rows]


def test_every_mistake_leads_back_to_its_line_in_the_file():
    source, lines = pupils()
    spec = experiment(source, "neighbours", k=5)
    training, held = spec.rows("training"), spec.rows("validation")
    chances = KNeighborsClassifier(5).fit(training.features, training.targets).predict_proba(held.features)
    table = worst_first(fitted(spec))
    expected = chances.max(axis=1)[chances.argmax(axis=1) != held.targets]
    assert list(table.Confidence) == pytest.approx(sorted(expected, reverse=True), abs=1e-5) and len(table) > 5
    for row in table.itertuples():
        pupil, _sex, hours, passed = lines[row.Row - 1].split(",")
        assert (row.pupil_id, row.hours, row.Actual) == (pupil, float(hours), passed) and row.Predicted != passed
    assert row_names(source, spec.dataset).of(7) == "Row 12 (0008)"


def test_the_largest_misses_of_an_amount_come_first():
    result = fitted(experiment("cars", "linear"))
    table, misses = worst_first(result), result.outputs("validation") - result.spec.rows("validation").targets
    assert list(table["Size of the miss"]) == pytest.approx(sorted(abs(misses), reverse=True))
    assert list(table["Predicted minus actual"]) == pytest.approx(list(table.Predicted - table.Actual))


def test_a_model_without_probabilities_ranks_by_its_decision_value():
    table = worst_first(fitted(experiment("moons", "svm", kernel="linear")))
    assert "Confidence" not in table and table["Confidence (decision value)"].min() >= 0


def test_a_photo_from_a_zip_is_named_by_its_file():
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for number, each in enumerate(photo_examples()):
            archive.writestr(f"{'ab'[number % 2]}/{number}.jpg", each.photo)
    result = fitted(experiment(source_for(Upload("photos.zip", packed.getvalue())), "tree", depth=1))
    table = worst_first(result, "training")
    assert list(table) == ["Row", "File", "Actual", "Predicted", "Confidence"] and not has_subgroups(result.spec)
    assert len(table) and [path[0] for path in table.File] == list(table.Actual)


def test_groups_come_from_columns_that_are_no_features_but_not_from_identifiers():
    result = fitted(experiment(pupils()[0], "tree"))
    groupings = subgroups_of(result, "validation", Progress()).groupings
    assert list(groupings) == ["sex", "hours"] and groupings["sex"].names == ("f", "m", "missing")
    assert subgroups_of(result, "training", Progress()).groupings["hours"].names == groupings["hours"].names
    (progress := Progress()).stop.set()
    with pytest.raises(Cancelled):
        subgroups_of(result, "validation", progress)


@pytest.mark.parametrize("plan", [{"by": "group"}, {"by": "random", "found": "group"}])
def test_a_persons_rows_are_one_unit_also_when_shuffled(plan):
    spec = experiment("voices", "tree")
    result = fitted(spec := spec.having(split=spec.split.changed(column="person_id", **plan)))
    people = spec.dataset.every_column.person_id.iloc[spec.parts.validation]
    assert list(predictions_of(result, "validation").units) == list(pd.factorize(people)[0])
    assert "person_id" not in subgroups_of(result, "validation", Progress()).groupings


def priced():
    random = np.random.default_rng(0)
    cells = pd.DataFrame({"age": random.integers(18, 85, 600), "price": random.normal(50, 10, 600).round(2)})
    return OwnTable(file=Upload("prices.csv", cells.to_csv(index=False).encode()), target="price")


def test_a_column_made_from_the_target_makes_no_groups():
    source = priced().with_new_column(Recipe("price band", "bands", ("price",), (40.0, 60.0)))
    source = source.with_new_column(Recipe("age band", "bands", ("age",), (40.0,)))
    assert subgroup_columns(experiment(source, "linear")) == ("age band", "age")


def test_the_bands_are_those_of_the_table_page():
    spec = experiment(priced(), "linear")
    age = next(column for column in table_columns(spec.dataset) if column.name == "age")
    assert grouping_in(spec, "validation", "age").names == OpenColumn.of(spec, age).grouping().names
