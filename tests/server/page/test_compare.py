"""The exact engine beside the learners."""

import json

CHAIN = json.dumps(
    {"states": {"a": ["p"], "b": []}, "initial": ["a"], "transitions": [["a", "b"], ["b", "b"]]}
)


def test_a_learner_that_disagrees_is_marked_and_changes_no_verdict(workbench, page):
    def mislead(route):
        answer = route.fetch().json()
        if route.request.post_data_json["engine"] == "gnn":
            answer["result"] |= {
                "verdict": "holds",
                "prediction": {"learner": "gnn", "probability_holds": 1.0},
            }
        route.fulfill(json=answer)

    page.route("**/page/check", mislead)
    workbench.open("compare", model=CHAIN, formulas="G p")
    exact, trees, network = page.locator(".columns .result").all_inner_texts()
    assert ["Refuted" in exact, "It agrees" in trees, "It disagrees" in network] == [True] * 3
    assert ["Prediction only: probably holds" in network, "over 99.9%" in network] == [True] * 2
    assert page.inner_text("#summary") == "1 refuted (1 of 2 predictions agreed with the exact engine)"
    assert workbench.states().text_content() == "Refuted1 learner disagrees"


def test_the_warning_a_typo_stop_and_a_longer_run(workbench, page, expect):
    def slow(route):
        body = route.request.post_data_json
        if body["engine"] != "exact" or body["timeout"] == 120:
            route.fallback()
        elif body["timeout"] == 9:
            cut = {"verdict": "unknown", "exact": False, "reason": "the time limit of 9 s was reached"}
            route.fulfill(json={"result": route.fetch().json()["result"] | cut})

    page.route("**/page/check", slow)
    workbench.open("compare")
    large = {
        "states": {f"s{n}": ["p"] for n in range(2000)},
        "initial": ["s0"],
        "transitions": [["s0", "s0"]],
    }
    workbench.paste("model", json.dumps(large))
    workbench.type("formulas", "\nX !p\n\nG (p &)")
    page.click("[type=submit]")
    workbench.choose(0)
    expect(page.locator(".columns .predicted .verdict")).to_have_count(2)
    page.click("#stop")
    assert page.locator(".columns .predicted .verdict").count() == 2
    assert "outside the learner's training range" in page.inner_text("#card .warnings")
    saved = json.loads(workbench.download(page.locator("#download")))["results"]
    assert [row["prediction"] is not None for row in saved] == [True, True] + [False] * 4

    workbench.choose(1)
    page.locator("#card").get_by_text("line 4, column 7").click()
    assert page.evaluate("String(getSelection())") == ")"

    page.fill("[name=timeout]", "9")
    page.locator("#properties .small").first.click()
    page.get_by_text("Go on with an exact run").click()
    expect(page.locator("#summary")).to_contain_text("of 2 predictions agreed")
    assert "Refuted" in page.locator(".columns .result").first.inner_text()
