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


def take_one_handle(one, two, order="together"):
    one.add("Never use moment", **NO_MOMENT)
    one.write("a.js", "import 'moment' // decide-ignore: ui-001 legacy\n")
    one.share()
    one.push()
    two.add("Never use lodash", **NO_LODASH)
    if order == "decision first":
        two.share()
    two.write("b.js", "\ufeff// See UI-001.\r\nimport 'lodash' // decide-ignore: ui-001 small\r\nlet id = 'ui-001'\r\n")
    (two.root / "b.js").chmod(0o755)
    if order in ("code first", "never shared", "decision first"):
        two.commit()
    if order in ("together", "code first"):
        two.share()
