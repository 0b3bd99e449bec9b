import secrets
from contextlib import ExitStack

import pytest

from lab.workspace.user import UserSession
from tests.classroom.hosted import hosted_class


@pytest.fixture
def open_room(tmp_path):
    """Each call is a new start of the server, on the same records."""
    with ExitStack() as running:

        def start(executor=None):
            running.close()
            return running.enter_context(hosted_class(tmp_path, executor))

        yield start


@pytest.fixture
def session(pool):
    yield (made := UserSession(secrets.token_hex(8), pool.for_user()))
    made.close()


@pytest.fixture
def room(open_room):
    return open_room()
