"""Judging a model: metrics, boundaries and comparisons."""
