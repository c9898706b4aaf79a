"""Nothing that is typed is lost, and nothing of an old model sticks to a new one."""

from urllib.parse import urlencode

SMV = "MODULE main VAR on : boolean; INVARSPEC on"
FSP = "A = (a -> A).\nB = (b -> B)."


def test_a_draft_survives_a_reload_other_pages_back_and_a_new_tab(workbench, page, expect):
    workbench.open()
    workbench.check()  # The address now holds a query that is older than the draft.
    for number, leave in enumerate([page.reload, lambda: (page.goto("about:blank"), page.go_back())]):
        workbench.type("formulas", f"F typed{number}")
        page.fill("[name=timeout]", str(number + 3))
        leave()
        expect(page.locator("#formulas")).to_have_text(f"F typed{number}")
        assert page.input_value("[name=timeout]") == str(number + 3)
    workbench.check()
    page.get_by_role("link", name="Compare").click()
    expect(page.locator("#formulas")).to_have_text("F typed1")
    workbench.type("formulas", "F elsewhere")
    page.go_back()
    expect(page.locator("#formulas")).to_have_text("F elsewhere")
    other = workbench.new_tab()
    other.open()
    assert other.text("formulas") == "F elsewhere"


def test_an_example_a_file_and_a_link_can_be_undone(workbench, page, expect):
    workbench.open()
    workbench.type("model", SMV)
    page.select_option("#examples", "markov")
    page.press("#model", "Control+z")
    assert (workbench.text("model"), workbench.text("formulas")[:10]) == (SMV, "G (request")
    page.press("#model", "Control+Shift+Z")
    assert page.input_value("#examples") == "markov"
    workbench.type("formulas", "F later")
    workbench.open_file("two.lts", FSP.encode())
    expect(page.locator("#notice")).to_contain_text("Your formulas are kept")
    page.reload()
    page.click("#undo")
    assert ("green" in workbench.text("model"), workbench.text("formulas")) == (True, "F later")
    page.click("#undo")
    assert workbench.text("model") == SMV

    page.goto(workbench.url + "#" + urlencode({"v": 1, "model": "0000100100101110110122124303243"}))
    expect(page.locator("#model-reading")).to_contain_text("Digit string")
    page.go_back()
    expect(page.locator("#model")).to_have_text(SMV)
    page.click("#undo")  # What was undone before the link came is still there.
    page.click("#undo")
    assert {workbench.text("model") == FSP, workbench.text("formulas")} == {True, "F later"}


def test_typed_work_outlasts_any_number_of_examples(workbench, page):
    workbench.open()
    workbench.type("model", SMV)
    for example in ["markov", "ctl"] * 12:
        page.select_option("#examples", example)
    page.evaluate("() => { while (!undo.disabled) undo.click(); }")
    assert workbench.text("model") == SMV


def test_a_draft_that_cannot_be_stored_says_so_and_holds_the_tab(workbench, page, expect):
    page.add_init_script("Storage.prototype.setItem = () => { throw new DOMException('full'); }")
    workbench.open()
    page.click("#formulas")
    workbench.type("formulas", "F unsaved")
    expect(page.locator("#unkept")).to_be_visible()
    with page.expect_event("dialog") as asked:
        page.close(run_before_unload=True)
    asked.value.dismiss()
    assert workbench.text("formulas") == "F unsaved"


def test_a_closed_tabs_work_outlasts_an_older_tab(workbench, page, expect):
    workbench.open()
    page.wait_for_function("() => sessionStorage['riata-model-draft']")
    other = workbench.new_tab()
    other.open()
    other.type("formulas", "F closed")
    page.wait_for_function("() => localStorage['riata-model-draft'].includes('F closed')")
    other.page.close()
    workbench.type("formulas", "F older")
    page.goto(workbench.url + "health")
    page.evaluate("sessionStorage.clear()")  # As in a new tab.
    workbench.open()
    assert workbench.text("formulas") == "F older"
    page.click("#undo")
    assert workbench.text("formulas") == "F closed"


def test_a_full_storage_drops_only_the_largest_of_what_can_be_undone(workbench, page):
    page.add_init_script("""const store = Storage.prototype.setItem;
      Storage.prototype.setItem = function (key, text) {
        if (text.length > 4000) throw new DOMException('full');
        store.call(this, key, text);
      }""")
    workbench.open()
    workbench.type("model", SMV)
    workbench.paste("model", SMV + " " * 4000)
    page.select_option("#examples", "ctl")
    page.reload()
    page.click("#undo")
    assert workbench.text("model") == SMV


def test_a_damaged_draft_or_link_leaves_the_page_working(workbench, page, expect):
    page.add_init_script("""sessionStorage['riata-model-draft'] = 5;
      localStorage['riata-model-draft'] = '{"values":{"model":7,"format":"constructor","formulas":"F p"}}';
      localStorage['riata-model-undo'] = '{"earlier": [null], "later": 3}';""")
    page.goto(workbench.url + "#model=cut")
    expect(page.locator("#notice")).to_contain_text("link is damaged")
    assert (workbench.text("formulas"), page.is_enabled("[type=submit]")) == ("F p", True)


def test_a_new_model_takes_nothing_from_the_example(workbench, page, expect):
    reading = page.locator("#model-reading")
    workbench.open()
    page.select_option("#examples", "ctl")
    page.select_option("[name=format]", "json")
    workbench.open_file("two.lts", FSP.encode())
    expect(reading).to_contain_text("FSP")
    assert (workbench.text("formulas"), page.input_value("[name=logic]")) == ("", "ltl")

    page.select_option("[name=target]", "A")
    workbench.open_file("other.lts", b"C = (c -> STOP).")
    expect(page.locator("[name=target] option")).to_have_text(["the last one", "C"])
    page.select_option("[name=format]", "fsp")
    workbench.paste("model", "// MODULE main\n" + FSP)
    workbench.paste("model", SMV)
    expect(reading).to_contain_text("SMV · 1 property")
    page.click("#undo")
    expect(reading).to_contain_text("FSP")

    workbench.type("model", SMV)
    page.get_by_role("button", name="Read it as that").click()
    expect(reading).to_contain_text("SMV · 1 property")


def test_a_link_of_the_first_release_opens_whole(workbench, page):
    query = {"format": "fsp", "model": FSP, "formulas": "[]<>a", "target": "A", "fair": "no", "timeout": "7"}
    workbench.open(**query, engine="exact", logic="ltl", states="")
    assert workbench.states().all_inner_texts()[0].startswith("Proved")
    values = [page.input_value(f"[name={name}]") for name in ("format", "target", "timeout", "engine")]
    assert (values, page.is_checked("[name=fair]")) == (["fsp", "A", "7", "exact"], False)
