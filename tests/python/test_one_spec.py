"""One spec judges a simulation, a table and a bench log. `packaging/try.sh` also runs this against the wheel."""

import shutil
from pathlib import Path

import apolom
import pandas as pd
import pytest
from asammdf import MDF, Signal

LORENZ = Path(__file__).resolve().parents[2] / "models/lorenz"
SPEC = "const top = 60\nrequirement bounded: abs(x) < top AND z < top\nmeasure peak: MaxOver(z, -inf, 0)"


@pytest.mark.filterwarnings("ignore::apolom.Warning")
def test_all_three_agree(tmp_path):
    for name in "lorenz.zcos", "mapping.toml":
        shutil.copy(LORENZ / name, tmp_path)
    spec = tmp_path / "spec.trio"
    spec.write_text(SPEC)
    (tmp_path / "apolom.toml").write_text("model = 'lorenz.zcos'\nspecs = 'spec.trio'\nstop_time = 2")
    simulated = apolom.run(tmp_path)
    apolom.assert_passes(simulated)
    peak = simulated["default"].measures["peak"]

    signals = apolom.read(tmp_path / "build/cases/default")
    time = signals["x"].time
    frame = pd.DataFrame({"time": time, "x": signals["x"].values, "z": signals["z"].values})
    bench = MDF(version="4.10")
    bench.append(
        [Signal(frame["x"].to_numpy(), time, name="Rig.X"), Signal(frame["z"].to_numpy() * 4, time, name="Z4")]
    )
    renamed = {"x": "Rig.X", "z": {"from": "Z4", "scale": 0.25}}
    for log, options in (frame, {}), (bench.save(tmp_path / "bench.mf4"), {"signals": renamed}):
        result = apolom.check(spec, log, **options)
        apolom.assert_passes(result)
        assert result.measures["peak"] == peak
        with pytest.raises(AssertionError, match="bounded"):
            apolom.assert_passes(apolom.check(spec, log, constants={"top": peak}, **options))
