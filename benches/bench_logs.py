"""Times judging three signals of a 200 MB log in MDF and ULog, against only loading them with asammdf and pyulog."""

import json
import struct
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np
from asammdf import MDF, Signal
from measure import APOLOM, best, build, command, table
from pyulog import ULog

BYTES = 200_000_000
COMPRESSIONS: dict[str, Literal[0, 2]] = {"plain.mf4": 0, "transposed.mf4": 2}
RANDOM = np.random.default_rng(1)


def write_mdf(path: Path, compression: Literal[0, 2]) -> None:
    """One group of 24 channels. The noise has 12 bits, like a converter's, so that it packs as a measurement does."""
    rows = BYTES // (25 * 8)
    time = np.arange(rows) * 0.001
    file = MDF(version="4.10")
    file.append([Signal(RANDOM.integers(0, 4096, rows) / 4096, time, name=f"c{index}") for index in range(24)])
    file.save(path, compression=compression)


def write_ulog(path: Path) -> None:
    """Four topics of 12 fields, whose samples take turns."""

    def message(kind: bytes, body: bytes) -> bytes:
        return struct.pack("<H", len(body)) + kind + body

    fields = "uint64_t timestamp;" + "".join(f"float c{index};" for index in range(12))
    layout = np.dtype([("size", "<u2"), ("kind", "S1"), ("id", "<u2"), ("timestamp", "<u8"), ("values", "<f4", 12)])
    samples = np.zeros(BYTES // layout.itemsize, layout)
    samples["size"], samples["kind"] = layout.itemsize - 3, b"D"
    samples["id"], samples["timestamp"] = np.arange(len(samples)) % 4, 1000 + np.arange(len(samples)) * 250
    samples["values"] = RANDOM.random((len(samples), 12))
    with path.open("wb") as file:
        file.write(b"ULog\x01\x12\x35\x01" + bytes(8) + message(b"B", bytes(40)))
        file.writelines(message(b"F", f"topic{index}:{fields}".encode()) for index in range(4))
        file.writelines(message(b"A", struct.pack("<BH", 0, index) + b"topic%d" % index) for index in range(4))
        samples.tofile(file)


def by_asammdf(path: Path) -> float:
    with MDF(path) as file:
        return float(np.max(sum(signal.samples for signal in file.select(["c1", "c9", "c20"]))))


def by_pyulog(path: Path) -> float:
    [topic] = ULog(str(path), ["topic1"]).data_list
    return float((topic.data["c1"].astype(float) + topic.data["c5"] + topic.data["c9"]).max())


def compare(path: Path, total: str, peer: str, load: Callable[[Path], float]) -> list[str]:
    spec = path.with_suffix(".trio")
    spec.write_text(f"requirement r: {total} < 9")
    ours = command([APOLOM, "check", spec, path, "--margin", "--format", "json"], repeats=3)
    if json.loads(ours.output)["requirements"][0]["margin"] != 9 - load(path):
        raise RuntimeError(f"{path.name} was misread")
    theirs = best(lambda: load(path))
    return [path.name, f"{ours.seconds * 1000:.0f} ms", f"{ours.megabytes:.0f} MB", f"{peer}: {theirs * 1000:,.0f} ms"]


def main() -> None:
    build()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, compression in COMPRESSIONS.items():
            write_mdf(Path(folder, name), compression)
            rows.append(compare(Path(folder, name), "c1 + c9 + c20", "asammdf", by_asammdf))
        write_ulog(Path(folder, "flight.ulg"))
        rows.append(compare(Path(folder, "flight.ulg"), "topic1.c1 + topic1.c5 + topic1.c9", "pyulog", by_pyulog))
    table(["File", "`apolom check`", "Its memory", "Peer"], rows)


if __name__ == "__main__":
    main()
