"""The form of one step: its text and picture, its experiment, its question."""

from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from lab.i18n.text import _, msg, translated
from lab.lessons import editing
from lab.lessons.drafts import step_of
from lab.lessons.files import picture_from
from lab.lessons.lesson import Lesson
from lab.lessons.prose import pictures_in
from lab.notices import UserError
from lab.project.draft import Draft, DraftOption, DraftStep
from lab.reading.numbers import is_number
from lab.reading.typed import swap_marks, typed_number
from lab.reading.upload import Upload
from pages.shared.messages import escaped
from pages.shared.number_box import checked_number, number_box
from pages.shared.prose import show_prose
from pages.shared.state import bound, guarded, selectbox
from pages.write.conditions import Experiment, condition_list, figure_menu, quote_menu
from pages.write.experiment_form import show_experiment_form
from pages.write.fields import edit, edit_step, go_to_step, latest, line_box, step_line, step_prose, tied

_ASKS = {
    "nothing": msg("No question"),
    "options": msg("Choices"),
    "number": msg("A number"),
    "written": msg("A written answer"),
    "goal": msg("A goal"),
}
_MOST_OPTIONS, _MOST_PICTURE_MEGABYTES = 10, 40
_PICTURES_ADDED = "pictures added"


def show_step_form(draft: Draft, number: int) -> None:
    step = draft.steps[number - 1]
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="editor-step-title"):
        step_line(_("Title of step {number}", number=number), step, "title")
        last = len(draft.steps)
        st.button(_("Move up"), icon=":material/arrow_upward:", disabled=number == 1, **_moving(step, number, -1))
        st.button(_("Move down"), icon=":material/arrow_downward:", disabled=number == last, **_moving(step, number, 1))
        st.button(_("Remove the step"), icon=":material/delete:", type="tertiary", on_click=_remove, args=(step,))
    hint = _("Write **bold** or *italic* like this. An empty line starts a paragraph.")
    step_prose(_("What the learner reads"), step, "before", placeholder=hint)
    _pictures(draft, step)
    with st.container(border=True, gap="small"):
        experiment = show_experiment_form(draft, step, number)
    with st.container(border=True, gap="small"):
        _question(step, experiment)
        try:
            step_of(draft, step)
        except UserError as error:
            st.warning(escaped(msg("This step is not ready. {reason}", reason=error.text)))


def _moving(step: DraftStep, number: int, by: int) -> dict[str, Any]:
    def move() -> None:
        edit(Draft.with_moved, step.id, by)
        go_to_step(number + by)

    return {"on_click": move, "type": "tertiary"}


def _remove(step: DraftStep) -> None:
    edit(Draft.without_step, step.id)
    st.toast(_("The step is removed. Undo brings it back."))


def _pictures(draft: Draft, step: DraftStep) -> None:
    added = st.session_state.get(_PICTURES_ADDED, 0)  # new keys empty the box and close it

    def add() -> None:
        if file := st.session_state[f"picture {added}"]:
            st.session_state[_PICTURES_ADDED] = added + 1
            picture = picture_from(Upload(file.name, file.getvalue()))
            edit(editing.with_picture, step.id, picture, st.session_state[f"description {added}"] or _("A picture"))

    with st.container(horizontal=True, vertical_alignment="center", key="editor-pictures"):
        with st.popover(_("Add a picture"), icon=":material/image:", type="tertiary", key=f"add picture {added}"):
            st.text_input(_("What it shows, for learners who cannot see it"), max_chars=200, key=f"description {added}")
            adding: dict[str, Any] = {"key": f"picture {added}", "on_change": guarded, "args": (add,)}
            st.file_uploader(_("Picture"), max_upload_size=_MOST_PICTURE_MEGABYTES, **adding)
        names = pictures_in(f"{step.before}\n\n{step.after}")
        for name in filter(draft.pictures.__contains__, names):
            with st.container(width="content"):
                show_prose(f"![]({name})", Lesson("", "", "", "", [], draft.pictures))
        if not draft.pictures.keys() >= set(names):
            st.caption(_("A lesson shows only pictures that you add here, and none from the web."))
        elif names:
            st.caption(_("To remove a picture, delete its line from the text."))


def _question(step: DraftStep, experiment: Experiment | None) -> None:
    names = {key: translated(name) for key, name in _ASKS.items()}
    asks = tied(step, "asks", "default")
    with st.container(key="editor-asks"):
        st.segmented_control(_("Question"), names, format_func=names.__getitem__, required=True, wrap=True, **asks)
    if step.asks == "nothing":
        quote_menu(step, "before", experiment)
        return
    st.caption(_how_it_is_marked(step))
    step_line(_("The question"), step, "question")
    if step.asks == "options":
        _options(step)
    elif step.asks == "number":
        _number(step, experiment)
    elif step.asks == "goal" and experiment:
        condition_list(step, "goals", experiment)
    label = _("A good answer, to compare with") if step.asks == "written" else _("The explanation after the answer")
    braces = _(
        "A name in curly brackets becomes that result of the experiment. A line that starts with 'if' in curly "
        "brackets shows only while that is true."
    )
    step_prose(label, step, "after", help=braces if step.show else None)
    quote_menu(step, "after", experiment)


def _how_it_is_marked(step: DraftStep) -> str:
    if step.asks == "options" and step.show:
        return _("With an experiment, this is a guess. Learners choose before it runs, and are never marked wrong.")
    if step.asks == "goal":
        return _("Learners change the model until it meets every condition. The lab checks that itself.")
    return _("You mark this yourself.") if step.asks == "written" else _("The lab marks this for you.")


def _options(step: DraftStep) -> None:
    def write(place: int, field: str, text: str) -> None:
        options = (
            each.having(**{field: text}) if at == place else each for at, each in enumerate(latest(step).options)
        )
        edit_step(step, options=tuple(options))

    def remove(place: int) -> None:
        options, right = latest(step).options, step.right
        right = None if right in (None, place) else right - (right > place)
        edit_step(step, options=options[:place] + options[place + 1 :], right=right)

    def tick(place: int, is_right: bool) -> None:
        edit_step(step, right=place if is_right else None)

    for place, option in enumerate(step.options):
        name, number = f"{step.id} {place}", place + 1
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"editor-option-{place}"):
            st.checkbox(_("Right"), **bound(f"right {name}", place == step.right, partial(tick, place)))
            boxes = {
                "text": _("Answer {number}", number=number),
                "reason": _("Why, for answer {number} (optional)", number=number),
            }
            for field, label in boxes.items():
                hidden = {"placeholder": label, "label_visibility": "collapsed"}
                line_box(label, f"{field} {name}", getattr(option, field), partial(write, place, field), **hidden)
            few = len(step.options) <= 2
            st.button(_("Remove"), f"remove {name}", type="tertiary", disabled=few, on_click=remove, args=(place,))
    if len(step.options) < _MOST_OPTIONS:
        more = partial(_add_option, step)
        st.button(_("Add an answer"), icon=":material/add:", type="tertiary", on_click=more)


def _add_option(step: DraftStep) -> None:
    edit_step(step, options=(*latest(step).options, DraftOption()))


def _number(step: DraftStep, experiment: Experiment | None) -> None:
    figure = step.value.removesuffix("%")
    figure = figure if experiment and figure in experiment.figures else ""

    def choose(name: str) -> None:
        edit_step(step, value=experiment.quoted(name) if experiment and name else "")

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if experiment:
            choices = {"": _("A number that I type")} | figure_menu(experiment)
            binding = bound(f"figure {step.id}", figure, choose)
            selectbox(_("The right answer is"), choices, format_func=choices.__getitem__, **binding)
        if not figure:
            _right_number(step)
        label = _("Give or take (percentage points)") if step.value.endswith("%") else _("Give or take")
        key = f"tolerance {step.id} {step.tolerance}"  # so that it follows an undo
        number_box(label, step.tolerance, key, on_change=guarded, args=(_set_tolerance, step, key))


def _right_number(step: DraftStep) -> None:
    """A lesson keeps it with a decimal point, whoever wrote it."""
    with st.container(gap=None):
        line_box(
            _("The right number"),
            f"value {step.id}",
            swap_marks(step.value),
            lambda text: edit_step(step, value=swap_marks(text)),
            placeholder=_("Such as 12, 0.5 or 90%"),
        )
        if is_number(step.value):
            checked_number(swap_marks(step.value).removesuffix("%"))


def _set_tolerance(step: DraftStep, key: str) -> None:
    with suppress(UserError):  # the box says what is wrong
        edit_step(step, tolerance=abs(typed_number(st.session_state[key]) or 0.0))
