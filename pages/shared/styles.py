"""The style sheets of all pages, as one element."""

from lab.views.styles import style_sheets


def styles() -> str:
    return f"<style>{style_sheets()}</style>"
