"""The explanations: chains of causes, the timeline and vacuous truth."""

import re

COUNTER = """MODULE main VAR x : 0..3;
DEFINE a := x = 0; b := x = 1; c := x = 3;
ASSIGN init(x) := 0; next(x) := (x + 1) mod 4;
"""


def test_a_failure_keeps_its_brackets_and_the_timeline_works_by_keyboard(workbench, page, expect):
    page.set_viewport_size({"width": 1366, "height": 680})
    workbench.open(model=COUNTER, formulas="(a | b) U c")
    expect(page.locator(".causes")).to_be_in_viewport(ratio=1)
    expect(page.locator(".causes li").first).to_have_text("(a | b) U c is false at step 0")
    expect(page.locator(".causes li").last).to_have_text("because x = 1 is false at step 2, where x = 2")
    grid = page.locator(".truths .grid")
    cell = page.locator(f"#{grid.get_attribute('aria-activedescendant')}")
    expect(cell).to_have_class(re.compile("failure"))
    for key in ("Home", *["ArrowUp"] * 9, "ArrowDown", "ArrowRight", "ArrowRight"):
        grid.press(key)
    expect(cell).to_have_attribute("aria-label", "false, a cause")
    expect(grid.locator("thead .current")).to_have_text("2")
    page.keyboard.press("Enter")
    expect(page.locator(".truths tbody th")).to_have_text(["(a | b) U c", "a | b", "c"])
    expect(grid).to_be_focused()


def test_ctl_says_what_one_run_cannot_show(workbench, page, expect):
    model = '{"states": {"s": ["a`b"], "t": []}, "initial": ["s"], "transitions": [["s", "t"], ["t", "t"]]}'
    workbench.open(model=model, formulas='AG EF "a`b"', logic="ctl")
    expect(page.locator(".causes li").last).to_contain_text("no path from that state meets")
    expect(page.locator(".causes li").last.locator("code")).to_have_text(['EF "a`b"', '"a`b"'])


def test_smv_warns_only_of_real_vacuity(workbench, page, expect):
    workbench.open(model=COUNTER, formulas="G (a -> F c) & G !(a & b) & G (b -> F x < 4)")
    expect(page.locator(".result")).to_contain_text("'x < 4' is always true, so 'b' makes no difference")
    assert page.locator(".result").inner_text().count("vacuous") == 1
