"""The class picture: the teacher sends it, each learner trains, and everyone watches the lines come in."""

from functools import partial
from html import escape

import streamlit as st

from lab.classroom.room import Classroom
from lab.classroom.samples import EXAMPLES, Round, picture_title
from lab.evaluate.formatting import score_in_prose
from lab.experiment.spec import Spec
from lab.figures import overlay
from lab.figures.axes import axes_of
from lab.figures.miniatures import miniature
from lab.i18n.templates import render_html
from lab.i18n.text import _, msg, ngettext, translated
from lab.workspace.tasks import BackgroundTask
from pages.shared.component import component
from pages.shared.display import ink, why
from pages.shared.membership import Membership, watched
from pages.shared.messages import escaped
from pages.shared.state import bound, current_workspace, guarded
from pages.shared.tasks import follow


def picture_section(here: Membership) -> None:
    room = here.room
    if not (rounds := room.samples.on_show):
        st.markdown(
            _(
                "Every learner trains the same model, each on a different sample. Their lines are laid over each "
                "other here, so the class sees how much a model depends on its sample (variance)."
            )
        )
        _choose_experiment(room)
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        _offer_repeats(room, rounds[-1].spec)
        with st.popover(_("Start a new picture"), key=f"new picture after {rounds[-1].id}"):
            _choose_experiment(room)
    with st.container(key="stage-class-picture", gap="xsmall", horizontal_alignment="center"):
        _pictures(room, rounds)
        if rounds[-1].spec.dataset.outline:
            st.toggle(_("Show the truth"), **bound("truth on show", room.samples.shows_truth, room.samples.show_truth))
    _how_it_works(rounds[-1])


def _choose_experiment(room: Classroom) -> None:
    if room.ended:
        st.markdown(_("This class has ended, so it gets no new work."))
        return
    choices = {**EXAMPLES, msg("Your experiment"): current_workspace().spec}
    name = st.radio(
        _("Experiment"),
        choices,
        format_func=translated,
        captions=[escaped(picture_title(spec)) for spec in choices.values()],
        label_visibility="collapsed",
    )
    st.button(_("Send to class"), type="primary", on_click=guarded, args=(room.start_picture, choices[name]))


def _offer_repeats(room: Classroom, spec: Spec) -> None:
    model = spec.model
    for label, models in (
        (_("Repeat with a simpler model"), model.simpler(spec.size[0])),
        (_("Repeat with a more flexible model"), model.more_flexible()),
    ):
        other = next((each for each in models if each != model), None)
        st.button(
            label,
            disabled=room.ended or not other,
            help=escaped(other.full_summary) if other else None,
            on_click=guarded,
            args=(room.start_picture, spec.with_model(other or model), True),
        )


def learners_picture(here: Membership) -> None:
    """Open while it is the last thing sent, and then folded away."""
    room, sent = here.room, here.room.sendings.last
    if not (rounds := room.samples.on_show):
        return
    if sent and "picture" in sent.query:
        _take_part(here, rounds)
    elif (fold := st.expander(_("Class picture"), key="folded picture", on_change="rerun")).open:
        with fold:
            _take_part(here, rounds)


def _take_part(here: Membership, rounds: list[Round]) -> None:
    learner, latest, workspace = here.member.id, rounds[-1], current_workspace()
    own, everyone = st.columns([1, 3], gap="medium")
    with own:
        st.header(_("Your sample"))
        task = workspace.tasks.find("class picture", latest.id)
        follow(task, _("Training the model"))
        if line := latest.lines.get(learner):
            score = score_in_prose(latest.spec.metric, float(line.score))
            st.success(escaped(_("Your model is in the picture. On new rows, it scores {score}.", score=score)))
        elif not (task and task.running):

            def train() -> None:
                workspace.tasks.forget(task)
                work = partial(here.room.samples.train, learner, workspace.executor)
                workspace.tasks.get("class picture", latest.id, partial(BackgroundTask, work))

            st.button(_("Train on my sample"), type="primary", on_click=train)
        rows = latest.sample(learner)
        picture = miniature(latest.spec.dataset, latest.projection, rows, None, 420, ink(), truth=False)
        st.html(f'<img class="own-sample" src="{picture}" alt="{escape(_("Your sample"))}">')
        st.caption(
            ngettext(
                "Only you have this sample of {count:,} row.", "Only you have this sample of {count:,} rows.", len(rows)
            )
        )
    with everyone:
        _pictures(here.room, rounds, learner)
        _how_it_works(latest)


def _pictures(room: Classroom, rounds: list[Round], learner: int | None = None) -> None:
    dataset, projection = rounds[-1].spec.dataset, rounds[-1].projection
    shows_truth = watched(lambda: room.samples.shows_truth) and dataset.outline
    lines = {each.id: line for each in rounds if learner and (line := each.lines.get(learner))}
    html = render_html(
        "class/picture.html",
        rounds=rounds,
        axes=axes_of(dataset, projection),
        truth=overlay.true_line(dataset, projection, ink()) if shows_truth else "",
        own={number: overlay.bold_line(line.coverage, overlay.OWN_LINE) for number, line in lines.items()},
        has_lines=bool(dataset.classes or projection.is_curve),
        colours={"lines": overlay.LINES, "disagreement": overlay.DISAGREEMENT, "truth": ink(), "own": overlay.OWN_LINE},
    )
    component("class_work", "overlay", '<div class="class-pictures"></div>')(
        key=f"pictures {room.id}", data={"html": html}
    )


def _how_it_works(latest: Round) -> None:
    why(
        _("Each learner gets fresh rows from the same source.")
        if latest.has_fresh_rows
        else _("Each learner gets a random draw from the training rows. A row can be drawn twice, or not at all."),
        _("Everyone trains at once, so the lab makes a slow model smaller."),
        _("When the picture is repeated with another model, everyone keeps their sample."),
        _("A simple model changes little between samples. But all its lines may be wrong in the same way (bias)."),
        latest.projection.remark,
    )
