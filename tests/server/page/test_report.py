"""The learners' report within the Compare page."""

import json

from riata.learners.laboratory.report_html import SHIPPED_FIGURES, shipped_content


def test_the_report_is_part_of_the_page_in_both_themes_and_on_a_phone(workbench, page, expect):
    page.set_viewport_size({"width": 360, "height": 700})
    workbench.open("compare")
    report = page.locator(".learners")
    expect(report.locator("figure")).to_have_count(shipped_content(3).count("<figure"))
    assert page.locator("iframe").count() == 0

    gnn = json.loads(SHIPPED_FIGURES.read_text())["families"]["paper-25"]["learners"]["gnn"]
    report.locator("summary", has_text="paper-25").click()
    expect(report.locator("details[open] tr", has_text="gnn")).to_contain_text(f"{gnn['accuracy']:.1%}")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    label, fills = report.locator(".lines text").first, set()
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        fills.add(label.evaluate("text => getComputedStyle(text).fill"))
    assert len(fills) == 2 and label.bounding_box()["height"] >= 11
