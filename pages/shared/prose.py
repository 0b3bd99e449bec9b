"""A lesson's prose on a page. Streamlit's own Markdown would fetch pictures and obey directives."""

import streamlit as st

from lab.lessons.lesson import Lesson
from lab.lessons.prose import prose_html


def show_prose(text: str, lesson: Lesson) -> None:
    if text.strip():
        st.html(f'<div class="prose" dir="auto">{prose_html(text, lesson.pictures)}</div>')
