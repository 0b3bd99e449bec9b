"""The Explain page."""

from pages.shared.display import heading

heading()
