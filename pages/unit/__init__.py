"""The Unit page."""
