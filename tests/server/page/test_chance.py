"""The Probability fold."""

import json

import pytest


def chain(*rows):
    states = {"a": [], "b": [], "bad": ["bad"], "good": []}
    transitions = [*rows, ["bad", "bad", 1], ["good", "good", 1]]
    return json.dumps({"states": states, "initial": ["a"], "transitions": transitions})


def twice(chance):
    """`bad` comes at step 2, with the square of this chance."""
    rest = 1 - chance
    return chain(
        ["a", "b", chance], ["a", "good", rest], ["b", "bad", chance], ["b", "good", rest], ["b", "a", 0]
    )


@pytest.mark.parametrize(
    ("model", "figures", "labels"),
    [
        (twice(1e-4), ["0.99999999", "1e-08"], {"0.9999", "0.0001"}),
        (twice(1e-200), ["just below 1", "just above 0"], {"just below 1", "1e-200"}),
    ],
    ids=["rounded", "underflow"],
)
def test_a_probability_near_0_or_1_is_not_shown_as_either(workbench, page, expect, model, figures, labels):
    workbench.open(model=model, formulas="G !bad")
    expect(page.locator(".chance .figure")).to_have_text(figures)
    assert set(page.locator(".result .edge text").all_text_contents()) - {""} == labels | {"0", "1"}


def test_the_fold_recovers_refuses_nonsense_and_knows_when_a_violation_is_certain(workbench, page, expect):
    page.route("**/page/curve", lambda route: route.abort(), times=1)
    workbench.open(model=chain(["a", "bad", 1], ["a", "b", 1e-20], ["b", "bad", 1]), formulas="G !bad")
    fold = page.locator(".chance")
    fold.get_by_role("button", name="Try again").click()
    expect(fold.locator(".figure")).to_have_text(["0", "1"])
    readings = []
    for key in ("Home", "ArrowRight", "ArrowRight"):
        fold.get_by_role("slider").press(key)
        readings.append(fold.get_by_role("slider").get_attribute("aria-valuetext"))
    assert readings == ["0 by step 0", "just below 1 by step 1", "1 by step 2"]

    steps = fold.get_by_label("Steps", exact=True)
    for nonsense in ("", "0", "2.5", "1001"):
        steps.fill(nonsense)
        steps.press("Enter")
        expect(steps).to_have_accessible_description("Steps must be a whole number from 1 to 1,000.")
        steps.fill("1")
        steps.press("Enter")
        expect(steps).to_have_attribute("aria-invalid", "false")
    expect(fold).to_contain_text("within 1 step is just below 1")
