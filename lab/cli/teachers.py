"""`holdout-lab teachers`: who may teach on this server. A running lab follows within a second."""

from argparse import Namespace

from lab.classroom.records import Records, records_path
from lab.classroom.teachers import Teachers
from lab.i18n.terminal import say
from lab.i18n.text import msg, nmsg
from lab.notices import UserError


def teachers(arguments: Namespace) -> None:
    known = Teachers(Records(records_path()))
    if arguments.action == "list":
        lines = [
            nmsg("{name}: {count} class", "{name}: {count} classes", count, name=name)
            for name, count in known.listing()
        ]
        say(*(lines or [msg("No teacher has been added yet.")]))
    elif arguments.action == "remove":
        name = known.named(arguments.name).nickname
        if not arguments.yes:
            raise UserError(
                msg(
                    "This deletes the classes, lessons and projects of {name}, with the learners' work and marks. "
                    "To do that, add --yes. To lock {name} out and keep it all, use 'renew'.",
                    name=name,
                )
            )
        known.remove(name)
        say(msg("{name} is removed. The lab deletes everything of theirs now, or at its next start.", name=name))
    else:
        key = (known.add if arguments.action == "add" else known.renew_key)(arguments.name)
        say(
            msg("The key of {name}. It is shown only now:", name=known.named(arguments.name).nickname),
            key,
            msg("To sign in, add /teacher to the lab's address, and type the key there."),
        )
