"""Trying a model on a new photo or sentence: its answer, what decided it, and whether it can be fooled."""
