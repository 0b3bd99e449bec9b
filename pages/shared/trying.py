"""Mounts the part that tries a model of photos or sentences. It then talks to the server over its own socket."""

import base64

import streamlit as st

from lab.experiment.result import Result
from lab.i18n.text import _
from lab.pretrained import status
from lab.trying.markup import question_html
from lab.trying.questions import MOST_CHARACTERS, MOST_PHOTO_BYTES
from pages.shared.component import component
from pages.shared.pretrained import offer_pretrained
from pages.shared.state import project_name


def try_live(result: Result, text: str = "", reports: bool = False) -> bytes | str:
    """With `reports`, each chosen photo or finished text reruns the page, and is returned. A camera frame never is."""
    spec, project = result.spec, project_name()
    medium = spec.dataset.medium
    if (kind := spec.dataset.pretrained) and not status(kind).installed:
        st.info(_("To answer new examples, your model needs the pretrained model. This computer does not have it."))
        offer_pretrained(kind)
        return ""
    prompt = _("Show it a photo first.") if medium == "photos" else _("Type something first.")
    data = {
        "project": project,
        "medium": medium,
        "run": result.run.number,
        "step": result.step,
        "model": f"{spec.key} {result.run.number} {result.step}",
        "question": question_html(prompt, live=True),
        "text": text,
        "reports": reports,
        "hasValidationRows": bool(len(spec.parts.validation)),
        "mostBytes": MOST_PHOTO_BYTES,
        "mostCharacters": MOST_CHARACTERS,
    }
    mount = component("trying", html='<div class="trying"></div>')
    example = mount(key=f"trying {project} {medium} {spec.data.key}", data=data, on_example_change=lambda: None).example
    if medium == "photos":
        return base64.b64decode(example["photo"]) if example else b""
    return " ".join(example["text"].split()) if example else text
