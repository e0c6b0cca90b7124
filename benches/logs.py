"""Times reading a 240 MB array in each container, and a CSV file, against SciPy, h5py and NumPy."""

import json
import math
import tempfile
from collections.abc import Callable
from pathlib import Path

import h5py
import numpy as np
from measure import APOLOM, best, build, command, table
from scipy.io import loadmat, savemat


def compare(path: Path, peer: str, load: Callable[[], object], mean: float) -> list[str]:
    ours = command([APOLOM, "logs", path, "--format", "json"], repeats=3)
    signals = json.loads(ours.output)["signals"]
    if not math.isclose(np.mean([signal["mean"] for signal in signals]), mean, rel_tol=1e-9):
        raise RuntimeError(f"{path.name} was misread")
    theirs = best(load)
    times = [f"{seconds * 1000:.0f} ms" for seconds in (ours.seconds, theirs)]
    return [path.name, times[0], f"{ours.megabytes:.0f} MB", f"{peer}: {times[1]}", f"{theirs / ours.seconds:.1f} x"]


def read_hdf5(path: Path) -> object:
    with h5py.File(path) as file:
        return file["x"][()]


def main() -> None:
    build()
    samples = np.random.default_rng(1).random((3_000_000, 10))
    samples[:, 0] = np.arange(len(samples)) * 0.001
    mean, rows = float(samples[:, 1:].mean()), []
    with tempfile.TemporaryDirectory() as folder:
        for name, version, packed in [("v4.mat", "4", False), ("v5.mat", "5", False), ("v7.mat", "5", True)]:
            path = Path(folder, name)
            savemat(path, {"x": samples.T}, format=version, do_compression=packed)
            rows.append(compare(path, "`loadmat`", lambda: loadmat(path), mean))  # noqa: B023
        path = Path(folder, "v73.mat")
        with h5py.File(path, "w", userblock_size=512) as file:
            file.create_dataset("x", data=samples, chunks=(819, 10), maxshape=(None, 10))
        rows.append(compare(path, "h5py", lambda: read_hdf5(path), mean))
        path, part = Path(folder, "table.csv"), samples[:2_000_000, :4]
        np.savetxt(path, part, fmt="%.17g", delimiter=",", header="time,x,y,z", comments="")
        mean = float(part[:, 1:].mean())
        rows.append(compare(path, "`loadtxt`", lambda: np.loadtxt(path, delimiter=",", skiprows=1), mean))
    table(["File", "`apolom logs`", "Its memory", "Peer", "Speed-up"], rows)


if __name__ == "__main__":
    main()
