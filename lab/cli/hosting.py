"""The commands for whoever runs a server. Each imports late, because `health` is called twice a minute."""

import sys
from argparse import Namespace
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

from lab.data_folder import data_folder
from lab.i18n.terminal import say
from lab.i18n.text import msg
from lab.notices import UserError
from lab.server import instance

_HEALTH_SECONDS = 45


def health(arguments: Namespace) -> None:
    """Exits with 1, as container engines expect."""
    status = _health_status()
    if status == 200:
        return say(msg("Holdout Lab is healthy."))
    say(
        msg("Holdout Lab cannot store work or cannot train. Its log has the reason.")
        if status
        else msg("No lab answers for the data folder {folder}.", folder=data_folder()),
        file=sys.stderr,
    )
    sys.exit(1)


def _health_status() -> int | None:
    if running := instance.announced():
        link = HTTPConnection(urlsplit(running[0]).netloc, timeout=_HEALTH_SECONDS)
        with suppress(OSError, HTTPException), closing(link):
            link.request("GET", "/health")
            return link.getresponse().status
    return None


def backup(arguments: Namespace) -> None:
    from lab.backup.writing import back_up

    say(msg("Backing up {folder} …", folder=data_folder()))
    file = back_up(data_folder(), Path(arguments.file))
    say(msg("The backup is {file}. It holds learners' work and the keys, so keep it private.", file=file))


def restore(arguments: Namespace) -> None:
    from lab.backup import restoring

    if not instance.claim_folder():
        raise UserError(msg("Holdout Lab is running on {folder}. Stop it, then restore.", folder=data_folder()))
    say(msg("Checking the backup …"))
    made, set_aside = restoring.restore(Path(arguments.file), data_folder())
    say(msg("The backup of {time} is restored. You can start the lab.", time=made))
    if set_aside:
        say(msg("What was there before is now in {folder}. Delete that once all is well.", folder=set_aside))


def certificates(arguments: Namespace) -> None:
    from lab.jobs.certificates import write_configuration

    write_configuration(file := Path(arguments.file))
    say(
        msg("Copy {file} to each computer of the cluster, and set DASK_CONFIG to its path there.", file=file),
        msg("Whoever has this file can run programs on them all, so keep it private."),
    )


COMMANDS = {"health": health, "backup": backup, "restore": restore, "certificates": certificates}
