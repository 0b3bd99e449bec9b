"""The challenge, for learners and for the teacher."""

import streamlit as st

from lab.classroom.challenge import Challenge, Submission, model_in_hand
from lab.classroom.rows import check_fit_for_challenge, is_drawn_afresh
from lab.figures.colours import PARTS
from lab.figures.wording import shown
from lab.notices import Refusal, shortened
from lab.paths import ASSETS
from pages.ui.class_records import confirmed
from pages.ui.class_seat import Seat
from pages.ui.component import component
from pages.ui.display import next_page, sheet
from pages.ui.messages import plain
from pages.ui.state import act, workspace

_HTML, _CSS = ((ASSETS / "class" / name).read_text(encoding="utf-8") for name in ("board.html", "board.css"))
_LESSON = (
    "Each learner's model was the best of their tries on the validation rows, so part of its score was luck, and more "
    "so after many tries. Nobody could tune on the test rows. The drop is the validation score minus the test score. "
    "Either set of rows can also be easier by chance, which moves everyone's drop the same way, even below zero."
)


def leaderboard(challenge: Challenge) -> None:
    """It is fed by its own socket, so a new score reruns nobody's page."""
    st.header(plain(f"Challenge: {shortened(challenge.title)}"))
    mount = component("class", "board", _HTML, _CSS)
    mount(key=f"board {challenge.id}", data={"colours": PARTS})
    if challenge.opened:
        st.info(_LESSON)


def take_part(here: Seat, challenge: Challenge) -> None:
    lab = workspace()
    st.header("Your models")
    if challenge.opened:
        st.markdown("The test set is open, so the challenge is over.")
    elif lab.spec.data != challenge.data:
        st.markdown("Everyone gets the same training and validation rows. The test rows stay with the teacher.")
        st.button("Take the challenge's rows", type="primary", on_click=act, args=(challenge.hand_to, lab))
    else:
        model = model_in_hand(lab)
        st.markdown(
            "You have the challenge's rows on every page. Tune a model, then submit it here. "
            "The server trains it anew and scores it."
        )
        next_page("train", "Tune it on the Train page")
        if lab.spec.split != challenge.split:
            st.warning("You have changed the split, so your own scores differ from the leaderboard's.")
            st.button("Use the class's split", on_click=act, args=(challenge.hand_to, lab))
        length = f", {model.steps:,} {model.step_name.lower()}s" if not model.refits_at_once else ""
        st.markdown(f"In hand: **{plain(model.summary)}**{length}")
        st.button(
            "Submit this model", type="primary", on_click=act, args=(here.room.submit, here.member, challenge, model)
        )
    if own := challenge.submitted_by(here.member.id):
        rows = [[number, each.summary, _outcome(each, challenge)] for number, each in enumerate(own, 1)]
        sheet(["Try", "Model", "Validation"], rows[::-1])


def _outcome(submission: Submission, challenge: Challenge) -> str:
    return (
        "Being scored…" if submission.waiting else submission.failure or shown(challenge.metric, submission.validation)
    )


def run_challenge(here: Seat) -> None:
    challenge, spec = here.room.challenge, workspace().spec
    if challenge and not challenge.opened:
        warning = "This ends the challenge. Each learner's best model is judged on the test rows."
        confirmed("Open the test set", warning, "Open it now", challenge.open_test_set, f"open {challenge.id}")
        if spec.data != challenge.data:
            st.button("Take the challenge's rows yourself", on_click=act, args=(challenge.hand_to, workspace()))
        return
    try:
        check_fit_for_challenge(spec.data, spec.split)
    except Refusal as refusal:
        st.caption(plain(f"No challenge on the data in hand. {refusal}"))
        return
    label = "Start another challenge" if challenge else "Start a challenge"
    st.button(label, on_click=act, args=(here.room.start_challenge, spec))
    how = "drawn anew" if is_drawn_afresh(spec.data) else "dealt"
    st.caption(plain(f"On {shortened(spec.data.name)}, {how} in secret and split {spec.split.ratio}."))
