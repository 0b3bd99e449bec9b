import os

from tests.pages.walk import walk


def test_a_random_walk_meets_no_traceback_hang_or_stale_number(visit):
    """WALK=SEED:STEPS makes it longer."""
    walk(visit, *map(int, os.environ.get("WALK", "0:30").split(":")))
