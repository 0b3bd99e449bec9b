"""The learner's choices about how predictions are made and scored. They do not affect training."""

from typing import Literal

from lab.evaluate.formatting import METRICS
from lab.i18n.text import Message, mid_sentence, msg
from lab.settings import Settings, Task, setting

QUESTIONS: dict[Task, dict[str, Message]] = {  # answers to "Which mistake is worse?"
    "classification": {
        "accuracy": msg("All are equally bad"),
        "balanced_accuracy": msg("Rare classes matter"),
        "recall": msg("Missing one"),
        "precision": msg("A false alarm"),
        "f1": msg("Misses and false alarms"),
        "auc": msg("A wrong order"),
    },
    "regression": {
        "r2": msg("Big misses, against guessing"),
        "rmse": msg("Big misses, in real units"),
        "mae": msg("Each by its size"),
    },
}
PLAIN: dict[Task, str] = {"classification": "accuracy", "regression": "r2"}  # the curves are recorded in these
ONE_CLASS = ("precision", "recall", "f1")  # these speak of the positive class, if there are two
ERRORS = ("mae", "rmse")  # lower is better


class Scoring(Settings):
    score: Literal[
        "auto", "plain", "accuracy", "balanced_accuracy", "recall", "precision", "f1", "auc", "r2", "rmse", "mae"
    ] = setting(
        "auto",
        msg("Score"),
        msg("The lab uses this score to judge every model, on every page."),
        names={"auto": msg("the lab's choice"), "plain": msg("accuracy or R²")}
        | {key: mid_sentence(METRICS[key]) for questions in QUESTIONS.values() for key in questions},
        place="internal",
    )
    positive: int | None = setting(
        None, msg("Positive class"), msg("The class that you are looking for."), low=0, high=1000, place="internal"
    )
    threshold: float = setting(
        0.5,
        msg("Threshold"),
        msg("Above this value, the model says the positive class."),
        low=0,
        high=1,
        place="internal",
    )

    def suits(self, task: Task) -> bool:
        return self.score in ("auto", "plain", *QUESTIONS[task])
