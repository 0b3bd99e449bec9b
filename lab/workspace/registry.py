"""The server's workers, and a workspace for each browser."""

import os
from collections import OrderedDict
from threading import Lock

from lab.jobs.pool import Pool
from lab.models.catalog import MODELS
from lab.workspace.workspace import Workspace

COOKIE = "holdout_lab"
MOST_WORKSPACES = 32
# Two, so that one can draw while the other trains. Each holds its own copy of torch.
_WORKERS = min(2, os.cpu_count() or 1)
_LIBRARIES = sorted({library for entry in MODELS.values() for library in entry().libraries})

POOL = Pool(_WORKERS, (*_LIBRARIES, "lab.experiment.worker"))
_workspaces: OrderedDict[str, Workspace] = OrderedDict()
_lock = Lock()


def workspace_for(token: str) -> Workspace:
    with _lock:
        if token not in _workspaces:
            if len(_workspaces) >= MOST_WORKSPACES:
                # One that holds no work goes before one that does, and one that is being watched goes last.
                idlest = min(_workspaces, key=lambda t: (bool(_workspaces[t].listeners), bool(_workspaces[t].history)))
                _workspaces.pop(idlest).close()
            _workspaces[token] = Workspace(POOL)
        _workspaces.move_to_end(token)
        return _workspaces[token]
