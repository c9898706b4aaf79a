"""Pictures, and stepping through a model."""

import re

COUNTER = "MODULE main VAR x : 0..9999; ASSIGN init(x) := 0; next(x) := (x + 1) mod 2000; INVARSPEC x < 150"
STEERED = """MODULE main IVAR up : boolean; VAR x : 0..3; DEFINE twice := 2 * x;
ASSIGN init(x) := 0; next(x) := up & x < 3 ? x + 1 : x; TRANS x < 3 INVARSPEC x < 9"""


def is_in_view(picture):
    inner, outer = (
        picture.locator(".node.current rect").bounding_box(),
        picture.locator(".canvas").bounding_box(),
    )
    sides = ("x", "width"), ("y", "height")
    return inner["height"] > 20 and all(
        outer[at] <= inner[at] and inner[at] + inner[size] <= outer[at] + outer[size] for at, size in sides
    )


def test_the_failing_state_of_a_large_model_is_in_view_and_the_picture_moves(workbench, page, expect):
    workbench.without_banner()
    workbench.open(model=COUNTER)
    picture = page.locator(".result .picture")
    canvas, layer = picture.locator(".canvas"), picture.locator("svg > g")
    expect(picture.locator(".node.current")).to_contain_text("x = 150")
    expect(canvas).to_have_css("height", "360px")
    assert is_in_view(picture)

    def view():
        return [*map(float, re.findall(r"-?[\d.]+", layer.get_attribute("transform")))]

    canvas.hover()
    box, (_, top, scale) = canvas.bounding_box(), view()
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2 + 100)
    page.mouse.up()
    assert round(view()[1] - top) == 100
    for wheel, is_zoomed in (({}, False), ({"ctrlKey": True}, True)):
        event = {"deltaY": -100, "cancelable": True} | wheel
        scrolls = canvas.evaluate(
            "(canvas, event) => canvas.dispatchEvent(new WheelEvent('wheel', event))", event
        )
        assert (view()[2] > scale, scrolls) == (is_zoomed, not is_zoomed)
    touch, before = page.context.new_cdp_session(page), view()[2]
    for kind, spread in (("Start", 40), ("Move", 80), ("End", 0)):
        fingers = [{"x": box["x"] + 100 + side * spread, "y": box["y"] + 100} for side in (-1, 1) if spread]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    assert round(view()[2] / before, 1) == 2
    picture.get_by_role("button", name="Fit").click()
    fitted = view()[2]
    canvas.press("+")
    assert fitted < view()[2] < scale
    page.get_by_role("button", name="Previous step").click()
    expect(picture.locator(".node.current")).to_contain_text("x = 149")
    assert is_in_view(picture)


def test_the_branch_to_stop_is_drawn_and_stepping_recovers(workbench, page, expect):
    def fail_once(route):
        # After a higher status the page would try again by itself, perhaps before the click.
        page.route(f"**/page/{route}", lambda request: request.fulfill(status=500), times=1)

    fail_once("picture")
    fail_once("walk")
    workbench.open(model="P = (send -> END | send -> STOP).")
    expect(page.locator(".result .picture .node.visited text")).to_have_text(["0", "STOP"])
    panel, walker = page.locator("#preview-body"), page.locator(".walker")
    walker.get_by_role("button", name="Try again").click()
    send = walker.get_by_role("button", name="send")
    expect(send).to_have_count(2)
    fail_once("walk")
    send.first.click()
    expect(walker).to_contain_text("500")
    expect(send).to_have_count(2)
    walker.get_by_role("button", name="Try again").click()
    expect(walker).to_contain_text("So far: send")
    panel.get_by_role("button", name="Try again").click()
    expect(panel.locator(".node.current text")).to_have_text(
        "END" if "ended" in walker.inner_text() else "STOP"
    )


def test_an_smv_model_is_simulated(workbench, page, expect):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    workbench.open(model=STEERED)
    panel = page.locator("#preview-body")
    expect(panel.locator(".node")).to_have_count(4)
    assert not any("page/simulate" in url for url in asked)
    page.get_by_role("button", name="Simulate").click()
    expect(panel.get_by_role("button", name="x = 0")).to_be_in_viewport()
    current, constraint = panel.locator(".node.current"), panel.get_by_label("Constraint")
    panel.get_by_role("button", name="x = 0").click()
    panel.get_by_role("button", name="up = TRUE → x = 1").press("Enter")
    expect(current).to_contain_text("x = 1")
    expect(panel.locator(".choices button").first).to_be_focused()
    constraint.fill("upp")
    constraint.press("Enter")
    expect(panel.get_by_role("alert")).to_contain_text("upp")
    constraint.fill("up")
    panel.get_by_role("button", name="10 random steps").click()
    expect(panel.locator(".simulator")).to_contain_text("Step 3. This state has no successor")
    expect(panel.locator("tr", has_text="twice").locator("td")).to_have_text(["0", "2", "4", "6"])
    assert workbench.download(panel.get_by_role("button", name="CSV")).split()[-1] == b"3,,3,6,0"
    panel.get_by_label("Filter by name").fill("up")
    panel.get_by_role("button", name="Undo").click()
    expect(current).to_contain_text("x = 2")
    expect(panel.locator("tr", has_text="twice")).to_have_count(0)
    panel.get_by_role("button", name="Start again").click()
    expect(panel.locator(".simulator")).to_contain_text("Choose an initial state")
    expect(current).to_have_count(0)

    page.route("**/page/simulate", lambda route: None)
    with page.expect_request("**/page/simulate") as unanswered:
        panel.get_by_role("button", name="x = 0").click()
    with page.expect_event("requestfailed", lambda request: request == unanswered.value):
        workbench.type("model", COUNTER)
