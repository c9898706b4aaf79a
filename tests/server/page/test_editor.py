"""The editors, as one types in them."""

import re
from pathlib import Path

from riata.frontends.smv.lexer import RESERVED

ROOT = Path(__file__).parents[3]
SMV = "MODULE cell\nVAR state : {idle, busy};\nMODULE main\nVAR p1 : cell; req : boolean; request : boolean;"
JSON = '{"states": {"a": ["p"]}, "initial": "a", "transitions": [["a", "a"]]}'
ANSWER_ON_FOCUS = """() => {
  const read = Response.prototype.text;
  Response.prototype.text = async function () {
    const text = await read.call(this);
    if (text.includes("mistyped")) {
      window.isHeld = true;
      await new Promise((resume) => addEventListener("focusin", resume, { once: true }));
    }
    return text;
  };
}"""


def lines(page, editor):
    return page.locator(f"#{editor} .cm-line")


def test_names_are_completed_and_no_key_is_trapped(workbench, page, expect):
    workbench.open(model=SMV, formulas="G req")
    chosen = page.locator(".cm-tooltip-autocomplete [aria-selected]")

    def enter_at(typed, offered):
        page.keyboard.type(typed)
        expect(chosen).to_have_text(offered)
        page.clock.fast_forward(1000)  # CodeMirror ignores keys that come just as the list opens.
        page.keyboard.press("Enter")

    page.clock.install()
    page.press("#formulas", "ControlOrMeta+a")
    enter_at("G (p1.st", "p1.state")
    enter_at(" = bu", "busy")
    enter_at(") | req", "req")
    page.keyboard.type("F !req")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#properties")).to_contain_text("F !req")
    expect(lines(page, "formulas")).to_have_text(["G (p1.state = busy) | req", "F !req"])

    page.press("#model", "Tab")
    expect(page.locator("#model")).not_to_be_focused()
    expect(lines(page, "model")).to_have_text(SMV.split("\n"))


def test_an_error_is_marked_in_place_and_its_link_leads_there(workbench, page, expect):
    workbench.open()
    workbench.type("model", "MODULE main\n" + "-- remark\n" * 300 + "/--😀--/ VAR x : <b>;")
    page.locator("#model-reading button", has_text="line 302").click()
    expect(page.locator("#model .cm-lintRange-error")).to_have_text("<")
    expect(page.locator("#model .cm-lintRange-error")).to_be_in_viewport()
    expect(page.locator("#model")).to_have_attribute("aria-invalid", "true")
    page.hover("#model-editor .cm-lint-marker-error")
    expect(page.locator(".cm-diagnostic")).to_contain_text("found '<'")

    page.keyboard.press("Shift+End")
    page.keyboard.type("boolean;")
    expect(page.locator("#model-editor .cm-lint-marker")).to_have_count(0)
    expect(page.locator("#model")).not_to_have_attribute("aria-invalid", "true")


def test_an_error_that_arrives_neither_moves_the_editor_nor_costs_the_selection(workbench, page, expect):
    formulas = page.locator("#formulas")
    page.set_viewport_size({"width": 1280, "height": 600})
    workbench.without_banner()
    workbench.open(model=JSON, formulas="F p")
    place = formulas.bounding_box()
    workbench.type("formulas", "F (")
    expect(page.locator("#formula-readings .fault")).to_be_visible()
    assert formulas.bounding_box() == place

    page.evaluate(ANSWER_ON_FOCUS)
    workbench.type("formulas", "F mistyped")
    formulas.blur()
    page.wait_for_function("() => window.isHeld")
    workbench.type("formulas", "G p")
    assert workbench.text("formulas") == "G p"


def test_the_format_follows_a_paste_its_undoing_and_a_dropped_file(workbench, page, expect):
    workbench.open(model=JSON, format="json", formulas="true")
    expect(page.locator("#model .tok-propertyName").first).to_have_text('"states"')
    workbench.paste("model", "// states: MODULE\r\nP = (go -> P).")
    expect(page.locator("#model-reading")).to_contain_text("FSP")
    expect(page.locator("#model .tok-comment")).to_have_text("// states: MODULE")
    page.keyboard.press("ControlOrMeta+z")
    expect(lines(page, "model")).to_have_text([JSON])
    expect(page.locator("#model-reading")).to_contain_text("JSON")

    page.locator("#model").evaluate(
        """(editor, text) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], "cells.smv"));
            editor.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        SMV,
    )
    expect(page.locator("#model-reading")).to_contain_text("SMV")
    expect(lines(page, "model")).to_have_text(SMV.split("\n"))


def test_every_reserved_word_of_smv_is_highlighted():
    table = re.search(
        r"SMV_WORDS = .*?\]\);", (ROOT / "server/static/js/editor/languages.js").read_text(), re.S
    )
    assert {
        word for words in re.findall(r'among\(\s*[`"]([^`"]*)', table[0]) for word in words.split()
    } == RESERVED
