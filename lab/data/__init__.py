"""Data sets: each is one entry in `catalog`."""
