"""Plays section 5.2 of Nardi's thesis in Chromium, from a folder that holds only the boiler."""

import shutil
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

MARKUP = "<img src=x onerror=alert(1)></script> & so"


def status(address, **headers):
    try:
        return (
            urllib.request.build_opener(urllib.request.ProxyHandler({}))
            .open(urllib.request.Request(address, headers=headers))
            .status
        )
    except urllib.error.HTTPError as error:
        return error.code


def click_line(page, block, port="output 1"):
    number = page.evaluate(
        "name => [...document.querySelectorAll('#diagram .block')]"
        ".findIndex(g => g.firstChild.textContent.startsWith(name + ' ('))",
        block,
    )
    box = page.locator("#diagram .block").nth(number).locator(".body").bounding_box()
    if port == "output 1":
        page.mouse.click(box["x"] + box["width"] + 6, box["y"] + box["height"] / 2)
    else:
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] + 8)
    expect(page.locator("#picked h3")).to_contain_text(block)


def map_line(page, block, name):
    click_line(page, block)
    page.fill("#map input", name)
    page.click("#map button")
    expect(page.locator("#diagram .tapped text", has_text=name)).to_be_visible()


def play(page, shoot):
    page.click("#diagram .system:has(title:text('Controller'))")
    expect(page.locator("#trail")).to_contain_text("Controller")
    click_line(page, "Valve lag clock", "event")
    expect(page.locator("#picked")).to_contain_text("Cannot be tapped: it is an event link")
    page.fill("#search", "alarm")
    page.click("#found button:has-text('RELATIONALOP')")
    expect(page.locator("#diagram .changed")).to_contain_text("Alarm")
    map_line(page, "Alarm", "pressure")
    Path("mapping.toml").write_bytes(b"# mine\r\n" + Path("mapping.toml").read_bytes().replace(b"\n", b"\r\n"))
    map_line(page, "Controller", "controlled")
    assert (
        Path("mapping.toml").read_bytes()
        == b'# mine\r\n[signals]\r\npressure = "Alarm"\r\ncontrolled = "Controller"\r\n'
    )
    shoot("model")

    page.click("[data-tab=wizard]")
    page.check("[name='when.signals'][value=pressure]")
    page.check("[name='then.signals'][value=controlled]")
    page.check("[name=as_long_as]")
    for field, text in [("name", "control"), ("description", MARKUP), ("within", "3")]:
        page.fill(f"#draft [name={field}]", text)
    expect(page.locator("#rule")).to_contain_text("Exists(Lasts(on(controlled), length - 1), 0, 3)")
    page.click("#draft button")
    expect(page.locator("#added")).to_be_visible()

    page.click("#start")
    expect(page.locator("#results .violation h4").first).to_contain_text("violation at instant", timeout=180_000)
    expect(page.locator("#results .card p").first).to_have_text(MARKUP)
    shoot("results")
    plot = page.locator("#results .plot").first
    plot.scroll_into_view_if_needed()
    axis, box = plot.get_attribute("data-axis"), plot.bounding_box()
    page.mouse.move(box["x"] + 200, box["y"] + 50)
    page.mouse.down()
    page.mouse.move(box["x"] + 400, box["y"] + 50)
    page.mouse.up()
    expect(plot).not_to_have_attribute("data-axis", axis)

    page.click("[data-tab=wizard]")
    page.fill("#draft [name=name]", "slower")
    expect(page.locator("#preview .badge")).to_have_text("fail")
    shoot("wizard")
    expect(page.locator("#preview .stale")).to_have_count(0)
    Path("mapping.toml").write_bytes(Path("mapping.toml").read_bytes() + b"# later\r\n")
    page.fill("#draft [name=within]", "40")
    expect(page.locator("#rule")).to_contain_text("0, 40)")
    expect(page.locator("#preview .stale")).to_be_visible()

    page.click("[data-tab=spec]")
    expect(page.locator("#outline")).to_contain_text("control")
    page.fill("#text", page.input_value("#text") + "requirement other: Lasts(presure, 2)")
    expect(page.locator("#problems")).to_contain_text("did you mean `pressure`?")
    shoot("spec")
    Path("spec.trio").write_text("// edited elsewhere\n")
    page.click("#save")
    expect(page.locator("#error")).to_contain_text("changed elsewhere")
    assert Path("spec.trio").read_text() == "// edited elsewhere\n"
    assert page.locator("img").count() == 0


def main(apolom, shots=None):
    with subprocess.Popen(
        [apolom, "workbench"], stdout=subprocess.PIPE, text=True
    ) as server, sync_playwright() as driver:
        try:
            address = server.stdout.readline().strip()
            refused = [
                status(address[:-1]),
                status(address, Host="example.com"),
                status(address, Origin="http://example.com"),
            ]
            assert (status(address), refused) == (200, [403, 403, 403])
            page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            expect.set_options(timeout=30_000)
            errors = []
            page.on("pageerror", lambda error: errors.append(error))
            page.goto(address)
            play(page, lambda name: shots and page.screenshot(path=f"{shots}/{name}.png"))
            assert not errors, errors
        finally:
            server.kill()


main(*sys.argv[1:])
