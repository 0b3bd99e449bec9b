"""What `start.py` does before the lab can run: installing, locking versions, and building the portable folders.

All but `portable` runs on a bare Python from 3.8 on, so it uses the standard library only, and no catalog.
"""
