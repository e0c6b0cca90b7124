"""Times opening the largest model in the workbench, and sizes the page for 10 million instants."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from measure import APOLOM, CORPUS, best, build, command, table
from playwright.sync_api import sync_playwright
from scipy.io import savemat

MODEL = CORPUS / "simulink/sebajor__simulink_models/pfb_fft_8in.slx"
SPEC = "requirement spike: x < 5\nrequirement noise: abs(y) < 3\nrequirement calm: y > 2 -> Exists(y < 0, 0, 1s)"


def opening(folder: Path) -> float:
    shutil.copy(MODEL, folder)
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()

        def from_start_to_drawing() -> None:
            with subprocess.Popen([APOLOM, "workbench", folder], stdout=subprocess.PIPE, text=True) as server:
                page.goto(server.stdout.readline() if server.stdout else "")
                page.wait_for_selector("#diagram .block")
                server.kill()

        return best(from_start_to_drawing)


def main() -> None:
    build()
    with tempfile.TemporaryDirectory() as name:
        folder, count = Path(name), 10_000_000
        spike, noise = np.arange(count) == 7_654_321, np.random.default_rng(8).normal(size=count)
        savemat(folder / "l.mat", {"time": np.arange(count) / 1000, "x": spike * 9.0, "y": noise})
        (folder / "s.trio").write_text(SPEC)
        made = command([APOLOM, "check", folder / "s.trio", folder / "l.mat", "--html", folder / "r.html"], 1, [1])
        size = f"{(folder / 'r.html').stat().st_size / 1e6:.2f} MB in {made.seconds:.1f} s"
        table(
            ["Report for 10 million instants", f"{MODEL.name} in the workbench"], [[size, f"{opening(folder):.2f} s"]]
        )


if __name__ == "__main__":
    main()
