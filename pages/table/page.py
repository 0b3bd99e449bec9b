"""The Table page."""

from pages.shared.display import heading

heading()
