"""The live view's sentence on what is happening, and its smaller note on what is on show."""

from typing import Any

from lab.experiment.narrator import Narration, narrate
from lab.i18n.text import Message, joined, msg
from lab.workspace.state import State

_WARNINGS = (
    "too-sure",
    "memorising",
    "only-memorising",
    "too-large",
    "overshot",
    "diverged",
    "stuck",
    "fitted-guessing",
)


def told(text: str, warns: bool = False) -> dict[str, Any]:
    return {"text": text, "warns": warns}


def story(state: State, step: int, at_step: Narration | None) -> dict[str, Any] | None:
    """None while a quick model is fitted again, when the last sentence should stay. `at_step` saves narrating again."""
    spec, run = state.project.spec, state.run
    if not run:
        return told(joined([spec.data.question, msg("Press Train and watch it learn.")]))
    if state.stale:
        return told(msg("You changed the settings. Press Train to try them."))
    if state.failure:
        return told(msg("The model could not be trained."), warns=True)
    if state.training and not step:
        return None if spec.model.refits_at_once else told(msg("It is getting ready to learn…"))
    told_step = run.step if step == run.last_usable_step else step  # the step that exploded is never shown
    narration = at_step if at_step and told_step == step else narrate(run, told_step)
    return told(narration.sentence, narration.kind in _WARNINGS)


def note(state: State, step: int, pictured: int | None, is_drawn: bool) -> Message | str:
    """`pictured` is the step that the map shows, and `is_drawn` whether the run is on the present rows."""
    if not (entry := state.entry) or state.failure:
        return ""
    run, name = entry.run, entry.run.spec.model.at_step
    if state.stale and not run.step:
        return ""
    if state.stale and is_drawn:
        return msg("The picture still shows run {number}.", number=run.number)
    if state.stale:
        return msg("Run {number} used other rows. You can find it on the Compare page.", number=run.number)
    if state.training:
        return "" if run.step else msg("Starting…")
    if step and pictured != step:
        return (
            msg("Drawing…") if pictured is None else msg("Replaying. The picture shows {model}…", model=name(pictured))
        )
    if step == entry.kept:
        return msg("You kept {model}.", model=name(step))
    if step != entry.step:
        return msg("Looking back. The lab uses {model}.", model=name(entry.step))
    if step < run.step:
        return msg("This is the model.")
    if run.spec.model.steps == 1:
        return msg("Done.") if run.step else msg("Stopped.")
    if run.finished:
        return msg("Done. Drag along the curves to go back.")
    return msg("Paused. Drag along the curves to go back.")
