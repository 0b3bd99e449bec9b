"""The choice of the one score that judges every model."""

from lab.evaluate.formatting import METRICS
from lab.evaluate.scoring import QUESTIONS
from lab.experiment.spec import Spec
from lab.i18n.text import _, mid_sentence, msg
from lab.notices import shortened
from pages.shared.state import bound, change_settings, current_project, selectbox


def score_picker(spec: Spec, width: int | str = "stretch") -> None:
    if current_project().hides("scoring", "score"):
        return
    questions, classes = dict(QUESTIONS[spec.dataset.task]), spec.dataset.classes
    if len(classes) == 2:
        name = shortened(classes[spec.decision.positive], 20)
        questions |= {"recall": msg("Missing a '{name}'", name=name), "precision": msg("A false '{name}'", name=name)}
    selectbox(
        _("Which mistake is worse?"),
        questions,
        format_func=lambda key: msg(
            "{mistake} ({score_name})", mistake=questions[key], score_name=mid_sentence(METRICS[key])
        ),
        help=spec.scoring.controls()["score"].help,
        filter_mode=None,
        disabled=current_project().is_locked("scoring", "score"),
        width=width,
        **bound(f"score {questions}", spec.metric, lambda key: change_settings("scoring", {"score": key})),
    )
