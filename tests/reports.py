"""Opens each page of the folder in Chromium, holds its summary to the JSON beside it, and looks for clipping."""

import json
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

A4_BETWEEN_MARGINS = 700
VIEWS = [
    ("phone", 390, "screen", "dark"),
    ("desk", 1280, "screen", "light"),
    ("print", A4_BETWEEN_MARGINS, "print", "light"),
]

# A drawing of a model may scroll in its frame. Nothing else may leave the page, be cut or shrink.
FLAWS = """() => {
  const flaws = [], width = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > width) flaws.push('the page scrolls sideways');
  for (const element of document.querySelectorAll('main *:not(svg *, .drawing *)')) {
    const box = element.getBoundingClientRect(), style = getComputedStyle(element);
    const text = element.textContent.trim().slice(0, 40);
    if (!box.width || !text || !element.checkVisibility()) continue;
    if (box.left < -1 || box.right > width + 1) flaws.push('off the page: ' + text);
    if (style.overflowX !== 'visible' && element.scrollWidth > element.clientWidth + 1) flaws.push('cut: ' + text);
    if (parseFloat(style.fontSize) < 10) flaws.push('small: ' + text);
    if (element.tagName === 'TD' && text.length > 12 && box.width < 48) flaws.push('narrow: ' + text);
  }
  for (const link of document.querySelectorAll('a[href^="#"]'))
    if (!document.getElementById(link.hash.slice(1))) flaws.push('dead link: ' + link.hash);
  return flaws;
}"""


def hold_to_json(page, report):
    headline = page.locator(".headline .badge").text_content()
    flagged = page.locator("#attention a").all_text_contents()
    tones = page.eval_on_selector_all("#attention .badge", "badges => badges.map(badge => badge.classList[1])")
    assert tones == sorted(tones, key=["fail", "doubt", "excused", "neutral", "pass"].index), tones
    if "cases" in report and "mutants" not in report:
        assert headline.startswith(report["verdict"]), headline
        rows = page.eval_on_selector_all(
            "#case-list tr[data-case]", "rows => rows.map(row => [row.dataset.case, row.cells[0].textContent])"
        )
        assert dict(rows) == {case["name"]: case["verdict"] for case in report["cases"]}
        assert {case["name"] for case in report["cases"] if case["verdict"] != "pass"} <= set(flagged)
    elif "requirements" in report and "logs" in report:
        assert headline.startswith(report["verdict"]), headline
        assert {rule["id"] for rule in report["requirements"] if rule["verdict"] != "pass"} <= set(flagged)
    matrix = page.eval_on_selector_all(
        "#traceability tr[data-id]", "rows => rows.map(row => [row.dataset.id, row.cells[0].textContent])"
    )
    assert matrix == [[trace["id"], trace["verdict"]] for trace in report.get("traceability", [])]
    for names in report.get("left_out", {}).values():
        assert all(name in page.locator("#left-out").text_content() for name in names[:3]), names


flaws = []
with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    files = sorted(Path.cwd().glob("*.html"))
    assert files
    for file in files:
        page.goto(file.as_uri())
        hold_to_json(page, json.loads(file.with_suffix(".json").read_text()))
        for view, width, media, scheme in VIEWS:
            page.set_viewport_size({"width": width, "height": 1900})
            page.emulate_media(media=media, color_scheme=scheme)
            flaws += [f"{file.name}, {view}: {flaw}" for flaw in page.evaluate(FLAWS)[:5]]
            for folder in sys.argv[1:]:
                page.screenshot(path=f"{folder}/{file.stem}-{view}.png")
                shutil.copy(file, folder)
assert not flaws, "\n".join(flaws)
