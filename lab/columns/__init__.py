"""Judging the columns of a table: their kinds, and what in them would mislead a model."""
