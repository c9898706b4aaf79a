"""The pages in a real browser."""

import json
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def first_example(workbench, page):
    workbench.open()
    page.wait_for_selector("#preview svg")


def test_a_counterexample_by_keyboard_then_as_link_and_download(workbench, page, expect):
    workbench.check()
    assert page.locator(".result h2").all_inner_texts() == ["✗Refuted: violated", "✓Proved: holds"]
    assert page.locator(".result .edge.looping").count() == 2
    assert page.locator(".causes li").last.inner_text() == "because grant is false from step 1 on, for ever"
    assert page.locator("td.failure").count() == 3
    page.get_by_label("Next step").focus()
    for state in ["asking", "waiting", "retrying", "waiting"]:
        page.keyboard.press("ArrowRight")
        assert page.locator(".result .node.current text").first.text_content() == state
    with page.expect_download() as download:
        page.click("#download")
    results = json.loads(Path(download.value.path()).read_text())["results"]
    assert [result["verdict"] for result in results] == ["violated", "holds"]

    page.fill("#formulas", "G (grant & request -> F é)")
    expect(page.locator("#stale")).to_be_visible()
    page.click("#copy-link")
    link = page.url
    page.goto("about:blank")
    page.goto(link)
    expect(page.locator(".result")).to_contain_text("vacuous truth")
    assert page.input_value("#formulas") == "G (grant & request -> F é)"


def test_typing_shows_the_reading_or_the_error_and_loses_nothing(workbench, page, expect):
    page.fill("#formulas", "request | grant U request\nG (request &)")
    readings = page.locator("#formula-readings > li")
    expect(readings.first).to_contain_text("(request | (grant U request))")
    assert readings.first.locator(".tag").all_inner_texts() == ["length 5", "exact route"]
    readings.last.get_by_text("line 2, column 13").click()
    assert page.locator("#formulas").evaluate("editor => editor.value[editor.selectionStart]") == ")"
    workbench.check()
    assert page.inner_text("#summary") == "1 refuted, 1 not read"
    assert page.input_value("#formulas").endswith("G (request &)")


def test_an_uploaded_model_stays_text_and_fits_a_phone(workbench, page, expect):
    name = "<img src=x onerror=x()>"
    model = {"states": {name: ["<b>é"]}, "initial": [name], "transitions": []}
    saved = json.dumps(model, ensure_ascii=False, indent=1).replace("\n", "\r\n").encode("utf-8-sig")
    page.set_viewport_size({"width": 360, "height": 700})
    page.set_input_files("#file", {"name": "MODEL.JSON", "mimeType": "text/plain", "buffer": saved})
    expect(page.locator("#notice")).to_have_text("Opened MODEL.JSON.")
    page.fill("#formulas", 'G !"<b>é"')
    workbench.check()
    assert page.locator(".result .node text").all_text_contents() == [name, "{<b>é}"]
    assert "dead end at <img" in page.inner_text(".result .warnings")
    assert page.locator("main img, main b").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    light = page.locator("body").evaluate("body => getComputedStyle(body).color")
    page.emulate_media(color_scheme="dark")
    assert page.locator("body").evaluate("body => getComputedStyle(body).color") != light


def test_a_prediction_is_worded_as_one_and_can_be_settled(workbench, page, expect):
    workbench.check("digits-500")
    for card in page.locator(".result").all():
        assert "approximate route" in card.inner_text()
        assert "agreed with the exact engine" in card.inner_text()
    assert page.locator(".timeline").first.get_attribute("open") is None

    page.get_by_text("Engine and time limit").click()
    page.select_option("[name=engine]", "xgboost")
    workbench.check()
    card = page.locator(".result").first
    assert "Prediction only" in card.inner_text()
    assert not {"Proved:", "Refuted:"} & set(card.inner_text().split())
    card.get_by_text("Go on with an exact run").click()
    expect(card).to_contain_text("agreed with the exact engine")
    expect(page.locator("#summary")).to_contain_text("1 only predicted")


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
    assert "trying" in page.locator(".variables > div", has_text="a.state").inner_text()


def test_a_computed_delay_is_no_proof_and_psl_has_a_timeline(workbench, page, expect):
    text = b"MODULE main VAR t : 0..3; ASSIGN init(t) := 0; next(t) := (t + 1) mod 4;\n"
    text += b"COMPUTE MAX [t = 1, t = 0] PSLSPEC forall i in {2:3} : never t = i;"
    page.set_input_files("#file", {"name": "timer.smv", "mimeType": "text/plain", "buffer": text})
    expect(page.locator("#model-reading")).to_contain_text("SMV")
    workbench.check()
    expect(page.locator(".result.computed")).to_contain_text("Computed: 3")
    expect(page.locator(".summary")).to_contain_text("1 refuted, 1 computed")
    expect(page.locator(".causes li").last).to_contain_text("t = 2")


def test_a_binary_circuit_is_opened_checked_and_kept_in_a_link(workbench, page, expect):
    binary = b"aig 3 1 1 0 1 1\n6\n4\n\x01\x03i0 <b>go\nl0 done\nb0 finishes\n"
    page.set_input_files(
        "#file", {"name": "GO.AIG", "mimeType": "application/octet-stream", "buffer": binary}
    )
    expect(page.locator("#model-reading")).to_contain_text("Base64 · 1 input · 1 latch · 1 gate")
    workbench.check()
    page.reload()
    expect(page.locator(".result")).to_contain_text("A run reaches this bad state.")
    assert page.locator(".variables dt").all_inner_texts() == ["<b>go", "done"]


def test_the_comparison(workbench, page, expect):
    page.select_option("#examples", "digits-25")
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("#summary")).to_contain_text("agreed with the exact engine")
    columns = page.locator(".columns").first.locator(".verdict").all_inner_texts()
    assert ["Proved" in columns[0], "Prediction only" in columns[1]] == [True, True]
