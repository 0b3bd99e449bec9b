import json
from urllib.parse import parse_qsl

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lab.data.catalog import SOURCES
from lab.data.collection import Collection
from lab.data.drawing import Drawing
from lab.data.own import OWN_SOURCES, OwnTable
from lab.evaluate.scoring import Scoring
from lab.experiment.presets import PRESETS, RECIPE
from lab.experiment.spec import Spec
from lab.instruments.catalog import INSTRUMENTS
from lab.models.catalog import MODELS
from lab.models.classical.tree import depth_setting
from lab.notices import UserError
from lab.paths import APP_ROOT
from lab.prepare.folds import FoldPlan
from lab.prepare.split import SplitPlan
from lab.project.locks import Locks
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.sharing.link import Link, NeedsFile, as_text, read_link
from tests.kit import experiment, fitted

SURVEY = Upload(
    "survey.csv",
    (
        "mood,age,happy\n"
        + "".join(f"{('gloomy', 'meh', 'sunny')[n % 3]},{n * 7 % 40},{'yn'[n % 2]}\n" for n in range(30))
    ).encode(),
)


def through_text(link, available=()):
    return read_link(dict(parse_qsl(as_text(link.query()), keep_blank_values=True)), available)


def any_settings(entries):
    def of(entry):
        choices = {
            name: list(c.stops or c.names)
            for name, c in entry.controls().items()
            if (c.stops or c.names) and name != "inputs"
        }
        return st.fixed_dictionaries({name: st.sampled_from(values) for name, values in choices.items()}).map(
            lambda values: entry().changed(**values)
        )

    return st.sampled_from(list(entries)).flatmap(of)


@settings(max_examples=20)
@given(
    any_settings(SOURCES.values()),
    any_settings(MODELS.values()),
    any_settings([FoldPlan]),
    any_settings(INSTRUMENTS.values()),
)
def test_any_experiment_comes_back_from_its_link(data, model, folds, instrument):
    link = Link(
        Spec(data, SplitPlan(validation=12.5, test=0, seed=3), model, Scoring(positive=0, threshold=0.15)),
        folds,
        Locks(frozenset({"data"})),
        instrument,
    )
    assert through_text(link) == link


def test_presets_lists_and_drawings_come_back():
    turned = experiment(layers="none", inputs="sines,squares", earlier_rates="20:0.1")
    for spec in (*(preset.spec for preset in PRESETS), turned, experiment(Drawing().with_stroke([(0.1, 0.2)], 2))):
        assert through_text(Link(spec)).spec == spec


def test_a_link_states_every_setting_that_is_not_empty():
    query = Link(spec := experiment("penguins")).query()
    for part in ("data", "model", "scoring"):
        assert all(f"{part}.{name}" in query for name, value in getattr(spec, part) if value not in ("", (), None))


def test_links_of_both_versions_outlast_a_change_of_defaults(monkeypatch):
    class Changed(MODELS["tree"]):
        depth: int = depth_setting(2, "dial")

    monkeypatch.setitem(MODELS, "tree", Changed)
    assert read_link({"model": "tree", "v": "1"}).spec.model.depth == 6
    assert through_text(Link(experiment(model="tree"))).spec.model.depth == 2


def test_every_setting_has_a_meaning_where_a_link_leaves_it_out():
    """A new setting needs an entry in defaults_1.json: the value under which the lab behaves as it did without it."""
    catalogs = {
        "data": SOURCES | OWN_SOURCES | {Collection.key: Collection},
        "model": MODELS,
        "instrument": INSTRUMENTS,
    }
    entries = {f"{part} {key}": entry for part, catalog in catalogs.items() for key, entry in catalog.items()}
    entries |= {"split": SplitPlan, "folds": FoldPlan, "scoring": Scoring}
    for name, defaults in json.loads((APP_ROOT / "lab/sharing/defaults_1.json").read_text(encoding="utf-8")).items():
        optional = {each for each, field in entries[name].model_fields.items() if not field.is_required()}
        assert defaults.keys() == optional - {"kind", "class_order", "vectors"}  # no link holds the upload


@pytest.mark.parametrize(
    ("link", "scores"), json.loads((APP_ROOT / "tests/sharing/links_1.json").read_text(encoding="utf-8")).items()
)
def test_a_version_1_link_gives_the_numbers_that_the_release_gave(link, scores):
    result = fitted(read_link(dict(parse_qsl(link))).spec)
    tolerance = 1e-3 if "network" in link else 1e-6  # float32 sums differ between processors
    found = result.scores("validation")
    assert result.spec.metric in ("accuracy", "r2") and result.spec.split.by == "random"
    for name, value in scores.items():
        assert value is found[name] is None or found[name] == pytest.approx(value, rel=tolerance)


def test_a_link_at_the_end_of_a_sentence_opens():
    assert read_link({"data": "moons", "v": "2)."}).spec.data.key == "moons"


def test_a_version_1_link_gives_the_rows_and_the_split_that_it_always_gave():
    spec = read_link(
        dict(parse_qsl("data=moons&data.points=20&data.seed=4&split=50/25/25&split.seed=2&model=tree&v=1"))
    ).spec
    assert spec.parts.test.tolist() == [6, 7, 10, 11, 18]
    assert spec.dataset.rows.features.iloc[0].tolist() == pytest.approx([-0.89669146, -0.10755403])


def test_a_link_names_its_file_and_carries_none_of_it():
    data = OwnTable(file=SURVEY).with_kind("mood", "ordinal").with_order("mood", ("sunny", "gloomy", "meh"))
    link = Link(experiment(data.changed(target="happy"), "tree"))
    assert link.needs_file and not any(word in as_text(link.query()) for word in ("gloomy", "sunny"))
    with pytest.raises(NeedsFile, match=r"needs the data 'survey\.csv'"):
        through_text(link, [OwnTable(file=Upload("survey.csv", b"other,rows\n1,2"))])
    assert through_text(link, [OwnTable(file=SURVEY)]) == link


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("data=moons&model=tr", "cut short"),
        ("data=moons&v=3", "newer"),
        ("data=mons&v=1", "no data set called 'mons'"),
        ("model=tree&model.dept=3&v=1", "no setting called 'dept'"),
        ("model=tree&model.depth=1e99&v=1", "from 1 to 100"),
        ("split=70/40&v=1", "add up to 100"),
        ("data=drawing&data.marks=[[0,0&v=1", "damaged"),
        ("data=penguins&data.orders=[1]&v=1", "damaged"),
        ("lock=model.colour&v=1", "no control called"),
        ("data=" + "x" * 20_000 + "&v=1", "the limit is 16,000"),
    ],
    ids=lambda text: text[:30],
)
def test_a_damaged_link_says_what_is_wrong(text, cause):
    with pytest.raises(UserError, match=cause):
        read_link(dict(parse_qsl(text)))


def test_a_lock_holds_against_every_way_of_changing_a_setting(workspace):
    spec = experiment("moons", "tree")
    locks = Locks(hidden=frozenset({"data"}), locked=frozenset({"model.depth", "scoring.threshold"}))
    workspace.change(Link(spec, locks=locks).opened_in)
    for change in (
        lambda: workspace.dial("depth", 2, True),
        lambda: workspace.change(Project.with_spec, RECIPE),
        lambda: workspace.change(Project.with_model, "svm"),
        lambda: workspace.change(Project.with_scoring, Scoring(threshold=0.1)),
    ):
        with pytest.raises(UserError, match="locks"):
            change()
    workspace.change(Project.with_changes, "model", {"smallest_leaf": 5})
    assert workspace.spec == spec.having(model=spec.model.changed(smallest_leaf=5))
