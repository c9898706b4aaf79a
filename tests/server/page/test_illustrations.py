def test_a_verdict_is_shown_with_what_stopped_its_explanation(workbench, page, expect):
    def stopped(route):
        result = route.fetch().json()["result"]
        route.fulfill(json={"result": result, "cut_short": True, "fault": {"error": "it broke"}})

    page.route("**/page/explain", stopped)
    workbench.open(model="MODULE main VAR b : boolean;", formulas="G b")
    card = page.locator("#card .result.refuted")
    expect(card).to_contain_text("A limit cut the explanation short")
    expect(card.locator(".fault")).to_contain_text("The explanation failed: it broke")
    expect(card.locator(".trace")).to_be_visible()
