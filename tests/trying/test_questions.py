"""Replies to a browser's questions."""

import base64
import re
from threading import Event

import numpy as np
import pandas as pd

from lab.data.own import OwnTable
from lab.project.project import Project
from lab.reading.upload import Upload
from lab.trying.questions import Question, reply_to
from tests.kit import experiment, finish
from tests.pretrained.kit import collection, photo_examples


def reply(workspace, **asked):
    result = workspace.result
    return reply_to(workspace, Question(run=result.run.number, step=result.step, **asked), Event())


def said(pieces):
    return re.search("<strong>(.*)</strong>", pieces["answer"])[1]


def test_a_frame_leaves_nothing_in_the_project_or_the_caches(workspace):
    finish(workspace, experiment(collection("photos", "plain"), "linear"))
    project, cached = workspace.project, set(workspace.executor.cache._kept)
    assert (
        "tried-veil" in reply(workspace, photo=base64.b64encode(photo_examples(41)[-1].photo), explain=True)["decided"]
    )
    assert workspace.project is project and set(workspace.executor.cache._kept) == cached


def test_the_answers_are_those_that_the_other_pages_score_at_the_learners_threshold(workspace):
    finish(workspace, experiment("fruit", "neighbours", data_settings={"pictures": 100}))
    answers = []
    for threshold in (0.5, 0.95):
        workspace.change(Project.with_changes, "scoring", {"threshold": threshold})
        spec = workspace.result.spec
        labels = spec.decision.labels(workspace.result.outputs("validation"))
        answers.append([said(reply(workspace, validation_row=row)) for row in range(len(labels))])
        assert answers[-1] == [spec.dataset.classes[label] for label in labels]
    assert answers[0] != answers[1]


def test_a_text_may_predict_an_amount(workspace):
    random, words = np.random.default_rng(0), [f"word{n}" for n in range(30)]
    texts = [" ".join([*random.choice(words, 8), "great" if n % 2 else "poor"]) for n in range(120)]
    frame = pd.DataFrame({"review": texts, "price": np.arange(120) % 2 * 50 + random.normal(20, 1, 120)})
    finish(
        workspace,
        experiment(OwnTable(file=Upload("a.csv", frame.to_csv(index=False).encode()), target="price"), "tree"),
    )
    pieces = reply(workspace, text="word1 great", explain=True)
    assert abs(float(said(pieces)) - 70) < 5 and "higher" in pieces["decided"] and "great" in pieces["details"]
