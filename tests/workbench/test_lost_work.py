"""Nothing that the user has done is lost, or done twice."""

from conftest import SPEC
from playwright.sync_api import expect


def test_a_double_click_removes_one_signal_and_undo_brings_it_back(bench):
    mapping = bench.text("mapping.toml")
    cross = bench("[data-unmap=a]").bounding_box()
    bench.page.mouse.click(cross["x"] + 4, cross["y"] + 8)
    expect(bench("#undoable")).to_contain_text("Removed a.")
    # As the second click of a slow double-click, on the cross that has moved up.
    bench("[data-unmap=b]").hover()
    bench.page.mouse.down(click_count=2)
    bench.page.mouse.up(click_count=2)
    bench("#undo").click()
    expect(bench("[data-unmap]")).to_have_count(2)
    assert bench.text("mapping.toml") == mapping
    expect(bench("#undo")).to_have_count(0)


def test_undo_spares_a_change_from_elsewhere(bench):
    bench("[data-unmap=a]").click()
    expect(bench("#undo")).to_be_visible()
    bench.append("mapping.toml", "# mine\n")
    bench("#undo").click()
    expect(bench("#error")).to_contain_text("changed elsewhere")
    assert bench.text("mapping.toml").endswith("# mine\n")


def test_double_clicks_do_a_thing_once_and_report_no_error(bench, subject):
    bench.click_line(subject.blocks[2])
    bench("#map input").fill("c")
    bench("#map button").dblclick()
    expect(bench("[data-unmap]")).to_have_count(3)
    expect(bench("#error")).to_be_hidden()
    bench.draft()
    bench("#add").dblclick()
    expect(bench("#added")).to_be_visible()
    expect(bench("#error")).to_be_hidden()
    for comment in "// first", " and second":
        bench.type_in_spec(comment)
        bench("#save").dblclick()
        bench("#text").press("Control+s")
        expect(bench("#saved")).to_have_text("Saved")
    expect(bench("#error")).to_be_hidden()
    assert bench.text("spec.trio") == f"{SPEC}\nrequirement new: a < 100\n// first and second"


def test_enter_in_the_wizard_writes_nothing(bench):
    bench.draft()
    bench("#draft [name=name]").press("Enter")
    bench("#then-0").press("Enter")
    bench.fill(name="other")
    expect(bench("#rule")).to_contain_text("requirement other")
    assert bench.text("spec.trio") == SPEC


def test_nothing_is_saved_unasked(bench):
    bench.write("extra.trio", "// extra\n")
    bench.append("apolom.toml", 'specs = "extra.trio"\n')
    bench.type_in_spec("// mine")
    bench("#files").select_option("extra.trio")
    expect(bench("#text")).to_have_value("// extra\n")
    expect(bench("#saved")).to_have_text("Not saved: spec.trio")
    bench.page.go_back()
    expect(bench("#text")).to_have_value(SPEC + "// mine")
    bench("#start").click()
    bench("#question button", has_text="Cancel").click()
    assert bench.text("spec.trio") == SPEC
    bench("#start").click()
    bench("#agree").click()
    expect(bench("#results .headline")).to_be_visible()
    assert bench.text("spec.trio") == SPEC + "// mine"


def test_a_conflict_shows_both_versions(bench):
    bench.type_in_spec("// mine")
    for choice, kept in [("Go on editing", "// theirs"), ("Save yours over it", "// mine")]:
        bench.write("spec.trio", SPEC + "// theirs")
        bench("#save").click()
        expect(bench("#mine mark")).to_have_text("// mine")
        expect(bench("#theirs mark")).to_have_text("// theirs")
        bench.shoot("conflict")
        bench("#conflict button", has_text=choice).click()
        expect(bench("#saved")).to_have_text("Saved" if kept == "// mine" else "Not saved: spec.trio")
        assert bench.text("spec.trio") == SPEC + kept
    bench.type_in_spec(" again")
    bench.write("spec.trio", SPEC)
    bench("#save").click()
    bench("#conflict button", has_text="Drop yours").click()
    expect(bench("#text")).to_have_value(SPEC)
    bench.append("spec.trio", "// later")
    expect(bench("#text")).to_have_value(SPEC + "// later")


def test_a_reload_keeps_the_run_the_place_the_zoom_and_the_drafts(bench, subject):
    bench.run()
    plot = bench("figure[data-id=high] .plot").first
    bench.drag_across(plot, 0.3, 0.6)
    axis = plot.get_attribute("data-axis")
    bench.draft()
    bench.type_in_spec("// mine")
    bench.model()
    bench.click_line(subject.blocks[2])
    bench("[data-scale='1.25']").click()
    view = bench("#diagram svg").get_attribute("viewBox")

    bench.page.reload()
    expect(bench("#picked h3")).to_have_text(subject.blocks[2])
    numbers = [
        [float(number) for number in box.split()] for box in (view, bench("#diagram svg").get_attribute("viewBox"))
    ]
    assert all(abs(before - after) < 0.01 for before, after in zip(*numbers, strict=True))
    bench.page.go_back()
    bench.page.go_back()
    expect(bench("#text")).to_have_value(SPEC + "// mine")
    bench.page.go_back()
    expect(bench("#rule")).to_contain_text("requirement new: a < 100")
    bench.page.go_back()
    expect(plot).to_have_attribute("data-axis", axis)
    expect(bench("#unsaved")).to_be_visible()


def test_back_leaves_a_subsystem_and_a_saved_model_keeps_the_place(example):
    bench = example("lift")
    bench("#diagram .system", has_text="Controller").dblclick()
    expect(bench("#trail button")).to_have_text(["lift", "Controller"])
    (bench.folder / "lift.mdl").touch()
    bench.page.reload()
    expect(bench("#trail button")).to_have_text(["lift", "Controller"])
    bench.page.go_back()
    expect(bench("#trail button")).to_have_text(["lift"])


def test_a_run_shows_progress_outlives_a_reload_and_can_be_stopped(bench, subject):
    project = bench.text("apolom.toml")
    if subject.is_simulated:
        bench.append("apolom.toml", "stop_time = 1e7\n")
    else:
        endless = "simulator.command = ['sh', '-c', 'sleep 600', '{logs}']\nstop_time = 1\n"
        bench.write("apolom.toml", f"specs = 'spec.trio'\n{endless}[[case]]\nname = 'one'\n")
    bench("#start").click()
    expect(bench("#progress")).to_contain_text("0 of 1 simulated. simulation of one")
    bench.page.reload()
    expect(bench("#start")).to_be_disabled()
    bench.shoot("progress")
    bench("#stop").click()
    expect(bench("#results")).to_have_text("Stopped, so there is no verdict.")
    expect(bench("#busy")).to_be_hidden()
    bench.write("apolom.toml", project)
    bench.run()
