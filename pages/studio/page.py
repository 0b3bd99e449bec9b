"""The Studio page."""

from pages.shared.display import heading

heading()
