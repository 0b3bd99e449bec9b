"""The threshold's histogram, for tests without a browser. AppTest has no controls for a component."""

import json

from streamlit.components.v2.bidi_component.main import _make_trigger_id


def _element(visit):
    return next((each for each in visit.app.get("bidi_component") if "threshold histogram" in each.proto.id), None)


def histogram(visit):
    """The data that it draws, if it is on the page."""
    return json.loads(element.proto.json) if (element := _element(visit)) is not None else None


def drag_threshold(visit, threshold):
    """Sends what the browser sends when the handle is let go."""
    states = visit.app._tree.get_widget_states()
    event = json.dumps([{"event": "threshold", "value": threshold}])
    states.widgets.add(id=_make_trigger_id(_element(visit).proto.id, "events"), json_trigger_value=event)
    visit.app._run(states)
    return visit.settle()
