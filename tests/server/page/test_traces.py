"""A counterexample's stepper, table and downloads, in a real browser."""

import csv

import riata

WORD = 2**64 - 1
COUNTER = f"""MODULE main
IVAR by : 1..3;
VAR n : 0..6; w : unsigned word[64]; s : signed word[64]; constructor : boolean;
DEFINE twice := 2 * n; below := w - 0ud64_1;
ASSIGN init(n) := 0; w := 0ud64_{WORD}; s := -0sd64_{2**53 + 1}; constructor := TRUE;
TRANS by = (n = 0 ? 1 : n = 1 ? 2 : 3) & next(n) = (n = 3 ? 1 : n + by)
"""


def row(page, name):
    return page.locator(".result .steps .grid tr", has=page.get_by_role("rowheader", name=name, exact=True))


def test_inputs_cause_steps_and_wide_words_stay_whole(workbench, page, expect):
    page.set_viewport_size({"width": 1500, "height": 900})
    workbench.open(model=COUNTER, formulas="F G twice = 0")
    facts = page.locator(".result .step-facts")
    page.locator(".result .steps .grid").press("Home")
    expect(facts).to_contain_text(f"w = {WORD} s = {-(2**53) - 1}")
    for words in [
        "1 (in the loop), caused by by = 1",
        "by = 2Changed n: 1 → 3",
        "from step 2, caused by by = 3",
    ]:
        page.keyboard.press("ArrowRight")
        expect(facts).to_contain_text(words)
    expect(row(page, "Inputs").locator("td")).to_have_text(["", "0→1", "1→2", "2→1"])
    expect(row(page, "by").locator(".taken")).to_have_text("3")
    expect(row(page, "n").locator("td")).to_have_text(["0", "1", "3", "1"])
    expect(row(page, "twice").locator(".changed")).to_have_text(["2", "6", "2"])
    expect(row(page, "below").locator(".current")).to_have_text(str(WORD - 1))
    expect(page.locator(".result .steps .grid .looping small")).to_have_text(["1", "2", "↩ 1"])
    row(page, "n").get_by_text("3").click()
    expect(page.locator(".result .truths thead .current")).to_contain_text("2")

    names = page.locator(".result .steps .grid tbody tr:not(.group) th")
    page.get_by_label("Only those that change").check()
    expect(names).to_have_text(["by", "n", "twice"])
    page.get_by_label("Only those in the property").check()
    expect(names).to_have_text(["n", "twice"])
    for box in page.locator(".result .filters [type=checkbox]").all():
        box.uncheck()
    page.get_by_label("Filter by name").fill("ICE b* [(")
    expect(names).to_have_text(["by", "twice", "below"])

    button = page.get_by_role("button", name="CSV")
    page.route("**/page/trace", lambda route: route.fulfill(status=503, json={"error": "full"}), times=1)
    button.click()
    expect(page.locator(".evidence .fault")).to_be_visible()
    saved = list(csv.DictReader(workbench.download(button).decode().splitlines()))
    assert [(step["by"], step["twice"], step["w"]) for step in saved] == [
        (by, twice, str(WORD)) for by, twice in ("10", "22", "36")
    ]
    expect(page.locator(".evidence .fault")).to_have_count(0)


def test_a_large_trace_opens_at_its_failure_and_every_cell_is_in_reach(workbench, page, expect):
    definitions = " ".join(f"d{k} := n + {k};" for k in range(200))
    model = (
        f"MODULE main VAR n : 0..1100; DEFINE {definitions} ASSIGN init(n) := 0; next(n) := (n + 1) mod 1101;"
    )
    workbench.open(model=model, formulas="n < 300", logic="invar")
    timeline = page.locator(".truths .grid")
    expect(timeline.locator("thead .current")).to_have_text("300")
    timeline.evaluate("box => box.scrollTo(0, 0)")
    expect(timeline.locator("thead th").nth(1)).to_have_text("0")
    grid = page.locator(".result .steps .grid")
    grid.scroll_into_view_if_needed()
    expect(row(page, "n").locator(".current")).to_have_text("300")
    expect(row(page, "n").locator(".current")).to_be_in_viewport(ratio=0.9)
    assert grid.locator("td").count() < 2000
    grid.evaluate("box => box.scrollTo(0, box.scrollHeight)")
    expect(row(page, "d199").locator("td").first).to_have_text("199")
    expect(row(page, "d199").locator("td").first).to_be_in_viewport(ratio=0.9)
    expect(page.get_by_role("button", name="Previous step")).to_be_in_viewport()


def test_a_long_fsp_trace_is_read_as_a_whole(workbench, page, expect):
    workbench.open(model="P = C[0], C[i:0..30] = (when i < 30 up[i] -> rest -> C[i+1]).", formulas="[]<>rest")
    chips = page.locator(".result .strip .chip")
    actions = [*(action for i in range(30) for action in (f"up.{i}", "rest")), "tau"]
    expect(chips).to_have_text([f"{step}:{action}" for step, action in enumerate(actions)])
    strip = page.locator(".result .strip")
    assert strip.evaluate("box => box.scrollWidth <= box.clientWidth && box.scrollHeight <= box.clientHeight")
    expect(strip.locator("[aria-current]")).to_have_text("60:tau")
    loop, state = (
        page.locator(f".result .picture {part}").bounding_box() for part in (".edge.looping", ".node.current")
    )
    assert loop["width"] < state["width"]
    page.get_by_role("button", name="Play").click()
    chips.first.click()
    expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_without_a_timeline_an_invariant_on_inputs_opens_where_it_is_false(workbench, page, expect):
    def without_timeline(route):
        route.fulfill(json=route.fetch().json() | {"timeline": {"note": "too long"}})

    page.route("**/page/explain", without_timeline)
    workbench.open(model=COUNTER, formulas="by != 2", logic="invar")
    expect(page.locator(".step-facts")).to_contain_text("Step 1")
    expect(page.locator(".step-facts")).to_contain_text("reads the inputs that follow: by = 2")


def test_a_certificate_can_be_cancelled_and_is_valid(workbench, page, expect, tmp_path):
    workbench.open(model=COUNTER, formulas="n != 2", logic="invar")
    button, held = page.get_by_role("button", name="Download a certificate"), []
    page.route("**/page/certificate", lambda route: held.append(route))
    button.click()
    page.get_by_role("button", name="Cancel").click()
    expect(button).to_be_focused()
    expect(page.locator(".evidence .waiting")).to_have_count(0)
    page.unroute("**/page/certificate")
    (path := tmp_path / "proof.aig").write_bytes(workbench.download(button))
    assert riata.verify({"format": "smv", "text": COUNTER}, path, "n != 2", logic="invar")
