"""The Table page."""

import json
import re

import numpy as np
import pytest

from lab.columns.grouping import round_edges
from lab.data.catalog import SOURCES
from lab.data.collection import Collection, Example
from lab.data.own import OwnTable
from lab.project.locks import Locks
from lab.project.project import Project
from lab.reading.upload import Upload


def look_at(visit, source, view="charts"):
    visit.workspace.change(Project.with_data, SOURCES[source]() if isinstance(source, str) else source)
    visit.open("table")
    return visit if view == "charts" else visit.set("What to look at", view)


def drawn(visit):
    return [json.loads(element.proto.json) for element in visit.app.get("bidi_component")]


def recipes(visit):
    return visit.workspace.spec.data.new_columns


SENTENCES = Collection(
    kind="sentences",
    examples=tuple(Example(label="ab"[n % 2], text=f"word {n} " + "long " * (n % 2) * 5) for n in range(40)),
)


@pytest.mark.parametrize("source", ["singapore", "sine", "drawing", "penguins", "prices", "spam", "digits", SENTENCES])
def test_any_data_opens_on_a_chart_and_has_rows_with_sealed_targets(visit, source):
    assert look_at(visit, source).app.header and any("figure" in each for each in drawn(visit))
    if source != "digits":
        visit.set("What to look at", "rows")
    [grid] = [each for each in drawn(visit) if "cells" in each]
    test = visit.workspace.spec.parts.test
    assert [cell is None for cell in grid["cells"][2]] == [row in test for row in grid["rows"]]
    assert None not in grid["cells"][-1] or source == "digits"
    assert bool(grid["thumbnails"]) == (source == "digits")


def test_the_finding_follows_the_column_and_the_class(visit):
    look_at(visit, "penguins").set("Show species by", "island").set("Class", "Adelie")
    assert "'Adelie' in 100% of the rows where island is 'Torgersen'" in visit.text
    assert "no clear link" in visit.set("Show species by", "sex").set("Class", "Gentoo").text
    assert len(visit.workspace.undo_stack.earlier) == 1  # the choice of the data


def test_a_new_column_is_added_undone_and_removed(visit):
    look_at(visit, "diamonds", "new").set("Divide", "carat").set("By", "depth").set("Name", " my  ratio ")
    visit.press("Add the column")
    features = visit.workspace.spec.dataset.rows.features
    np.testing.assert_allclose(features["my ratio"], features.carat / features.depth)
    assert next(button for button in visit.app.button if button.key == "add the new column").disabled
    assert not recipes(visit.press("Undo")) and recipes(visit.press("Redo"))
    assert "my ratio" in visit.set("What to look at", "charts").app.header[0].value
    assert not recipes(visit.set("What to look at", "new").press("Remove"))


def test_band_edges_are_suggested_from_the_training_rows_and_can_be_typed(visit):
    look_at(visit, "cars", "new").set("How to make it", "bands").set("Column", "Horsepower").press("Add the column")
    training = visit.workspace.spec.rows("training").features.Horsepower.to_numpy()
    assert list(recipes(visit)[0].edges) == round_edges(training, 4)
    assert "is not a number" in visit.set("Where each new band starts", "10 __import__('os')").text
    visit.set("Where each new band starts", "1,000; 99,5, 70").press("Add the column")
    assert (recipes(visit)[1].name, recipes(visit)[1].edges) == ("Horsepower (bands) (2)", (70, 99.5, 1000))


def test_what_cannot_be_made_is_explained(visit):
    look_at(visit, "cars", "new").set("Divide", "Horsepower")
    assert "two different columns" in visit.set("By", "Horsepower").text
    assert "made from the target" in visit.set("By", "Miles_per_Gallon").text
    assert "already a column" in visit.set("Name", "horsepower").text


def test_the_logarithm_of_the_target_becomes_the_target_in_one_click(visit):
    look_at(visit, "diamonds", "new").set("How to make it", "log").set("Column", "price").press("Add the column")
    dataset = visit.press("instead").workspace.spec.dataset
    assert dataset.target == "log(price)" and "price" not in dataset.rows.features
    assert "It is the target." in visit.open("data").open("table").text


def test_a_lock_holds(visit):
    look_at(visit, "cars").workspace.change(Project.having, locks=Locks(locked=frozenset(["data"])))
    visit.set("What to look at", "new")
    assert next(button for button in visit.app.button if button.key == "add the new column").disabled


def orders():
    random, lines = np.random.default_rng(0), ["ordered,arrived,price,items,returns,happy"]
    for n in range(100):
        day, wait, price, happy = random.integers((1, 1, 5, 0), (15, 14, 90, 2))
        lines.append(f"2024-03-{day:02},2024-03-{day + wait:02},{price}.5,{n % 10 * 1.5},{n % 20 * 1.5},{'ny'[happy]}")
    return OwnTable(file=Upload("orders.csv", "\n".join(lines).encode()), target="happy")


def test_the_note_on_gaps_is_about_the_column_on_show_and_keeps_its_count(visit):
    look_at(visit, orders(), "new").set("Divide", "price")
    for by, count in (("items", 10), ("returns", 5)):
        before = re.findall(r"no value in (\d+) rows", visit.set("By", by).text)
        assert before == re.findall(r"no value in (\d+) rows", visit.press("Add the column").text) == [str(count)]


def test_days_between_starts_with_the_later_date(visit):
    source = orders()
    for target in ("happy", "price"):  # the columns are ranked differently for each
        look_at(visit, source.changed(target=target), "new").set("How to make it", "days").press("Add the column")
        assert recipes(visit)[0].sources == ("arrived", "ordered")
