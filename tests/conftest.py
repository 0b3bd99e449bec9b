import pytest
from hypothesis import settings

from lab.workspace.registry import POOL
from lab.workspace.workspace import Workspace

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def pool():
    yield POOL
    POOL.close()


@pytest.fixture
def workspace(pool):
    made = Workspace(pool)
    yield made
    made.close()
