"""`holdout-lab run` beside a plain script that fits and scores the same rows."""

import json
import pickle
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.jobs import Times, plain_task
from benchmarks.samples import GENERATED, ROWS, SHORT, sample
from lab.data.generated import FRESH_POINTS
from lab.data.own import FromFile
from lab.paths import APP_ROOT


def _python(*words: str) -> tuple[float, str]:
    started = time.perf_counter()
    printed = subprocess.run([sys.executable, "-m", *words], cwd=APP_ROOT, capture_output=True, text=True, check=True)
    return time.perf_counter() - started, printed.stdout


def command(kind: str, size: str, key: str) -> tuple[Times, Times]:
    """The seconds that each reports, then those from its start to its exit.

    The script is handed rows that are already read and split. For a network it uses scikit-learn, not PyTorch.
    It gives no verdict, so the lab is asked for none.
    """
    spec = sample(kind, size, key)
    *task, parts = plain_task(spec)
    parts += [(fresh.features, fresh.targets)] if (fresh := spec.data.fresh(FRESH_POINTS)) else []
    settings = SHORT.get(key, {}) | ({"epochs": spec.model.steps} if key == "network" else {})
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(spec.data, FromFile):
            (data := Path(folder, spec.data.file.name)).write_bytes(spec.data.file.data)
        else:
            data, settings = Path(spec.data.key), settings | {GENERATED[kind][1]: ROWS[kind][size]}
        Path(folder, "task").write_bytes(pickle.dumps((*task, parts)))
        wishes = (f"--set={name}={value}" for name, value in settings.items())
        ours, report = _python("lab", "run", str(data), "--model", key, "--no-verdict", *wishes)
        theirs, seconds = _python("benchmarks.plain", str(Path(folder, "task")))
    return (json.loads(report)["seconds"], float(seconds)), (ours, theirs)
