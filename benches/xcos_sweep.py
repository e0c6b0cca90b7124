"""Taps up to five signals in each real Xcos diagram, and checks in Scilab that its own outputs do not change."""

import argparse
import csv
import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

from measure import APOLOM, CORPUS

LISTS = [(CORPUS / "xcos", "MANIFEST.tsv"), (Path("/usr/share/scilab"), "debian-demos.tsv")]
TAPS = 5
# The original and the copy then share one start of Scilab.
ONE_SIMULATOR = {**os.environ, "RAYON_NUM_THREADS": "1"}
HEADLESS = {**os.environ, "SCI_DISABLE_TK": "1", "SCI_JAVA_ENABLE_HEADLESS": "1"}
PLAY_SCRIPT = ["timeout", "-s", "KILL", "240", "scilab-adv-cli", "-nb", "-quit", "-f", "apolom_simulate.sce"]
# Many diagrams keep the default of 100,000 s.
LONGEST_RUN = 30.0
GOOD = ("identical", "logged, with no outputs to compare")
LEFT_OUT = ("no signal to tap", "the original does not simulate")


def diagrams() -> list[Path]:
    rows = [
        (folder, row)
        for folder, name in LISTS
        for row in csv.DictReader((CORPUS / "xcos" / name).read_text().splitlines(), delimiter="\t")
    ]
    return [folder / row["path"] for folder, row in rows if row["simulates"] == "yes"]


def digests_of_logs(folder: Path) -> dict[str, str]:
    return {log.name: hashlib.sha256(log.read_bytes()).hexdigest() for log in folder.glob("apolom_*.mat")}


def outcome(apolom: Path, diagram: Path, compares_dumpers: bool) -> str:
    with tempfile.TemporaryDirectory() as folder:

        def run(*arguments: str) -> dict[str, Any]:
            done = subprocess.run(
                [apolom, *arguments, "--format", "json"], cwd=folder, env=ONE_SIMULATOR, capture_output=True, text=True
            )
            return json.loads(done.stdout or "null") or {"verdict": done.stderr}

        model, copy = f"model{diagram.suffix}", f"copy{diagram.suffix}"
        shutil.copytree(diagram.parent, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*cos", "*.tst"))
        shutil.copy(diagram, Path(folder) / model)
        safe = [signal for signal in run("signals", model).get("signals", []) if signal["safe"]]
        if not safe:
            return LEFT_OUT[0]
        chosen = safe[:: -(-len(safe) // TAPS)]
        lines = [f"s{index} = {signal['selector']}\n" for index, signal in enumerate(chosen)]
        (Path(folder) / "map.toml").write_text("[signals]\n" + "".join(lines))
        run("instrument", model, "--map", "map.toml", "-o", copy)
        stop = min(float(run("inspect", model)["solver"]["finalIntegrationTime"]), LONGEST_RUN)
        report = run("verify", model, copy, "--simulate", "--stop-time", str(stop), "--timeout", "120")
        if compares_dumpers:
            run("simulate", copy, "--stop-time", str(stop), "--timeout", "120", "--out", "compiled")
            run("simulate", copy, "--stop-time", str(stop), "--script-only", "--out", "scripted")
            scripted = Path(folder) / "scripted"
            subprocess.run(PLAY_SCRIPT, cwd=scripted, env=HEADLESS, stdin=subprocess.DEVNULL, capture_output=True)
            if digests_of_logs(scripted) != digests_of_logs(Path(folder) / "compiled"):
                return "the two dumpers differ"
    if not report.get("simulations"):
        return f"not verified: {report['verdict']}"
    original, tapped = report["simulations"]
    if original["status"] != "finished":
        return LEFT_OUT[1]
    if tapped["status"] != "finished" or len(tapped["logs"]) != len(chosen):
        return f"the copy {tapped['status']} with {len(tapped['logs'])} of {len(chosen)} logs: {tapped['error']}"
    return {"pass": GOOD[0], "inconclusive": GOOD[1]}.get(report["verdict"], "outputs changed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take only each Nth diagram")
    parser.add_argument("--apolom", type=Path, default=APOLOM)
    parser.add_argument("--both-dumpers", action="store_true", help="also hold the compiled dumper to the Scilab one")
    options = parser.parse_args()
    chosen, counts = diagrams()[:: options.every], Counter[str]()
    for diagram in chosen:
        result = outcome(options.apolom, diagram, options.both_dumpers)
        counts[result] += 1
        if result not in GOOD:
            print(f"{diagram}: {result}", flush=True)
    good, tried = sum(counts[result] for result in GOOD), len(chosen) - sum(counts[result] for result in LEFT_OUT)
    print(dict(counts), f"\n{good} of {tried}: {100 * good / tried:.1f} %")
    sys.exit(good < 0.95 * tried)


if __name__ == "__main__":
    main()
