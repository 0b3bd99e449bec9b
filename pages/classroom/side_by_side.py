"""The teacher picks from the learners' models, and projects them beside each other."""

from functools import partial
from string import ascii_uppercase

import streamlit as st

from lab.classroom.gallery import Finder, Tile, gallery, model_at_step, own_model
from lab.classroom.room import Classroom
from lab.classroom.stored_work import assignment_key
from lab.evaluate.formatting import METRICS, PART_NAMES, format_score
from lab.i18n.templates import render_html
from lab.i18n.text import _, joined, msg, ngettext
from lab.lessons.catalog import load_lessons
from lab.lessons.lesson import Lesson
from lab.lessons.prose import plain_text
from lab.lessons.shows import SHOWS
from lab.workspace.tasks import BackgroundTask
from lab.workspace.user import LESSON
from pages.shared.component import component
from pages.shared.display import ink
from pages.shared.state import current_workspace, selectbox
from pages.shared.tasks import follow

MOST_CHOSEN = 6


def side_by_side(room: Classroom) -> None:
    workspace, sources = current_workspace(), _sources(room)
    if (key := f"models of {room.id}") not in st.session_state:  # she comes from another section
        workspace.tasks.forget_all("gallery")
    with st.container(horizontal=True, vertical_alignment="center"):
        selectbox(
            _("Which models"),
            sources,
            value="",
            format_func=lambda source: sources[source][0],
            label_visibility="collapsed",
            width=440,
            key=key,
        )
        source = st.session_state[key]
        st.button(_("Refresh"), icon=":material/refresh:", on_click=workspace.tasks.forget_all, args=("gallery",))
        named = st.toggle(_("Show names"), key=f"names of {room.id} {source}")
    work = partial(gallery, room.learners, sources[source][1], ink(), workspace.executor)
    task = workspace.tasks.get("gallery", (room.id, source, ink()), partial(BackgroundTask, work))
    follow(task, _("Drawing the learners' models"), again=_("Start again"))
    if task.value is None:
        return
    if not (tiles := [tile for tile in task.value if tile.learner in room.roster.codes]):
        st.markdown(_("Nobody has trained a model here yet. Press **Refresh** when they have."))
        return
    _pick_and_show(room, tiles, named, f"picked {task.started}")


def _sources(room: Classroom) -> dict[str, tuple[str, Finder]]:
    """Their own projects, the steps of the lessons that are set, and a step that was sent by itself."""
    lessons: dict[str, Lesson] = {assignment_key(each.id): each.lesson for each in room.assignments.all}
    if (sent := room.sendings.last) and (lesson := load_lessons()[0].get(sent.query.get("lesson", ""))):
        lessons = {LESSON + lesson.key: lesson} | lessons
    sources: dict[str, tuple[str, Finder]] = {"": (msg("In their own projects"), own_model)}
    for key, lesson in lessons.items():
        for number, step in enumerate(lesson.steps, 1):
            if step.link and SHOWS[step.show].trains:
                title = msg("{lesson}: {step}", lesson=plain_text(lesson.title), step=plain_text(step.title))
                sources[f"{key}/{number}"] = title, partial(model_at_step, key, step)
    return sources


def _pick_and_show(room: Classroom, tiles: list[Tile], named: bool, key: str) -> None:
    picked = (st.session_state.get(key) or {}).get("picked")
    places = range(min(len(tiles), 3)) if picked is None else [at for at in range(len(tiles)) if at in picked]
    chosen = [tiles[at] for at in places][:MOST_CHOSEN]
    _tell(room, tiles if named else chosen, key)
    values = {"named": named, "metrics": METRICS, "parts": PART_NAMES, "format_score": format_score}
    remarks = list(dict.fromkeys(tile.remark for tile in chosen if tile.remark))
    if len({id(tile.axes) for tile in chosen if tile.axes}) > 1:
        remarks.insert(0, _("These models learned from different kinds of data, so their axes differ."))
    thumbnails, stage = st.columns([1, 3], gap="medium")
    with thumbnails:
        count = ngettext("{count:,} learner has a model.", "{count:,} learners have a model.", len(tiles))
        st.caption(joined([count, _("Choose up to {most}. Press **P** for the projector.", most=MOST_CHOSEN)]))
        data = {"html": render_html("class/thumbnails.html", tiles=tiles, **values), "picked": list(places)}
        mount = component("class_work", "picker", '<div class="thumbnails"></div>')
        mount(key=key, data=data | {"most": MOST_CHOSEN}, on_picked_change=lambda: None)
    with stage, st.container(key="stage-side-by-side"):
        st.html(
            render_html("class/side_by_side.html", tiles=chosen, letters=ascii_uppercase, remarks=remarks, **values)
        )


def _tell(room: Classroom, tiles: list[Tile], key: str) -> None:
    """Once for each drawing of the gallery."""
    told = st.session_state.setdefault(f"told of {key}", set())
    for learner in {tile.learner.id for tile in tiles} - told:
        room.looks.note(learner)
        told.add(learner)
