"""The pages in a real browser."""

import json

import pytest


@pytest.fixture(autouse=True)
def first_example(workbench, page):
    workbench.open()
    page.wait_for_selector("#preview svg")


def test_a_counterexample_by_keyboard_then_as_a_link(workbench, page, expect):
    assert workbench.states().all_inner_texts() == ["Not checked"] * 2
    page.press("#formulas", "Control+Enter")
    expect(workbench.states()).to_have_text(["Refuted", "Proved"])
    assert page.locator(".result .edge.looping").count() == 2
    assert page.locator(".causes li").last.inner_text() == "because grant is false from step 1 on, for ever"
    assert page.locator("td.failure").count() == 3
    page.locator(".causes button").first.press("Enter")
    page.get_by_label("Next step").focus()
    for state in ["asking", "waiting", "retrying", "waiting"]:
        page.keyboard.press("ArrowRight")
        assert page.locator(".result .node.current text").first.text_content() == state
    page.locator("#properties .choose").first.press("ArrowDown")
    assert page.inner_text(".result h2") == "✓Proved: holds"

    workbench.type("formulas", "G (grant & request -> F é)")
    expect(workbench.states()).to_have_text(["Out of date"])
    page.click("#copy-link")
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator(".result")).to_contain_text("vacuous truth")
    assert workbench.text("formulas") == "G (grant & request -> F é)"


def test_typing_shows_the_reading_or_the_error(workbench, page, expect):
    workbench.type("formulas", "request | grant U request\nG (request &)")
    readings = page.locator("#formula-readings > li")
    expect(readings.last).to_contain_text("(request | (grant U request))")
    assert readings.last.locator(".tag").all_inner_texts() == ["1: length 5", "exact engine"]
    readings.first.get_by_text("line 2, column 13").click()
    assert page.evaluate("String(getSelection())") == ")"
    workbench.check()
    assert page.inner_text("#summary") == "1 refuted, 1 not read"


def test_on_a_laptop_the_button_a_refusal_and_its_place_are_in_view(workbench, page, expect):
    page.set_viewport_size({"width": 1280, "height": 600})
    lines = ["MODULE main", "VAR", *(f"v{n} : boolean;" for n in range(300)), "ASSIGN init(v0) := typo;"]
    workbench.paste("model", "\n".join([*lines, *["-- more"] * 300]))
    for size in ({"width": 1280, "height": 600}, {"width": 360, "height": 640}):
        page.set_viewport_size(size)
        page.press("#model", "Control+Home")
        expect(page.locator("[type=submit]")).to_be_in_viewport(ratio=1)
        page.keyboard.press("Control+Enter")
        expect(page.locator("#refusal")).to_be_in_viewport(ratio=1)
        page.locator("#refusal").get_by_text("line 303").click()
        expect(page.locator("#model .cm-line", has_text="typo")).to_be_in_viewport()


def test_an_uploaded_model_stays_text_and_fits_a_phone(workbench, page, expect):
    name = "<img src=x onerror=x()>"
    model = {"states": {name: ["<b>é"]}, "initial": [name], "transitions": []}
    saved = json.dumps(model, ensure_ascii=False, indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    page.set_viewport_size({"width": 360, "height": 700})
    workbench.open_file("MODEL.JSON", saved)
    expect(page.locator("#notice")).to_have_text("Opened MODEL.JSON.")
    workbench.type("formulas", 'G !"<b>é"')
    workbench.check()
    assert page.locator(".result .node text").all_text_contents() == [name, "{<b>é}"]
    assert "dead end at <img" in page.inner_text(".result .warnings")
    assert page.locator("main img, main b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    light = page.locator("body").evaluate("body => getComputedStyle(body).color")
    page.emulate_media(color_scheme="dark")
    assert page.locator("body").evaluate("body => getComputedStyle(body).color") != light


def test_a_long_formula_that_is_decided_gets_one_statement(workbench, page, expect):
    workbench.check("digits-500")
    card = page.locator(".result")
    assert "A learner had guessed first, and was right" in card.inner_text()
    assert not any(words in page.inner_text("main") for words in ("approximate route", "time limit"))
    assert page.locator(".timeline").first.get_attribute("open") is None


def test_a_prediction_is_worded_as_one_and_can_be_settled(workbench, page, expect):
    page.select_option("[name=engine]", "xgboost")
    workbench.check()
    card = page.locator(".result")
    assert "Prediction only" in card.inner_text()
    assert not {"Proved:", "Refuted:", "Proved", "Refuted"} & set(page.inner_text(".output").split())
    card.get_by_text("Go on with an exact run").click()
    expect(card).to_contain_text("Refuted: violated")
    expect(page.locator("#summary")).to_have_text("1 refuted, 1 only predicted")


def test_the_other_kinds_of_model(workbench, page, expect):
    workbench.check("markov")
    expect(page.locator(".chance .figure").first).to_have_text("0")
    page.get_by_label("Steps", exact=True).fill("4")
    page.keyboard.press("Tab")
    expect(page.locator(".chance")).to_contain_text("within 4 steps is 0.36")
    assert page.locator(".plot .line").count() == 1
    page.get_by_text("Watch a random run").click()
    expect(page.locator(".chance .step-facts")).not_to_contain_text("Step 0")

    workbench.check("fsp-mutex")
    assert page.locator(".causes li").last.inner_text().count("IN_CRITICAL") == 2
    for action in ["p.2.mutex.down", "p.2.enter"]:
        page.locator(".walker").get_by_role("button", name=action).click()
    expect(page.locator(".walker")).to_contain_text("Fluents true now: IN_CRITICAL.2")

    workbench.check("smv-mutex")
    page.locator(".causes button").last.click()
    assert "trying" in page.locator(".steps tr", has_text="a.state").locator(".current").inner_text()


def test_a_computed_delay_is_no_proof_and_psl_has_a_timeline(workbench, page, expect):
    text = b"MODULE main VAR t : 0..3; ASSIGN init(t) := 0; next(t) := (t + 1) mod 4;\n"
    text += b"COMPUTE MAX [t = 1, t = 0] PSLSPEC forall i in {2:3} : never t = i;"
    workbench.open_file("timer.smv", text)
    expect(page.locator("#model-reading")).to_contain_text("SMV")
    workbench.check()
    assert workbench.states().all_inner_texts() == ["Computed: 3", "Refuted"]
    expect(page.locator(".summary")).to_contain_text("1 refuted, 1 computed")
    expect(page.locator(".causes li").last).to_contain_text("t = 2")


def test_a_binary_circuit_is_opened_checked_and_kept_in_a_link(workbench, page, expect):
    binary = b"aig 3 1 1 0 1 1\n6\n4\n\x01\x03i0 <b>go\nl0 done\nb0 finishes\n"
    workbench.open_file("GO.AIG", binary)
    expect(page.locator("#model-reading")).to_contain_text("Base64 · 1 input · 1 latch · 1 gate")
    workbench.check()
    page.reload()
    expect(page.locator(".result")).to_contain_text("A run reaches this bad state.")
    assert page.locator(".grid :is(.input, .variable) th").all_inner_texts() == ["<b>go", "done"]
