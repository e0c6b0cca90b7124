"""How much dumpers slow a simulation: the Lorenz model with none, 3 and 20, as in section 7.2.2 of Nardi's thesis."""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from measure import APOLOM, ROOT, build, command, table
from numpy.typing import NDArray
from scipy.stats import ttest_ind

MODEL = ROOT / "models/lorenz/lorenz.zcos"

# The runs take turns, so that a slow spell of the machine falls on all of them alike.
TIMING = """
loadXcosLibs();
models = list(xcosDiagramToScilab("m0.zcos"), xcosDiagramToScilab("m3.zcos"), xcosDiagramToScilab("m20.zcos"));
%ll = struct();
execstr(models(2).props.context);
exec("{loader}", -1);
apolom_dumper_library = "{library}";
plain_scicosim = scicosim;
funcprot(0);
function [state, t] = scicosim(state, from, to, sim, phase, tolerances)
    if is_compiled then sim = apolom_with_compiled_dumpers(sim); end
    [state, t] = plain_scicosim(state, from, to, sim, phase, tolerances);
    global seconds_in_solver
    if phase == "start" then timer(); elseif phase == "finish" then seconds_in_solver = timer(); end
endfunction
global seconds_in_solver
for run = 1:{runs}
    for setting = [1, 2, 3, 2, 3; 0, 1, 1, 0, 0]
        scs_m = models(setting(1));
        scs_m.props.tf = {seconds};
        is_compiled = setting(2) == 1;
        scicos_simulate(scs_m, list(), struct(), "nw");
        mprintf("took %f\\n", seconds_in_solver);
    end
end
"""
LOADER = ROOT / "crates/apolom-sim/src/scilab/compiled_dumper.sci"
SETTINGS = [(3, "compiled"), (20, "compiled"), (3, "in Scilab"), (20, "in Scilab")]


def solver_seconds(runs: int, steps: int) -> NDArray[np.float64]:
    """A row of runs with no dumper, and then one for each of the settings."""
    signals = json.loads(command([APOLOM, "signals", MODEL, "--format", "json"], repeats=1).output)["signals"]
    safe = [signal for signal in signals if signal["safe"] and not signal["notes"]]
    lines = [f"s{index} = {signal['selector']}\n" for index, signal in enumerate(safe)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "m0.zcos").write_bytes(MODEL.read_bytes())
        (folder / "20.toml").write_text("[signals]\n" + "".join(lines[:20]))
        for count, mapping in [(3, MODEL.with_name("mapping.toml")), (20, folder / "20.toml")]:
            command([APOLOM, "instrument", MODEL, "--map", mapping, "-o", folder / f"m{count}.zcos"], repeats=1)
        libraries = (APOLOM.parent / "build").glob("apolom-sim-*/out/dumper.library")
        library = max(libraries, key=lambda path: path.stat().st_mtime)
        script = TIMING.format(runs=runs, seconds=steps / 1000, loader=LOADER, library=library)
        (folder / "time.sce").write_text(script)
        headless = {**os.environ, "SCI_DISABLE_TK": "1", "SCI_JAVA_ENABLE_HEADLESS": "1"}
        arguments = ["scilab-adv-cli", "-nb", "-quit", "-f", "time.sce"]
        output = subprocess.check_output(arguments, cwd=folder, env=headless, stdin=subprocess.DEVNULL, text=True)
    return np.array([float(line[5:]) for line in output.splitlines() if line.startswith("took")]).reshape(runs, -1).T


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=32)
    parser.add_argument("--steps", type=int, default=180_000)
    options = parser.parse_args()
    runs, steps = options.runs, options.steps
    build()
    times = solver_seconds(runs, steps)
    rows = [["0", f"{times[0].mean():.3f} s", f"{times[0].std(ddof=1):.3f} s", "", ""]]
    for (count, kind), durations in zip(SETTINGS, times[1:], strict=True):
        each = (durations.mean() - times[0].mean()) / count / steps * 1e6
        chance = ttest_ind(durations, times[0], equal_var=False).pvalue
        rows.append(
            [
                f"{count}, {kind}",
                f"{durations.mean():.3f} s",
                f"{durations.std(ddof=1):.3f} s",
                f"{chance:.0e}",
                f"{each:.2f} µs",
            ]
        )
    table(["Dumpers", "Mean", "Standard deviation", "p, two-tailed", "For each sample"], rows)


if __name__ == "__main__":
    main()
