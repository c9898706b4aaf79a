"""Questions that need no model."""

import json

import pytest

REQUIREMENTS = '# the lift\n"<b>safe</b>": G !open\n\nG F moving\nF open  # soon'


def test_a_file_opens_with_its_conflict_marked_until_it_is_mended(workbench, page, expect):
    marked = page.locator("#requirements .cm-conflict")
    workbench.open()
    workbench.open_file("LIFT.LTL", REQUIREMENTS.replace("\n", "\r\n").encode("utf-8-sig"))
    expect(marked).to_have_text(['"<b>safe</b>": G !open', "F open  # soon"])
    assert page.locator(".conflict button").all_inner_texts() == ["<b>safe</b>", "line 5"]
    saved = json.loads(workbench.download(page.locator("#download")))
    assert (saved["verdict"], saved["conflict"]) == ("unsatisfiable", ["<b>safe</b>", 5])

    workbench.type("requirements", "X moving\n" + REQUIREMENTS)
    expect(page.locator("#reading")).to_contain_text("4 requirements")
    assert marked.all_inner_texts() == ['"<b>safe</b>": G !open', "F open  # soon"]
    workbench.type("requirements", REQUIREMENTS.replace("G !open", "G !(open & moving)"))
    expect(page.locator("#reading")).to_contain_text("3 requirements")
    assert (marked.count(), page.is_visible("#stale"), page.is_enabled("#download")) == (0, True, False)
    assert page.inner_text("#summary") == "Out of date"
    page.reload()
    workbench.check()
    assert page.inner_text("#summary") == "Can these all hold? Yes"
    assert page.inner_text(".causes h3") == "Why it holds"


def test_two_formulas_and_a_typo_in_one(workbench, page, expect):
    workbench.open("requirements", question="equivalent", a="p U q", b="p W q")
    assert "only one of them is true: B." in page.inner_text(".result")
    page.select_option("[name=question]", "implies")
    workbench.check()
    assert page.inner_text("#summary") == "Does A imply B? Yes"
    workbench.type("b", "p W )")
    page.click("[type=submit]")
    page.locator("#refusal").get_by_text("line 1, column 5").click()
    expect(page.locator("#b")).to_be_focused()


@pytest.mark.parametrize(("chance", "headline"), [(0.2, "probably unsatisfiable"), (0.6, "unsure")])
def test_a_guess_is_worded_as_one(workbench, page, chance, headline):
    def give_up(route):
        guess = {"learner": "xgboost", "probability_satisfiable": chance}
        undecided = {"verdict": "unknown", "exact": False, "witness": None, "reason": "raise --bound"}
        assert route.request.post_data_json["engine"] == "auto"
        route.fulfill(json=route.fetch().json() | undecided | {"prediction": guess})

    page.route("**/api/sat", give_up)
    workbench.open("requirements", requirements="p")
    assert page.inner_text("#summary") == "Can these all hold? Only predicted"
    card = page.inner_text(".result.predicted")
    assert f"Prediction only: {headline}" in card and f"they can all hold at {chance:.1%}" in card
    assert card.count("Nothing is proved: raise Bound.") == 1 and "--bound" not in card
