"""Set up Holdout Lab if that has not been done, then start it.

python start.py          start the app and open the browser
python start.py test     run the tests; further words go to pytest
python start.py lock     renew requirements.lock; further words go to `uv pip compile`
python start.py build    build a portable folder; see --help

Any other words go to the `holdout-lab` command.
"""

import os
import signal
import subprocess
import sys

if sys.version_info < (3, 8):  # noqa: UP036  # this file is what an older Python meets first
    sys.exit("Holdout Lab needs Python 3.11 to 3.14. This Python is too old even to fetch one.")

from installer.environment import Environment
from installer.lock import renew_lock
from installer.project import DEVELOPMENT, ROOT, RUNTIME
from installer.uv import InstallError


def main(words: "list[str]") -> int:
    verb = words[0] if words else ""
    if verb == "lock":
        renew_lock(ROOT, words[1:])
        return 0
    environment = Environment(ROOT)
    environment.prepare([RUNTIME, DEVELOPMENT] if verb == "test" else [RUNTIME])
    python = str(environment.python)
    if verb == "test":
        return subprocess.call([python, "-m", "pytest", *words[1:]], cwd=ROOT)
    module = ["installer.portable", *words[1:]] if verb == "build" else ["lab", *words]
    command = [python, "-P", "-m", *module]  # -P: or a random.py in this folder would be imported
    variables = {**os.environ, "PYTHONPATH": str(ROOT)}
    if os.name != "nt":
        os.execve(python, command, variables)  # so that stopping this process stops the app
    signal.signal(signal.SIGINT, lambda *_: None)  # the app gets Ctrl+C too, and needs time to save
    return subprocess.call(command, env=variables)


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except InstallError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
