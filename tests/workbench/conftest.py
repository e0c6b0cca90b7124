"""A workbench in Chromium, on a copy of one of our examples or of a published model. `tests/pages.rs` runs these."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

APOLOM = os.environ["APOLOM"]
MODELS = Path(__file__).resolve().parents[2] / "models"
CORPUS = Path(os.environ["APOLOM_CORPUS"])
SPEC = "requirement low: a < 100\nrequirement high: b > 100\n"
expect.set_options(timeout=30_000)


@dataclass
class Subject:
    """A model with the signals `a` and `b`, and one case, `one`."""

    source: Path
    model: str
    # Blocks at the root. The first two are mapped.
    blocks: list
    is_simulated: bool = True


SUBJECTS = {
    "example": Subject(MODELS / "boiler-xcos/boiler.zcos", "boiler.zcos", ["Alarm", "Controller", "Valve"]),
    "xcos": Subject(
        CORPUS / "xcos/xcos_on_cloud/3432_Ex9_11_model.xcos", "relay.xcos", ["GENSIN_f", "HYSTHERESIS", "MUX_f"]
    ),
    # Without MATLAB, its case has a recorded log.
    "simulink": Subject(
        CORPUS / "simulink-projects/heli", "work/HelicopterSystem.slx", ["Adapter", "Adapter1", "Adapter2"], False
    ),
}


class Bench:
    def __init__(self, page, folder):
        self.page, self.folder = page, folder

    def __call__(self, selector, **options):
        return self.page.locator(selector, **options)

    def text(self, name):
        return (self.folder / name).read_text()

    def write(self, name, text):
        (self.folder / name).write_text(text)

    def append(self, name, text):
        self.write(name, self.text(name) + text)

    def tab(self, name):
        self(f"[data-tab={name}]").click()

    def model(self):
        """Draws the model again, as it is after changes on disk."""
        self.tab("tests")
        with self.page.expect_response(lambda response: '"show"' in (response.request.post_data or "")):
            self.tab("model")

    def line(self, block, port="output 1"):
        return self(f"#diagram [aria-label='{port} of {block}']").first

    def click_line(self, block, port="output 1"):
        """With the mouse, a little way along the line."""
        x, y = (
            self.line(block, port)
            .locator(".wire")
            .evaluate("""wire => {
            const point = wire.getPointAtLength(Math.min(6, wire.getTotalLength() / 2));
            const { x, y } = point.matrixTransform(wire.getScreenCTM());
            return [x, y];
        }""")
        )
        self.page.mouse.click(x, y)
        expect(self("#picked h3")).to_contain_text(block)

    def map_line(self, block, name):
        self.click_line(block)
        self("#map input").fill(name)
        self("#map button").click()

    def find(self, text, result):
        self("#search").fill(text)
        self("#found button", has_text=result).first.click()

    def say(self, part, signal, words, *arguments):
        self(f"[name='{part}.signals'][value='{signal}']").check()
        self(f"[name='{part}.behavior']").select_option(label=words)
        expect(self("#preview")).not_to_have_class("dimmed")
        for index, argument in enumerate(arguments):
            self(f"#{part}-{index}").fill(argument)

    def fill(self, **fields):
        for name, text in fields.items():
            self(f"#draft [name={name}]").fill(text)

    def draft(self, name="new", limit="100"):
        self.tab("wizard")
        self.say("then", "a", "is below", limit)
        self.fill(name=name)
        expect(self("#rule")).to_contain_text(f"requirement {name}: a < {limit}")

    def type_in_spec(self, text):
        self.tab("spec")
        expect(self("#text")).to_be_editable()
        self("#text").press("Control+End")
        self.page.keyboard.type(text)

    def run(self):
        self("#start").click()
        expect(self("#results .headline")).to_be_visible(timeout=180_000)

    def drag_across(self, plot, start, end):
        """From one share of the time axis to another."""
        plot.scroll_into_view_if_needed()
        before, axis = plot.get_attribute("data-axis"), plot.locator(".axis").bounding_box()
        self.page.mouse.move(axis["x"] + axis["width"] * start, axis["y"] + 5)
        self.page.mouse.down()
        self.page.mouse.move(axis["x"] + axis["width"] * end, axis["y"] + 5)
        self.page.mouse.up()
        expect(plot).not_to_have_attribute("data-axis", before)
        return [float(time) for time in plot.get_attribute("data-axis").split()]

    def shoot(self, name):
        if folder := os.environ.get("APOLOM_SCREENSHOTS"):
            self.page.screenshot(path=f"{folder}/{name}.png")


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def open_bench(browser, folder):
    servers, errors = [], []
    context = browser.new_context()

    def start(*arguments):
        server = subprocess.Popen([APOLOM, "workbench", *arguments], cwd=folder, stdout=subprocess.PIPE, text=True)
        servers.append(server)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(server.stdout.readline().strip())
        expect(page.locator("#diagram > *")).to_be_visible()
        return Bench(page, folder)

    yield start
    context.close()
    for server in servers:
        server.kill()
        server.communicate()
    assert not errors


@pytest.fixture(scope="session", params=SUBJECTS)
def subject(request):
    return SUBJECTS[request.param]


@pytest.fixture(scope="session")
def prepared(subject, tmp_path_factory):
    """The subject's project, after a run."""
    home = tmp_path_factory.mktemp("subject")
    if subject.source.is_dir():
        shutil.copytree(subject.source, home, dirs_exist_ok=True, copy_function=shutil.copyfile)
    else:
        shutil.copyfile(subject.source, home / subject.model)
    for path in [home, *filter(Path.is_dir, home.rglob("*"))]:
        path.chmod(0o755)
    (home / "log.csv").write_text("time,a,b\n" + "".join(f"{row / 2},{row % 3},{row}\n" for row in range(11)))
    logs = "" if subject.is_simulated else 'logs = "log.csv"\n'
    (home / "apolom.toml").write_text(f'model = "{subject.model}"\nspecs = "spec.trio"\n[[case]]\nname = "one"\n{logs}')
    (home / "mapping.toml").write_text('[signals]\na = "{}"\nb = "{}"\n'.format(*subject.blocks))
    (home / "spec.trio").write_text(SPEC)
    assert subprocess.run([APOLOM, "run"], cwd=home, capture_output=True).returncode == 1
    return home


@pytest.fixture
def bench(prepared, folder, open_bench):
    shutil.copytree(prepared, folder, dirs_exist_ok=True)
    return open_bench()


@pytest.fixture
def example(folder, open_bench):
    def start(name):
        shutil.copytree(MODELS / name, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("build"))
        return open_bench()

    return start


@pytest.fixture
def published(folder, open_bench):
    """Opens a model of the corpus, with the folder of its project if it needs one."""

    def start(path, within=None):
        if within:
            shutil.copytree(CORPUS / within, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
            return open_bench(path)
        return open_bench(shutil.copyfile(CORPUS / path, folder / Path(path).name))

    return start
