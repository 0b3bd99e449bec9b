"""Opening the test set."""

import streamlit as st

from lab.experiment.result import Result
from lab.i18n.text import _, ngettext
from lab.project.history import Opening
from lab.project.project import Project
from pages.shared.display import next_page
from pages.shared.result import stop_button
from pages.shared.state import change, current_project, current_workspace, guarded


def offer_test(result: Result, moving: bool) -> None:
    spec, project = result.spec, current_project()
    with st.container(border=True, width=680):
        st.header(_("The test set is sealed"), icon=":material/lock:")
        st.markdown(
            ngettext(
                "The model has never seen its {count:,} row. Open it only once, for your final model.",
                "The model has never seen its {count:,} rows. Open it only once, for your final model.",
                len(spec.parts.test),
            )
        )
        if moving:
            st.markdown(_("This model is still changing. Wait until it has finished, or stop it now."))
            stop_button(result, _("Stop training here"), primary=True)
            return
        if others := [each.spec for each in project.openings if each.has_weights_of(spec, result.step)]:
            old = spec.format_threshold(others[0].scoring.threshold)
            st.info(_("You opened it for this run at a threshold of {old}. Then you moved the threshold.", old=old))
            st.button(
                _("Go back to {threshold}", threshold=old),
                on_click=change,
                args=(Project.with_scoring, others[0].scoring.changed(score=spec.scoring.score)),
            )
        if earlier := project.times_opened(spec):
            st.warning(
                ngettext(
                    "You have opened it {count:,} time for this data. What you saw may have changed your choices, "
                    "so another score is no longer a fair estimate.",
                    "You have opened it {count:,} times for this data. What you saw may have changed your choices, "
                    "so another score is no longer a fair estimate.",
                    earlier,
                )
            )
        label, arguments = _("Open the test set for this model"), (current_workspace().open_test_set, result)
        st.button(label, type="primary", icon=":material/lock_open:", on_click=guarded, args=arguments)


def show_fairness(opening: Opening) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if opening.fair:
            st.success(_("First opening: these scores are a fair estimate of how the model does on new data."))
        else:
            st.warning(_("Opening number {number}: these scores are no longer a fair estimate.", number=opening.number))
        with st.container(key="aside-report", width="content"):
            next_page("share", _("Make a report"), show="report")
