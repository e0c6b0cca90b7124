"""Plays section 5.2 of Nardi's thesis, from a folder that holds only the boiler."""

import urllib.error
import urllib.request

from conftest import MODELS
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)></script> & so"


def status(address, **headers):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        return opener.open(urllib.request.Request(address, headers=headers)).status
    except urllib.error.HTTPError as error:
        return error.code


def test_only_the_page_with_the_token_is_served(example):
    address = example("lift").page.url
    site, token = address.split("?token=")
    assert [status(address), status(f"{site}{token}/main.js")] == [200, 200]
    refused = [status(address[:-1]), status(f"{site}{token[:-1]}/main.js"), status(f"{site}main.js")]
    assert refused + [status(address, Host="example.com"), status(address, Origin="http://example.com")] == [403] * 5


def test_from_the_model_to_a_verdict(folder, open_bench):
    (folder / "boiler.zcos").write_bytes((MODELS / "boiler-xcos/boiler.zcos").read_bytes())
    bench, mapping = open_bench(), folder / "mapping.toml"
    bench.map_line("Alarm", "pressure")
    expect(bench("#diagram .tapped text", has_text="pressure")).to_be_visible()
    mapping.write_bytes(b"# mine\r\n" + mapping.read_bytes().replace(b"\n", b"\r\n"))
    bench.map_line("Controller", "controlled")
    expect(bench("#diagram .tapped text", has_text="controlled")).to_be_visible()
    assert mapping.read_bytes() == b'# mine\r\n[signals]\r\npressure = "Alarm"\r\ncontrolled = "Controller"\r\n'

    bench("#start").click()
    expect(bench("#error")).to_contain_text("add a rule in the Rule Wizard")
    bench.tab("wizard")
    bench.say("when", "pressure", "is on")
    bench.say("then", "controlled", "is on")
    bench("[name=as_long_as]").check()
    bench.fill(name="control", description=MARKUP, within="0.1")
    expect(bench("#rule")).to_contain_text("Exists(Lasts(controlled != 0, length - 1), 0, 0.1s)")
    expect(bench("#preview")).to_contain_text("Not run yet")
    bench("#add").click()
    expect(bench("#added")).to_be_visible()

    bench.run()
    expect(bench("#results .violation h4").first).to_contain_text("violation at instant")
    expect(bench("#results .card p").first).to_have_text(MARKUP)
    bench.shoot("results")
    bench.type_in_spec("requirement other: Lasts(presure, 2)")
    expect(bench("#problems")).to_contain_text("did you mean `pressure`?")
    assert bench("img").count() == 0
    files = sorted(path.name for path in folder.iterdir())
    assert files == ["apolom.toml", "boiler.zcos", "build", "mapping.toml", "spec.trio"]
