"""What users wait for most, each beside its floor or its peer, in one run."""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from measure import APOLOM, ROOT, best, build, command, table
from oracle import against_peers, check, save, uav, wide
from probe_effect import solver_seconds
from workloads import WORKLOADS, lorenz

from models import MODELS, safe_lines, seconds_to_tap

INSTANTS = 10_000_000
WINDOWS = ["Futr(x < 18, {w})", "MaxOver(x, 0, {w}) < 18", "Integral(x, 0, {w}) < 9", "ExistsQ(x > 18, 0, {w}) < 9"]
Row = list[str]


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def dumper() -> Row:
    steps = 18_000
    none, _, compiled, _, scripted = solver_seconds(2, steps).mean(axis=1)
    each = [f"{(seconds - none) / 20 / steps * 1e6:.2f} µs" for seconds in (compiled, scripted)]
    return ["Xcos dumper, for each sample", each[0], f"The Scilab function: {each[1]}"]


def further_runs(folder: Path) -> list[Row]:
    """The time that more runs add to a command, on one Scilab."""
    project = shutil.copytree(ROOT / "models/lorenz", folder / "lorenz", ignore=shutil.ignore_patterns("build"))
    (project / "spec.trio").write_text("requirement bounded: x + y + z < 1000")

    def seconds(cases: int, *words: str) -> float:
        values = list(range(1, cases + 1))
        text = f"model = 'lorenz.zcos'\nspecs = 'spec.trio'\nstop_time = 1\n[[case]]\nname = 'a'\nsweep.x0 = {values}"
        (project / "apolom.toml").write_text(text)
        line = [str(APOLOM), *words, str(project), "--force", "-j", "1"]
        return best(lambda: subprocess.run(line, check=True, capture_output=True), 2)

    first = seconds(1, "run")
    mutants = len(json.loads(command([APOLOM, "mutate", project, "--list", "--format=json"], 1).output)["mutants"])
    further = {"case": (seconds(201, "run") - first) / 200, "mutant": (seconds(1, "mutate") - first) / mutants}
    return [
        [f"A further {kind} of Lorenz", ms(time), f"1/{first / time:.0f} of the first, which takes {ms(first)}"]
        for kind, time in further.items()
    ]


def judging(folder: Path) -> list[Row]:
    name, time, ratio, *_ = uav(folder, INSTANTS)
    rows = [[name, time, f"{ratio} the floor"]]
    signals = lorenz(INSTANTS)
    fixed = save(folder / "fixed.mat", signals)
    variable = save(folder / "variable.mat", signals, np.cumsum(np.random.default_rng(7).uniform(0.5, 1.5, INSTANTS)))
    for rule in WINDOWS:
        settings = [("1000s", variable), ("1000s", fixed), ("1000", fixed)]
        ours, *others = (check(f"requirement r: {rule.format(w=w)}", log, repeats=3).seconds for w, log in settings)
        ratios = "{:.1f} x that on fixed steps, {:.1f} x a window in instants".format(*(ours / time for time in others))
        rows.append([f"`{rule.split('(')[0]}` over 1,000 s of variable steps", ms(ours), ratios])
    margin = next(work for work in WORKLOADS if work.has_margin)
    name, time, floor, numpy, *_ = against_peers(margin, fixed, signals, peers=False)
    return [*rows, [name, time, f"{numpy} as fast as NumPy, {floor} the floor"]]


def one_tap(model: Path, folder: Path) -> Row:
    ours = seconds_to_tap(model, safe_lines(model)[:1], folder)
    return [
        f"One tap in `{model.name}`",
        ms(ours),
        f"{ours / command(['unzip', '-tq', model]).seconds:.1f} x `unzip -tq`",
    ]


def first_build(folder: Path) -> Row:
    def seconds(name: str, *flags: str) -> float:
        line = ["cargo", "build", "--release", "--locked", "--quiet", *flags]
        environment = {**os.environ, "CARGO_TARGET_DIR": str(folder / name)}
        return best(lambda: subprocess.run(line, cwd=ROOT, env=environment, check=True), 1)

    alone = seconds("alone", "--package", "apolom-cli", "--no-default-features")
    return ["Building `instrument` from nothing", f"{alone:.0f} s", f"Everything: {seconds('all'):.0f} s"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--builds", action="store_true", help="also time two builds from nothing, which takes minutes")
    options = parser.parse_args()
    build()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [dumper(), *further_runs(folder), *judging(folder), *(one_tap(model, folder) for model in MODELS)]
        table(["Work", "Apolom", "Beside"], rows + ([first_build(folder)] if options.builds else []))
        wide(folder)


if __name__ == "__main__":
    main()
