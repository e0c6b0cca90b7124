"""There is a way on from everywhere."""

import pytest
from conftest import MODELS, SPEC
from playwright.sync_api import expect

FUEL = "simulink/ERATOMMSD__falstar/AbstractFuelControl_M1.slx"
RELAY = "xcos/xcos_on_cloud/3432_Ex9_11_model.xcos"
HELI = ("work/HelicopterSystem.slx", "simulink-projects/heli")


def test_the_card_is_in_sight_under_a_long_list(published):
    bench = published(FUEL)
    bench.find("gain", "Gain")
    found = bench("#diagram .changed")
    expect(found).to_be_in_viewport(ratio=1)
    bench.click_line(found.locator("title").text_content().rsplit(" (", 1)[0])
    expect(bench("#picked .card")).to_be_in_viewport(ratio=1)
    bench.shoot("fuel")


def test_the_alternative_to_an_unsafe_line_is_a_button(example):
    bench = example("boiler-xcos")
    bench("#diagram .system", has_text="Controller").click()
    bench.click_line("Valve lag clock", "event output 1")
    expect(bench("#picked")).to_contain_text("Cannot be tapped: it is an event link")
    bench("#alternative button").click()
    expect(bench("#picked h3")).to_have_text("Controller/Valve lag")
    expect(bench("#map input")).to_be_focused()


def test_the_alternative_may_be_in_another_system(published):
    bench = published(*HELI)
    bench.find("Actuator1/Model/Damper", "Damper")
    expect(bench("#diagram .changed")).to_be_visible()
    bench("#diagram .physical[tabindex]").first.press("Enter")
    bench("#alternative button").click()
    expect(bench("#picked h3")).to_have_text("Actuator1/Model")
    expect(bench("#trail button").last).to_have_text("Actuator1")


def test_without_an_alternative_the_card_says_what_to_do(published):
    bench = published(RELAY)
    bench.click_line("CLOCK_c", "event output 1")
    expect(bench("#advice")).to_contain_text("Map a signal that this event updates")
    expect(bench("#diagram .remark")).to_have_text(["Model for Ex9_11", "Relay with Hysteresis Nonlinearity"])
    bench.shoot("relay")


def test_search_finds_paths_and_mapped_names(bench, subject):
    bench.write("mapping.toml", bench.text("mapping.toml").replace("b =", "quux ="))
    bench.find("quux", "mapped as quux")
    expect(bench("#picked h3")).to_have_text(subject.blocks[1])
    root = bench("#trail button").first.inner_text()
    bench.find(f"{root}/{subject.blocks[2]}", subject.blocks[2])
    expect(bench("#diagram .changed title")).to_contain_text(subject.blocks[2])


def test_search_finds_goto_tags(published):
    bench = published(FUEL)
    bench.find("cyl_chrg", "Goto, tag cyl_chrg")
    expect(bench("#diagram .changed title")).to_contain_text("(Goto)")


def test_bus_elements_are_found_and_drawn(published):
    bench = published(*HELI)
    bench.find("cyclicroll", "bus element CyclicRoll")
    expect(bench("#picked p").first).to_have_text("output 2")
    expect(bench("#diagram .picked .label")).to_contain_text("CyclicRoll")


def test_a_bus_selector_names_its_outputs(example):
    expect(example("lift").line("Pick").locator(".label")).to_have_text("speed")


def test_a_stale_entry_leaves_the_others_at_work(bench, subject):
    bench.append("mapping.toml", 'old = "Gone"\n')
    bench.model()
    expect(bench("#mapped")).to_contain_text("old does not fit the model")
    bench.map_line(subject.blocks[2], "c")
    expect(bench("#diagram .tapped .label")).to_have_count(3)
    bench("[data-unmap=old]").click()
    expect(bench("#mapped .problem")).to_have_count(0)


def test_a_constant_without_a_value_stops_only_the_rule_that_needs_it(bench):
    bench.append("spec.trio", "const top\nrequirement capped: a < top\n")
    bench.draft(limit="top")
    expect(bench("#preview .badge")).to_have_text("not judged")
    expect(bench("#preview [data-case]")).to_contain_text("`top` has no value")
    bench.draft()
    expect(bench("#preview .badge")).to_have_text("pass")
    bench("#add").click()
    expect(bench("#added")).to_be_visible()


def test_the_wizard_offers_selected_signals(bench, subject):
    bench.append("mapping.toml", f'[[select]]\nblocks = "{subject.blocks[2]}"\n')
    bench.append("apolom.toml", '[[case]]\nname = "simulated"\n')
    bench.tab("wizard")
    expect(bench("label:has([name='then.signals'])")).to_have_text(["a", "b", subject.blocks[2]])


def test_the_wizard_offers_the_signals_of_recorded_logs(folder, open_bench):
    log = (MODELS / "lorenz/recorded").as_posix()
    (folder / "apolom.toml").write_text(f"specs = 'spec.trio'\n[[case]]\nname = 'bench'\nlogs = '{log}'")
    bench = open_bench()
    expect(bench("#diagram")).to_contain_text("no model")
    bench.tab("wizard")
    bench.say("then", "z", "is below", "100")
    bench.fill(name="bounded")
    expect(bench("#preview .badge")).to_have_text("pass")


@pytest.mark.parametrize("typed", ["2", "2s"])
def test_time_is_in_seconds_and_a_signal_can_rise_above(bench, typed):
    bench.tab("wizard")
    bench.say("when", "a", "rises above", "0.5")
    bench.say("then", "b", "is below", "100")
    bench.fill(name="r", within=typed)
    expect(bench("#rule")).to_have_text("requirement r: NOT AtStart() AND Starts(a > 0.5) -> Exists(b < 100, 0, 2s)")
    expect(bench("#preview .badge")).to_have_text("pass")


def test_the_editor_numbers_lines_and_opens_imports(bench):
    (bench.folder / "lib").mkdir()
    bench.write("lib/common.trio", "\n" * 79 + "requirement shared: a < < 1\n")
    bench.append("spec.trio", 'import "lib/common.trio"\n')
    bench.tab("spec")
    expect(bench("#gutter")).to_have_text("1\n2\n3\n4")
    bench("#problems [data-line='80']").click()
    expect(bench("#files")).to_have_value("lib/common.trio")
    assert bench("#text").evaluate("text => text.value.slice(text.selectionStart, text.selectionEnd)").endswith("< 1")
    bench.page.wait_for_function("() => gutter.scrollTop > 0 && gutter.scrollTop === text.scrollTop")
    bench.shoot("spec")
    bench.page.keyboard.type("requirement shared: a < 1")
    expect(bench("#problems")).to_have_text("No errors.")
    bench("#save").click()
    expect(bench("#saved")).to_have_text("Saved")
    assert bench.text("lib/common.trio").endswith("a < 1\n") and bench.text("spec.trio").startswith(SPEC)


def test_the_alternative_inside_a_chart_is_the_same_signal_outside(published):
    bench = published("dsogi_pll_3ph_top.slx", "simulink-projects/pll")
    bench.find("park_tf/vq_park", "vq_park")
    bench("#diagram .signal[tabindex]", has_text="vq_park").press("Enter")
    expect(bench("#alternative button")).to_contain_text("srf_pll_dco, output 2")
