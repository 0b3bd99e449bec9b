"""How a model did on new examples that were meant to fool it."""

from lab.i18n.text import _
from lab.trying.check import Check
from lab.views.fooling import check_view
from lab.workspace.tasks import BackgroundTask
from pages.shared.blocks import draw_blocks
from pages.shared.tasks import follow


def show_check(task: BackgroundTask[Check]) -> None:
    follow(task, _("Trying the new examples"), lambda: draw_blocks(check_view(task.value)), again=_("Start again"))
