"""Who made a data set, and on what terms."""

from lab.i18n.text import Message, joined, msg

CC_BY = "CC BY 4.0 (creativecommons.org/licenses/by/4.0)."
FROM_SCIKIT_LEARN = msg("It comes with scikit-learn.")


def credited(notice: str, *remarks: Message) -> Message:
    """The notice is a citation or a licence's own wording, so it is the same in every language."""
    return joined([notice, *remarks])
