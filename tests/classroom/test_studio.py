import json
import re

from lab.workspace.user import OWN
from tests.classroom.client import Visitor, classroom


def test_a_learner_reaches_only_their_own_examples(tmp_path):
    with classroom(tmp_path) as server:
        ann, ben, outsider = Visitor(server), Visitor(server), Visitor(server)
        ann.join("ann")
        ben.join("ben")
        project = re.search(OWN + "[0-9a-f]{12}", ann.connect().open("studio").text)[0]
        path = f"/live/examples/sentences?project={project}"
        command = json.dumps({"do": "write", "label": "Class 1", "text": "my secret"})
        assert json.loads(ann.request(path, "PUT", command).text)["examples"][0]["text"] == "my secret"
        assert (ben.request(path).status, ben.request(path, "PUT", command).status) == (404, 404)
        assert "my secret" not in outsider.request(path).text
        assert ann.request(path, "PUT", "{").status == 400
        assert ann.request(path.replace("sentences", "notebook")).status == 404
        gone = json.dumps({"do": "write", "label": "gone", "text": "lost?"})
        assert "no class 'gone'" in json.loads(ann.request(path, "PUT", gone).text)["messages"][0]
        assert "Traceback" not in server.log
