"""Times instrumenting the two largest kinds of real model, against `unzip -tq` on the same file."""

import json
import tempfile
import zipfile
from pathlib import Path

from measure import APOLOM, CORPUS, build, command, table

MODELS = [
    CORPUS / "simulink/sebajor__simulink_models/pfb_fft_8in.slx",
    CORPUS / "simulink/pwr-control__modelization-and-control/afe_abc_inv_psm_n.slx",
]


def tapping(model: Path, folder: Path) -> list[str]:
    signals = json.loads(command([APOLOM, "signals", model, "--format", "json"], repeats=1).output)["signals"]
    safe = [f"{signal['name']} = {signal['selector']}\n" for signal in signals if signal["safe"]]

    def seconds(count: int) -> float:
        (folder / "map.toml").write_text("[signals]\n" + "".join(safe[:count]))
        return command([APOLOM, "instrument", model, "--map", folder / "map.toml", "-o", folder / "copy.slx"]).seconds

    unzip = command(["unzip", "-tq", model]).seconds
    one, half, every = seconds(1), seconds(len(safe) // 2), seconds(len(safe))
    times = [f"{value * 1000:.0f} ms" for value in (unzip, one, half, every)]
    return [model.name, times[0], f"{times[1]} ({one / unzip:.1f} x)", times[2], f"{times[3]} ({len(safe):,} taps)"]


def diffing(model: Path, folder: Path) -> list[str]:
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(folder / "new.slx", "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'<P Name="SourceType">', b'<P Name="SourceType">New ', 1))
    inspect = command([APOLOM, "inspect", model]).seconds
    diff = command([APOLOM, "diff", model, folder / "new.slx"], codes=[1]).seconds
    return [model.name, f"{inspect * 1000:.0f} ms", f"{diff * 1000:.0f} ms ({diff / inspect:.1f} x)"]


def main() -> None:
    build()
    with tempfile.TemporaryDirectory() as folder:
        rows = [tapping(model, Path(folder)) for model in MODELS]
        table(["Model", "`unzip -tq`", "One tap", "Half of the safe signals", "All of them"], rows)
        table(["Model", "`inspect`", "`diff` against an edited copy"], [diffing(MODELS[0], Path(folder))])


if __name__ == "__main__":
    main()
