import base64
import io
import random
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from lab.classroom.samples import EXAMPLES, PROBE_ROWS
from lab.data.own import OwnTable
from lab.jobs.executor import InlineExecutor
from lab.jobs.progress import Progress
from lab.notices import UserError
from lab.reading.upload import Upload
from tests.kit import experiment

WAVE, MOONS = EXAMPLES.values()


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    monkeypatch.setattr("lab.classroom.samples.secrets", SimpleNamespace(randbits=random.Random(0).getrandbits))


def all_train(room, spec, count=4, same_samples=False):
    for number in range(len(room.learners), count):
        room.roster.add(f"Learner {number}")
    room.start_picture(spec, same_samples)
    for learner in room.learners:
        room.samples.train(learner.id, InlineExecutor(), Progress())
    return room.samples.on_show[-1]


def oracle_answers(room, latest, estimator):
    probe = latest.spec.data.fresh(PROBE_ROWS)
    samples = (latest.sample(learner.id) for learner in room.learners)
    models = (make_pipeline(StandardScaler(), estimator).fit(rows.features, rows.targets) for rows in samples)
    return probe, np.array([model.predict(probe.features) for model in models])


def opacity(address):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))).convert("RGBA"))[..., 3]


def test_disagreement_and_scores_agree_with_scikit_learn(room):
    latest = all_train(room, MOONS)
    probe, answers = oracle_answers(room, latest, KNeighborsClassifier(1))
    pairs = np.mean([np.mean(first != second) for first, second in combinations(answers, 2)])
    assert latest.overlay.spread == pytest.approx(pairs, abs=1e-3) and pairs > 0.05
    assert latest.overlay.score == pytest.approx(np.mean(answers == probe.targets), abs=1e-3)


def test_the_spread_of_curves_agrees_with_scikit_learn(room):
    latest = all_train(room, WAVE)
    answers = oracle_answers(room, latest, KNeighborsRegressor(1))[1]
    assert latest.overlay.spread == pytest.approx(np.sqrt(answers.var(axis=0, ddof=1).mean()), rel=0.01)


def test_a_line_is_drawn_where_the_model_is_and_disagreement_between_the_lines(room):
    latest = all_train(
        room, experiment("line", "linear", data_settings={"points": 15, "noise": 0.4}, penalty="none"), 2
    )
    shading, lines = map(opacity, latest.overlay.pictures)
    heights = []
    for learner in room.learners:
        rows = latest.sample(learner.id)
        across = latest.projection.at_shares(np.array([0.5, 0]))[0]
        up = np.polyval(np.polyfit(rows.features["x"], rows.targets, 1), across)
        heights.append(round((1 - latest.projection.shares(np.array([across, up]))[1]) * (len(lines) - 1)))
    middle = lines.shape[1] // 2
    assert all(lines[height - 2 : height + 3, middle].any() for height in heights)
    assert not lines[: min(heights) - 5, middle].any() and not lines[max(heights) + 5 :, middle].any()
    shaded = np.flatnonzero(shading[:, shading.shape[1] // 2])
    assert len(shaded) == pytest.approx(np.ptp(heights), abs=3) and all(abs(shaded - np.mean(heights)) <= len(shaded))


@pytest.mark.parametrize("spec", EXAMPLES.values())
def test_a_simpler_model_on_the_same_samples_varies_much_less(room, spec):
    first = all_train(room, spec, 6)
    second = all_train(room, spec.with_model(spec.model.simpler(spec.size[0])[0]), 6, same_samples=True)
    ada, bo = (learner.id for learner in room.learners[:2])
    assert first.sample(ada).features.equals(second.sample(ada).features)
    assert not first.sample(ada).features.equals(first.sample(bo).features)
    assert second.overlay.spread < 0.7 * first.overlay.spread and room.samples.on_show == [first, second]


def test_a_table_is_resampled_from_its_training_rows_and_survives_a_restart(open_room):
    lines = (f"{x:.3f},{y:.3f},{'ab'[x + y > 0]}" for x, y in np.random.default_rng(0).normal(size=(80, 2)).tolist())
    spec = experiment(OwnTable(file=Upload("mine.csv", "\n".join(["x,y,kind", *lines]).encode())), "tree")
    before = all_train(room := open_room(), spec, 3)
    drawn = before.sample(room.learners[0].id).features.index
    assert set(drawn) < set(spec.parts.train) and len(drawn) == len(spec.parts.train)

    [after] = (room := open_room()).samples.on_show
    assert after.overlay == before.overlay and after.sample(room.learners[0].id).features.index.equals(drawn)
    after.train(room.learners[0].id, None, Progress())  # it needs no worker, as the line is there
    room.remove(gone := room.learners[0])
    after.train(gone.id, InlineExecutor(), Progress())  # as if they were still training
    assert room.samples.on_show[0].overlay.models == open_room().samples.on_show[0].overlay.models == 2


@pytest.mark.parametrize(("data", "model"), [("penguins", "linear"), ("concrete", "tree"), ("blobs", "network")])
def test_other_data_and_models_give_a_picture(room, data, model):
    latest = all_train(room, experiment(data, model, **({"epochs": 5} if model == "network" else {})), 2)
    assert latest.overlay.models == 2 and opacity(latest.overlay.pictures[0]).any() and "variance" in latest.finding


def test_what_has_no_picture_is_refused(room):
    for spec, reason in ((experiment("spam", "linear"), "no boundary"), (experiment("cars", "tree", "80/20"), "Split")):
        with pytest.raises(UserError, match=reason):
            room.start_picture(spec)
    assert not room.samples.on_show and not room.sendings.last
