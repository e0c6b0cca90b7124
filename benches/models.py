"""Times instrumenting the largest real models and projects, against `unzip -tq` on the same files."""

import json
import tempfile
import zipfile
from pathlib import Path

from measure import APOLOM, CORPUS, build, command, table

MODELS = [
    CORPUS / "simulink/sebajor__simulink_models/pfb_fft_8in.slx",
    CORPUS / "simulink/pwr-control__modelization-and-control/afe_abc_inv_psm_n.slx",
]
PROJECTS = [
    CORPUS / "simulink-projects/nextpilot/code/simulation/nextpilot_mc_simulation.slx",
    CORPUS / "simulink-projects/FMT/simulation/MILSIM.slx",
]


def safe_lines(model: Path) -> list[str]:
    signals = json.loads(command([APOLOM, "signals", model, "--format", "json"], repeats=1).output)["signals"]
    return [f"{signal['name']} = {signal['selector']}\n" for signal in signals if signal["safe"]]


def seconds_to_tap(model: Path, lines: list[str], folder: Path) -> float:
    (folder / "map.toml").write_text("[signals]\n" + "".join(lines))
    return command([APOLOM, "instrument", model, "--map", folder / "map.toml", "-o", folder / "copy.slx"]).seconds


def tapping(model: Path, folder: Path) -> list[str]:
    safe = safe_lines(model)
    unzip = command(["unzip", "-tq", model]).seconds
    one, half, every = (seconds_to_tap(model, safe[:count], folder) for count in (1, len(safe) // 2, len(safe)))
    times = [f"{value * 1000:.0f} ms" for value in (unzip, one, half, every)]
    return [model.name, times[0], f"{times[1]} ({one / unzip:.1f} x)", times[2], f"{times[3]} ({len(safe):,} taps)"]


def diffing(model: Path, folder: Path) -> list[str]:
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(folder / "new.slx", "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<P Name="SourceType">', b'<P Name="SourceType">New ', 1))
    inspect = command([APOLOM, "inspect", model]).seconds
    diff = command([APOLOM, "diff", model, folder / "new.slx"], codes=[1]).seconds
    return [model.name, f"{inspect * 1000:.0f} ms", f"{diff * 1000:.0f} ms ({diff / inspect:.1f} x)"]


def tapping_project(model: Path, folder: Path) -> list[str]:
    """The single tap is on the signal with the longest path, and the top one on the first output of a reference."""
    inspection = json.loads(command([APOLOM, "inspect", model, "--format", "json"], repeats=1).output)
    signals = json.loads(command([APOLOM, "signals", model, "--format", "json"], repeats=1).output)["signals"]
    safe = [signal for signal in signals if signal["safe"]]
    deepest = max(safe, key=lambda signal: signal["block"].count("/"))
    references = {reference["path"] for reference in inspection["references"] if reference["file"]}
    at_top = min(
        (signal for signal in safe if signal["block"] in references), key=lambda signal: signal["block"].count("/")
    )

    def seconds(mapping: str) -> float:
        (folder / "map.toml").write_text(mapping)
        return command([APOLOM, "instrument", model, "--map", folder / "map.toml", "-o", folder / "copy.slx"]).seconds

    unzip = sum(command(["unzip", "-tq", file]).seconds for file in [model, *inspection["files"]])
    times = [
        command([APOLOM, "inspect", model]).seconds,
        seconds(f"signals.x = {at_top['selector']}"),
        seconds(f"signals.x = {deepest['selector']}"),
        seconds("[[select]]\nblocks = '**'\ndeep = true"),
    ]
    size = f"{model.name}, {inspection['all_blocks']:,} blocks in {len(inspection['files']) + 1} files"
    return [size, f"{unzip * 1000:.0f} ms", *(f"{time * 1000:.0f} ms ({time / unzip:.1f} x)" for time in times)]


def main() -> None:
    build()
    with tempfile.TemporaryDirectory() as folder:
        rows = [tapping(model, Path(folder)) for model in MODELS]
        table(["Model", "`unzip -tq`", "One tap", "Half of the safe signals", "All of them"], rows)
        table(["Model", "`inspect`", "`diff` against an edited copy"], [diffing(MODELS[0], Path(folder))])
        rows = [tapping_project(model, Path(folder)) for model in PROJECTS]
        table(["Project", "`unzip -tq`", "`inspect`", "A tap in the top file", "The deepest tap", "Every signal"], rows)


if __name__ == "__main__":
    main()
