"""No verdict is wrong, and whatever is out of date says so."""

import pytest
from playwright.sync_api import expect


def test_a_rise_is_seen_when_it_happens(example):
    bench = example("boiler-xcos")
    bench.run()
    bench.tab("wizard")
    bench.say("when", "pressure", "rises")
    bench.say("then", "controlled", "rises")
    verdict = bench("#preview [data-case=nominal] .badge")
    # The valve opens 0.4 s after the alarm.
    for within, expected in [("0.2", "fail"), ("0.41s", "pass"), ("390 ms", "fail")]:
        bench.fill(name="quick", within=within)
        expect(bench("#rule")).to_contain_text(within.replace(" ", ""))
        expect(verdict).to_have_text(expected)
    bench.shoot("wizard")

    bench.write("apolom.toml", bench.text("apolom.toml").replace("heat = 4", "heat = 5"))
    bench.fill(name="later")
    expect(bench("#preview [data-case=hot]")).to_contain_text("its variables have changed")
    expect(bench("#preview [data-case=hot] .badge")).to_have_text("out of date")
    expect(verdict).to_have_text("fail")


@pytest.mark.parametrize(
    "file, addition, cause",
    [
        ("apolom.toml", "stop_time = 2\n", "its stop time has changed"),
        ("apolom.toml", "fault = [{ signal = 'a', kind = 'stuck_at', value = 500 }]\n", "its stimuli or faults"),
        ("mapping.toml", "# later\n", "mapping.toml has changed"),
    ],
)
def test_the_preview_gives_no_verdict_from_old_logs(bench, subject, file, addition, cause):
    bench.draft()
    expect(bench("#preview .badge")).to_have_text("pass")
    if subject.is_simulated:
        bench.append(file, addition)
    else:
        bench.append("log.csv", "6,500,0\n")
    expect(bench("#preview .badge")).to_have_text("out of date" if subject.is_simulated else "fail")
    expect(bench("#preview .stale", has_text=cause)).to_have_count(int(subject.is_simulated))


def test_results_say_when_they_are_old_and_zoom_draws_the_rule_that_was_judged(bench, subject):
    bench.run()
    expect(bench("#stale-results")).to_be_empty()
    bench.write("spec.trio", "requirement low: a < 100\nrequirement high: a > -777\n")
    expect(bench("#stale-results")).to_contain_text("Out of date. Changed since: spec.trio.")
    bench.shoot("stale")
    plot = bench("figure[data-id=high] .plot").first
    bench.drag_across(plot, 0.3, 0.6)
    expect(plot).to_contain_text("limit 100")
    expect(plot).not_to_contain_text("777")

    bench.run()
    expect(bench("#stale-results")).to_be_empty()
    bench.append("build/cases/one/apolom_run.json" if subject.is_simulated else "log.csv", "\n")
    expect(bench("#stale-results")).to_contain_text("Out of date")
    bench("figure[data-id]:visible, #results summary:text('The whole run')").first.click()
    bench("figure[data-id]:visible").first.press("+")
    expect(bench("#error")).to_contain_text("no longer those that were judged")


def test_the_wizard_names_its_file_and_tries_only_the_cases_of_that_file(bench):
    bench.write("extra.trio", "")
    bench.append("apolom.toml", '[[case]]\nname = "two"\nlogs = "log.csv"\nspecs = "extra.trio"\n')
    bench.draft()
    expect(bench("#scope")).to_have_text("In spec.trio, it applies to: one, two.")
    bench("#target").select_option("extra.trio")
    expect(bench("#scope")).to_have_text("In extra.trio, it applies to: two.")
    expect(bench("#preview [data-case]")).to_have_count(1)
    bench("#add").click()
    expect(bench("#added")).to_have_text("Added to extra.trio.")
    assert bench.text("extra.trio") == "requirement new: a < 100\n"
    assert "new" not in bench.text("spec.trio")


def test_a_name_from_select_cannot_be_moved(bench, subject):
    first, second, selected = subject.blocks
    mapping = f'[signals]\na = "{first}"\n[[select]]\nblocks = "{selected}"\n'
    bench.write("mapping.toml", mapping)
    bench.model()
    expect(bench("#mapped button strong")).to_contain_text(["a", selected])
    bench.map_line(second, selected.lower())
    expect(bench("#error")).to_contain_text(f"[[select]] gives `{selected}` to output 1 of `{selected}`")
    assert bench.text("mapping.toml") == mapping


def test_zooming_between_two_samples_shows_both(bench):
    bench.run()
    plot = bench("figure[data-id=high] .plot").first
    start, end = [float(time) for time in plot.get_attribute("data-axis").split()]
    time = start + (end - start) * 0.4321
    with bench.page.expect_request(lambda request: '"zoom"' in (request.post_data or "")) as asked:
        plot.locator("..").press("+")
    request = {**asked.value.post_data_json, "from": time, "to": time + 1e-9}
    answer = bench.page.request.post(asked.value.url, data=request, headers=asked.value.headers).json()["values"][
        "plot"
    ]
    before, after = [float(edge) for edge in answer.split('data-axis="')[1].split('"')[0].split()]
    assert start < before < time < after < end and after - before <= 0.5
    assert 'class="series0"' in answer
