"""What the end of a turn brings up besides violations: new dependencies, and decisions that have no check."""

from tests.hooks.test_audit import begin, rule

__all__ = ["rule"]


def test_a_new_dependency_gets_one_reminder_unless_a_decision_explains_it(repo, session):
    def turn(*packages, during=lambda: None):
        begin(session)
        repo.write("requirements.txt", "\n".join(packages))
        during()
        reason = session.stop()
        assert not session.stop(stop_hook_active=True)
        return reason

    repo.write("requirements.txt", "flask\n")
    repo.commit()
    assert not turn("Flask>=3")
    assert "(pika) and recorded no decision" in turn("flask", "pika")
    assert "(kombu)" in turn("flask", "kombu")
    assert not turn("flask", "pika")
    assert not turn("flask", "httpx")
    assert not turn("flask", "attrs", during=lambda: repo.add("Models are plain classes"))
    assert not turn(during=lambda: repo.write("pyproject.toml", '[project]\ndependencies = ["attrs"]\n'))


def test_a_dependency_that_a_merge_brings_gets_no_reminder(repo, session):
    repo.git("switch", "-qc", "theirs")
    repo.write("package.json", '{"dependencies": {"zod": "4"}}')
    repo.commit()
    repo.git("switch", "-q", "main")
    begin(session)
    repo.git("merge", "-q", "--squash", "theirs")
    assert not session.stop()


def test_unchecked_decisions_come_three_at_a_time_and_once_each(repo, session):
    repo.write("pay/cart.py", "def total():\n    return 1\n")
    repo.commit()
    for n in range(3):
        repo.add(f"Wide {n}", files=["pay/**"])
    repo.add("Narrow", files=["pay/cart.py"])
    repo.add("Never: symbol", files=["pay/cart.py::total"])
    repo.add("Never: passive", files=["pay/**"], surface=["recall"])
    repo.add("Never: checked", files=["pay/**"], checks=[{"kind": "import", "match": "os"}])
    repo.add("Never: elsewhere", files=["docs/**"])
    repo.add("Never: read already", files=["pay/**"], kind="constraint")
    reasons = []
    for n in range(3):
        begin(session)
        session.tool("Write", "pay/new.py", content="x")
        repo.add(f"Never: just recorded {n}", files=[f"pay/{n}.py"])
        repo.write(f"pay/{n}.py", "x = 1\n")
        repo.write("pay/cart.py", f"def total():\n    return 1\n\n\nx = {n}\n")
        reasons.append(session.stop())
        assert not session.stop(stop_hook_active=True)
    assert [reason.count("\n- ") for reason in reasons] == [3, 1, 0]
    assert "Narrow" in reasons[0]
    assert "Never" not in "".join(reasons)


def test_only_chosen_packages_get_a_reminder_and_a_merged_decision_doesnt_silence_it(repo, session):
    repo.git("switch", "-qc", "theirs")
    repo.write(".decisions/tabs.md", "---\nid: style-001\ncreated_at: 2020-01-01\n---\n# Indent with tabs\n")
    repo.commit()
    repo.git("switch", "-q", "main")
    begin(session)
    repo.git("merge", "-q", "theirs")
    repo.write("requirements.in", "flask\n")
    repo.write("requirements.txt", "blinker==1\n    # via flask\nflask==3\n    # via -r requirements.in\n")
    repo.write("node_modules/a/package.json", '{"dependencies": {"b": "1"}}')
    assert "(flask) and recorded no decision" in session.stop()
