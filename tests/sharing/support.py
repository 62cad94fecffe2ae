from sidecar.model.records import Node
from sidecar.workspace.writing import new_change_id, writing
from tests.support import CALLER

GRAPH = ".decisions/graph.json"
NO_MOMENT = {"scope": "UI", "rationale": "It is large.", "checks": [{"kind": "import", "match": "moment"}]}
NO_LODASH = {"scope": "UI", "checks": [{"kind": "import", "match": "lodash"}]}


def add_goal(machine, title):
    with writing(machine.project(), CALLER) as change:
        return change.create(Node(change_id=new_change_id(), node_type="goal", title=title))


def share_a_goal(clone):
    one, two = clone("one"), clone("two")
    goal = add_goal(one, "Ship")
    one.share()
    one.push()
    two.pull()
    two.share()
    return one, two, goal
