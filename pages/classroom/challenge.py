"""The challenge, for learners and for the teacher."""

import streamlit as st

from lab.classroom.challenge import Challenge, Submission
from lab.classroom.hosting import HOSTING
from lab.classroom.rows import check_fit_for_challenge, is_drawn_afresh
from lab.evaluate.formatting import format_score
from lab.figures.colours import PARTS
from lab.i18n.templates import render_html
from lab.i18n.text import _, translated
from lab.notices import UserError, shortened
from lab.paths import ASSETS
from pages.classroom.invite import invitation
from pages.shared.component import component
from pages.shared.display import confirmed, next_page, table, why
from pages.shared.membership import Membership
from pages.shared.messages import escaped
from pages.shared.scoring import score_picker
from pages.shared.state import current_session, current_workspace, guarded

_CSS = (ASSETS / "class" / "board.css").read_text(encoding="utf-8")


def leaderboard(challenge: Challenge) -> None:
    """It is fed by its own socket, so a new score reruns nobody's page."""
    st.header(escaped(_("Challenge: {data}", data=shortened(translated(challenge.title)))))
    mount = component("class", "board", '<div class="board"></div>', _CSS)
    mount(key=f"board {challenge.id}", data={"colours": PARTS, "html": render_html("class/board.html")})
    if challenge.opened:
        st.info(_("**Drop** shows how much worse a model scores on the test rows than on the validation rows."))
        why(
            _(
                "Each learner chose the try with the best validation score. Part of that score was luck, and more "
                "tries give more luck. Nobody could choose by the test rows."
            ),
            _(
                "One set of rows can also be easier by chance. That moves everyone's drop in the same direction, "
                "even below zero."
            ),
        )


def take_part(here: Membership, challenge: Challenge) -> None:
    workspace, opening = current_workspace(), (challenge.open_in, current_session())
    st.header(_("Your models"))
    if challenge.opened:
        st.markdown(_("The test set is open, so the challenge is over."))
    elif workspace.spec.data != challenge.data:
        st.markdown(_("Everyone gets the same training and validation rows. The test rows stay with the teacher."))
        st.button(_("Take the challenge's rows"), type="primary", on_click=guarded, args=opening)
    else:
        spec, step = workspace.spec, workspace.state.chosen_step
        st.markdown(
            _(
                "Every page now uses the challenge's rows. Improve your model, then submit it here. "
                "The lab trains it again and scores it."
            )
        )
        next_page("train", _("Improve it on the Train page"))
        if workspace.spec.split != challenge.split:
            st.warning(_("You have changed the split, so your own scores differ from those on the leaderboard."))
            st.button(_("Use the class's split"), on_click=guarded, args=opening)
        st.markdown(_("Your model: **{model}**", model=escaped(spec.model_name(step))))
        arguments = here.room.challenges.submit, here.member, challenge, spec, step
        st.button(_("Submit this model"), type="primary", on_click=guarded, args=arguments)
    if own := challenge.submitted_by(here.member.id):
        rows = [[number, each.summary, _outcome(each, challenge)] for number, each in enumerate(own, 1)]
        # Translators: "Try" is a noun here, the number of an attempt.
        table([_("Try"), _("Model"), _("Validation")], rows[::-1])


def _outcome(submission: Submission, challenge: Challenge) -> str:
    if submission.waiting:
        return _("Being scored…")
    return submission.failure or format_score(challenge.metric, submission.validation)


def challenge_section(here: Membership) -> None:
    if not (challenge := here.room.challenge):
        st.markdown(
            _(
                "In a challenge, everyone tunes a model on the same rows, and a leaderboard ranks them. "
                "At the end you open the test set, and see whose score was luck."
            )
        )
        with st.container(width=480):
            _run_challenge(here)
        return
    stage, side = st.columns([2.3, 1], gap="large")
    with stage, st.container(key="stage"):
        leaderboard(challenge)
    with side:
        with st.container(border=True, gap="xsmall", key="class-challenge"):
            _run_challenge(here)
        if HOSTING.addresses:
            with st.container(key="stage-invitation"):
                invitation(here.room, "small")


def _run_challenge(here: Membership) -> None:
    challenge, spec = here.room.challenge, current_workspace().spec
    if challenge and not challenge.opened:
        warning = _("This ends the challenge. Each learner's best model is scored on the test rows.")
        with st.container(key="stage-open-test-set"):
            confirmed(
                _("Open the test set"), warning, _("Open it now"), challenge.open_test_set, f"open {challenge.id}"
            )
        if spec.data != challenge.data:
            opening = challenge.open_in, current_session()
            st.button(_("Take the challenge's rows yourself"), on_click=guarded, args=opening)
        return
    if current_workspace().project.lacks_target(spec.data):
        next_page("data", _("For a challenge, first say what to predict"))
        return
    try:
        check_fit_for_challenge(spec.data, spec.split)
    except UserError as error:
        st.caption(escaped(_("You cannot start a challenge on this data. {reason}", reason=error.text)))
        return
    names = {"data": shortened(translated(spec.data.name)), "ratio": spec.split.ratio}
    st.caption(
        escaped(
            _("The class gets new, secret rows of {data}, split {ratio}.", **names)
            if is_drawn_afresh(spec.data)
            else _("The class gets the rows of {data}, split {ratio} in secret.", **names)
        )
    )
    score_picker(spec)
    if spec.metric in ("recall", "precision"):
        st.caption(_("A very high or very low threshold wins on this score. F1 or balanced accuracy is fairer."))
    label = _("Start another challenge") if challenge else _("Start a challenge")
    st.button(label, on_click=guarded, args=(here.room.start_challenge, spec))
