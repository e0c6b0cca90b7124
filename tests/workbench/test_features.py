"""References, plots, step responses, cases and searches, and getting about by mouse and by keyboard."""

from playwright.sync_api import expect


def view_of(bench):
    return [float(number) for number in bench("#diagram svg").get_attribute("viewBox").split()]


def test_links_and_referenced_models_open(published):
    bench = published("work/HelicopterSystem.slx", "simulink-projects/heli")
    bench.shoot("heli")
    for block in "Flight Control Computer (", "Model (", "RollOff1 (":
        bench("#diagram [data-open]", has=bench("title", has_text=block)).first.click()
        expect(bench("#trail button").last).to_have_text(block[:-2])
    expect(bench("#trail")).to_contain_text("in HeliLibrary/InnerLoopFilter")
    bench.map_line("SumA21", "inner")
    expect(bench("#mapped")).to_contain_text("Flight Control Computer/Model/RollOff1/SumA21")
    bench.find("Actuator1/Model/Damper", "Damper")
    bench("#diagram .changed").click()
    expect(bench("#picked")).to_contain_text("a library of MathWorks")


def test_a_link_that_was_lacking_opens_once_its_file_is_there(example):
    bench = example("lift")
    bench.write("apolom.toml", bench.text("apolom.toml").replace('path = ["lib"]\n', ""))
    bench.model()
    bench("#diagram [data-shut]", has_text="Motor").click()
    expect(bench("#picked")).to_contain_text("That cannot be opened")
    for library in (bench.folder / "lib").iterdir():
        library.rename(bench.folder / library.name)
    bench.page.reload()
    bench("#diagram [data-open]", has_text="Motor").click()
    expect(bench("#trail")).to_contain_text("in parts/Lag")


def test_a_clicked_line_is_plotted(bench, subject):
    bench.click_line(subject.blocks[1])
    expect(bench("#picked .plot .label").first).to_contain_text("b")
    expect(bench("#picked path.series0")).to_have_count(1)
    expect(bench("#picked .stale")).to_have_count(0)
    bench.shoot("plotted")
    bench.append("apolom.toml", "stop_time = 2\n")
    expect(bench("#picked .stale")).to_have_count(int(subject.is_simulated))


def test_stimuli_sweeps_and_step_responses(example):
    bench = example("cruise")
    bench.write("apolom.toml", bench.text("apolom.toml").replace("count = 50", "count = 3"))
    bench.tab("tests")
    expect(bench("[data-case=hills] .plot")).to_contain_text("grade")
    expect(bench("[data-case=load]")).to_contain_text("mass = 820, 1310, 1800")
    bench.shoot("cases")
    bench("[data-run=load]").click()
    expect(bench("#results figure.sweep").first).to_be_visible(timeout=180_000)
    bench.tab("wizard")
    bench.say("then", "speed", "has a rise time of at most", "target", "20")
    bench.fill(name="brisk")
    expect(bench("#rule")).to_contain_text("RiseTime(speed, target) <= 20s")
    expect(bench("#preview .badge")).to_have_text(["pass"] * 3)
    bench("#then-1").fill("10ms")
    expect(bench("#preview .badge")).to_have_text(["fail"] * 3)
    bench.write("apolom.toml", bench.text("apolom.toml").replace("step = 22", "step = 23"))
    bench.fill(name="again")
    expect(bench("#preview .badge")).to_have_text(["out of date"] * 3)


def test_a_search_shows_its_finds_and_adds_them_as_cases(example):
    bench = example("boiler-xcos")
    bench.write("spec.trio", "requirement limit: level <= 12\n")
    bench.tab("tests")
    expect(bench("[data-search=burner]")).to_contain_text("heat from 0.5 to 10")
    bench("[data-search=burner] button").click()
    expect(bench("#finds")).to_contain_text("A fresh run of this case confirmed it", timeout=180_000)
    bench.shoot("finds")
    bench("#add-finds").dblclick()
    expect(bench("#declared [data-case]")).to_have_count(3)
    bench("#declared [data-run]").last.click()
    expect(bench("#results .violation").first).to_be_visible(timeout=180_000)


def test_a_drawing_fits_the_window_and_follows_the_wheel_and_a_drag(bench, subject):
    for size in {"width": 1280, "height": 720}, {"width": 900, "height": 500}:
        bench.page.set_viewport_size(size)
        expect(bench("#diagram .paper")).to_be_in_viewport(ratio=0.999)
    block = bench("#diagram .block", has_text=subject.blocks[0]).first.locator(".body")
    box = block.bounding_box()
    x, y = round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2)
    fitted = view_of(bench)
    bench.page.mouse.move(x, y)
    bench.page.mouse.wheel(0, -400)
    bench.page.wait_for_function("width => diagram.firstChild.viewBox.baseVal.width < width / 2", arg=fitted[2])
    zoomed = block.bounding_box()
    assert abs(zoomed["x"] + zoomed["width"] / 2 - x) < 3
    bench.page.mouse.down()
    bench.page.mouse.move(x + 40, y + 30, steps=4)
    bench.page.mouse.up()
    assert round(block.bounding_box()["x"] - zoomed["x"]) == 40
    expect(bench("#trail button")).to_have_count(1)
    bench("#fit").click()
    assert view_of(bench) == fitted


def tab_to(bench, selector, key="Tab"):
    for _ in range(200):
        if bench.page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        bench.page.keyboard.press(key)
    raise AssertionError(f"the keyboard does not reach {selector}")


def test_the_keyboard_reaches_everything(bench, subject):
    keys = bench.page.keyboard
    tab_to(bench, "#diagram")
    fitted = view_of(bench)
    keys.press("+")
    keys.press("ArrowRight")
    assert view_of(bench)[0] > fitted[0] and view_of(bench)[2] < fitted[2]
    keys.press("0")
    if bench("#diagram [data-open]").count():
        tab_to(bench, "g[data-open]")
        keys.press("Enter")
        expect(bench("#trail button")).to_have_count(2)
        keys.press("Backspace")
        expect(bench("#trail button")).to_have_count(1)
    tab_to(bench, f"[aria-label='output 1 of {subject.blocks[2]}']")
    keys.press("Enter")
    expect(bench("#map input")).to_be_focused()
    keys.type("c\n")
    expect(bench("#undo")).to_be_focused()

    tab_to(bench, "[data-tab=wizard]", "Shift+Tab")
    keys.press("Enter")
    expect(bench("[name='then.signals']").first).to_be_visible()
    tab_to(bench, "[name=name]")
    keys.type("typed")
    tab_to(bench, "[name='then.signals']")
    keys.press("Space")
    tab_to(bench, "[name='then.behavior']")
    keys.press("ArrowDown")
    keys.press("ArrowDown")
    expect(bench("#then-0")).to_be_visible()
    keys.press("Tab")
    keys.type("-5")
    tab_to(bench, "#add")
    keys.press("Enter")
    expect(bench("#added")).to_be_visible()
    assert bench.text("spec.trio").endswith("requirement typed: a > -5\n")

    tab_to(bench, "#start", "Shift+Tab")
    keys.press("Enter")
    expect(bench("#results .headline")).to_be_visible(timeout=180_000)
    tab_to(bench, "figure[data-id]")
    plot = bench("figure:focus .plot")
    axis = plot.get_attribute("data-axis")
    keys.press("+")
    expect(plot).not_to_have_attribute("data-axis", axis)
