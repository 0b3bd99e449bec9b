"""Timings, each beside its baseline in the same run. `python -m benchmarks` runs them; see docs/speed.md."""
