"""Experiments written down: as links and as saved files."""
