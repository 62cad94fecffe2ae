"""Moving through the graph, its lists and its filters."""

from itertools import pairwise

from playwright.sync_api import expect

from tests.graphs import edge, load, node
from tests.viewer.support import NARROW, adr, ask, lowest_contrast


def test_exploring(repo, shop, address, page):
    repo.cli("doc", "attach", "jobs-001", "README.md")
    page.goto(address)
    page.locator(".result", has_text="Queue jobs").click()
    page.get_by_role("button", name="Show in graph").click()
    title, detail = page.locator("#detail h2"), page.locator("#detail")

    expect(title).to_have_text("Queue jobs in Postgres")
    expect(page.locator(".card")).to_have_count(5)
    for text in ("Loses jobs on restart", "jobs/queue.py", "added"):
        expect(detail).to_contain_text(text)
    with page.expect_download() as download:
        detail.get_by_role("link", name="README.md").click()
    assert download.value.path().read_text() == (repo.root / "README.md").read_text()

    page.locator(".card[data-type=decision]").click()
    page.keyboard.press("ArrowDown")
    expect(title).to_have_text("Write the worker")
    page.locator(".card", has_text="Redis").click()
    page.reload()
    expect(title).to_have_text("Redis")
    page.go_back()
    expect(title).to_have_text("Write the worker")

    page.keyboard.press("/")
    page.keyboard.type("tabs")
    expect(page.locator(".result")).to_have_count(1)
    page.keyboard.press("Enter")
    expect(title).to_have_text("Indent with tabs")
    page.get_by_role("button", name="Clear").click()
    page.get_by_label("Type").select_option("action")
    expect(page.locator(".result .title")).to_have_text(["Write the worker"])

    page.get_by_role("button", name="Timeline").click()
    expect(page.locator(".entry .title")).to_have_text(["Write the worker"])
    page.keyboard.press("3")
    page.locator(".chain").click()
    expect(title).to_have_text("Never lose a job")

    light = page.locator("body").evaluate("body => getComputedStyle(body).backgroundColor")
    page.keyboard.press("t")
    expect(page.locator("body")).not_to_have_css("background-color", light)
    page.reload()
    expect(title).to_have_text("Never lose a job")
    expect(page.locator("body")).not_to_have_css("background-color", light)


def test_it_follows_writes(repo, address, page):
    page.goto(address)
    expect(page.locator("#notice")).to_contain_text("No decisions yet")
    repo.add("Use httpx")
    page.locator("#lately .line", has_text="Use httpx").click()
    page.keyboard.press("2")
    repo.cli("pivot", 1, "It lacks HTTP/3", "Use curl")
    expect(page.locator(".card")).to_have_count(4)
    expect(page.locator("#detail section").first).to_contain_text("Replaced byUse curl")


def test_the_keyboard_alone_gets_past_a_long_list_and_through_each_view(repo, address, page):
    load(repo, *(node(f"rule {n}", "decision") for n in range(60)), node("work"), edge("rule 58", "work"))
    page.goto(address + "#node=rule 58")
    title, press = page.locator("#detail h2"), page.keyboard.press
    expect(title).to_have_text("rule 58")

    page.locator("#results").focus()
    for key, chosen in [("ArrowDown", "rule 57"), ("ArrowUp", "rule 58")]:
        press(key)
        expect(page.locator(".result:focus .title")).to_have_text(chosen)
    press("Tab")
    press("ArrowDown")
    expect(page.locator(".card:focus .title")).to_have_text("work")
    press("4")
    press("ArrowDown")
    expect(title).to_have_text("rule 59")
    press("/")
    page.keyboard.type("#61")
    expect(page.locator(".result .title")).to_have_text(["work"])


def test_a_write_elsewhere_leaves_the_reader_in_place(repo, shop, address, page):
    page.goto(address + "#node=jobs-001")
    link = page.locator(".neighbour", has_text="Write the worker")
    link.focus()
    repo.add("Log as JSON")
    expect(page.locator(".result")).to_have_count(3)
    page.keyboard.press("Enter")
    expect(page.locator("#detail h2")).to_have_text("Write the worker")


def test_a_large_graph_is_drawn_a_part_at_a_time(repo, address, page):
    keys = [f"step{n}" for n in range(2500)]
    load(repo, *map(node, keys), *(edge(*pair) for pair in pairwise(keys)))
    assert len(ask(repo, "opening", node="7")["nodes"]) == 1003

    page.goto(address + "#node=7")
    expect(page.locator("#caption")).to_contain_text("nearest 9 of 2,500 nodes")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".card")).to_have_count(27)
    assert page.locator(".result").count() < 40


def test_the_newest_come_first_and_are_in_the_opening(repo, address, page, monkeypatch):
    for number, day in [(2, "2025-01-01"), (9, "2024-01-01"), (10, "2024-01-01"), (11, "2023-01-01")]:
        adr(repo, number, f"Use {number}", day=day)
    adr(repo, 12, "Use undated", day="")
    repo.add("Use today's")
    page.goto(address)
    older = ["Use 2", "Use 10", "Use 9", "Use 11"]
    expect(page.locator(".result .title")).to_have_text(["Use today's", "Use undated", *older])
    page.keyboard.press("4")
    expect(page.locator(".entry .title")).to_have_text(["Use today's", *older, "Use undated"])
    monkeypatch.setattr("sidecar.service.graph.feed._OPENING", 2)
    assert {row[5] for row in ask(repo, "opening")["nodes"]} == {"Use today's", "Use 2"}


def test_reload_and_back_keep_the_place(repo, shop, address, page):
    page.goto(address + "#node=style-001")
    title = page.locator("#detail h2")
    page.get_by_role("button", name="Close the detail").click()
    page.reload()
    expect(page.locator(".card .title")).to_have_text(["Indent with tabs"])
    expect(title).to_be_hidden()

    page.locator(".result", has_text="Queue jobs").click()
    page.get_by_role("searchbox").press_sequentially("tabs")
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value("")
    expect(title).to_have_text("Queue jobs in Postgres")
    page.locator("#results").press("j")
    expect(title).to_have_text("Indent with tabs")
    page.go_back()
    expect(title).to_have_text("Queue jobs in Postgres")


def test_counts_agree_with_the_command_line_and_an_id_finds_any_decision(repo, shop, address, page, exported):
    repo.cli("status", "style-001", "deprecated")
    repo.add("Write in English", globally=True)
    repo.git("switch", "-q", "-c", "spike")
    repo.add("Try NATS", scope="Spike")
    repo.commit()
    repo.git("switch", "-q", "main")
    page.goto(address)
    assert repo.json("list")["total"] == 4
    expect(page.locator("#lists button").first).to_have_text("Decisions 4")
    expect(page.locator("#summary")).to_contain_text("4 decisions: 2 in force, 1 on other branches, 1 deprecated")
    expect(page.locator(".result", has_text="Try NATS").locator(".badge")).to_have_text("on spike")
    expect(page.locator("#attention")).to_contain_text("To keep or drop 1spike-001")
    for name, title in [("style-001", "Indent with tabs"), ("Spike 1", "Try NATS"), ("global:", "Write in English")]:
        page.get_by_role("searchbox").fill(name)
        expect(page.locator(".result .title").first).to_have_text(title)

    page.goto(exported().as_uri())
    expect(page.locator("#summary")).to_contain_text("This copy leaves out 1 more")


def test_filters_say_what_they_hide(repo, address, page):
    tagged = node("a", themes=("docs",)), node("b", themes=("Docs",))
    load(repo, *tagged, node("c", "goal"), node("d", at="", themes=("DOCS",)), edge("c", "a"))
    page.goto(address + "#view=timeline&theme=DOCS")
    expect(page.get_by_label("Theme").locator("option")).to_have_text(["Theme", "docs"])
    expect(page.locator(".entry .title")).to_have_text(["b", "a", "d"])
    expect(page.locator(".session")).to_contain_text(["2 nodes", "No date1 node"])
    page.keyboard.press("3")
    expect(page.locator(".chain")).to_contain_text("1 of 2 nodes")

    page.goto(address + "#view=timeline&branch=gone")
    expect(page.get_by_label("Branch")).to_be_visible()
    expect(page.get_by_label("Branch")).to_have_value("gone")
    expect(page.locator("#timeline")).to_contain_text("Nothing matches branch gone")
    page.locator("#results").get_by_role("button", name="Show everything").click()
    expect(page.locator(".entry")).to_have_count(4)


def test_a_chain_stays_readable_in_a_search_and_options_that_lost_look_so(repo, address, page):
    options = [node(name, "option", status="pending") for name in ("Kafka", "NATS", "Cron")]
    verdicts = edge("pick", "Kafka", "chosen"), edge("pick", "NATS", rationale="Rejected: new"), edge("pick", "Cron")
    load(repo, node("Deliver", "goal"), node("pick", "decision"), *options, edge("Deliver", "pick"), *verdicts)
    page.goto(address + "#node=pick&q=deliver")
    expect(page.locator(".card.match .title")).to_have_text(["Deliver"])
    expect(page.locator(".card[data-type=option] .badge")).to_have_text(["chosen", "rejected", "not chosen"])
    for name, border in [("Kafka", "solid"), ("NATS", "dashed"), ("Cron", "dashed")]:
        expect(page.locator(".card", has_text=name)).to_have_css("border-top-style", border)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert lowest_contrast(page, ".card, .result") >= 4.5


def test_a_narrow_window_has_everything(repo, shop, address, page):
    adr(repo, 1, "Use " + "AVeryLongName" * 8, "A line.\n\n" * 80)
    load(repo, node("late", at="2020-01-01T23:00:00.000000Z"), node("later", at="2020-01-02T02:00:00.000000Z"))
    page.set_viewport_size(NARROW)
    page.goto(address)
    expect(page.locator("#connection")).to_be_visible()
    page.get_by_label("Type").select_option("decision")
    page.locator(".result", has_text="AVeryLong").click()
    expect(page.locator(".article")).to_be_visible()
    assert page.locator("#detail").bounding_box()["height"] > 0.85 * NARROW["height"]

    overflowing = """() => [...document.querySelectorAll("body *:not(#scene, #scene *)")]
        .filter((one) => one.checkVisibility() && one.getBoundingClientRect().right > innerWidth + 1)
        .filter((one) => getComputedStyle(one).display !== "inline").map((one) => one.outerHTML.slice(0, 80))"""
    assert not page.evaluate(overflowing)
    page.get_by_role("button", name="Close the detail").click()
    page.get_by_role("button", name="Clear").click()
    for view in ("Overview", "Chains", "Timeline", "Graph"):
        page.locator("#views").get_by_role("button", name=view).click()
        assert not page.evaluate(overflowing)

    page.goto(address + "#view=graph&at=jobs-001")
    card = page.locator(".card[data-type=decision]", has_text="Queue jobs")
    expect(card).to_be_in_viewport(ratio=0.99)
    screen = page.context.new_cdp_session(page)

    def touch(*steps):
        for number, points in enumerate(steps):
            fingers = [{"x": x, "y": y, "id": finger} for finger, (x, y) in enumerate(points)]
            screen.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if number else "touchStart", "touchPoints": fingers}
            )
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def until(condition):
        page.wait_for_function(f"card => {condition}", arg=card.element_handle())

    before = card.bounding_box()
    x, y = before["x"] + 20, before["y"] + 20
    touch([(x, y)], [(x + 20, y)], [(x + 40, y)])
    until(f"Math.abs(card.getBoundingClientRect().x - {before['x'] + 40}) < 2")
    touch([(170, 500), (230, 500)], [(155, 500), (245, 500)], [(140, 500), (260, 500)])
    until(f"card.getBoundingClientRect().width > {1.8 * before['width']}")
    expect(page.locator("#detail")).to_be_hidden()
