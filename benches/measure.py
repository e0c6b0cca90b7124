"""Timing of whole commands, shared by the benchmarks."""

import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
APOLOM = ROOT / "target" / "release" / "apolom"
CORPUS = ROOT.parent / "shared" / "corpus"


@dataclass
class Timing:
    seconds: float
    megabytes: float
    output: str


def build() -> None:
    subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)


def command(arguments: Sequence[str | Path], repeats: int = 7, codes: Sequence[int] = (0,)) -> Timing:
    """The best wall time of several runs, and the peak memory of one more under GNU time."""

    def run(prefix: Sequence[str]) -> subprocess.CompletedProcess[str]:
        done = subprocess.run([*prefix, *arguments], capture_output=True, text=True)
        if done.returncode not in codes:
            raise RuntimeError(f"{arguments} exited {done.returncode}: {done.stderr}")
        return done

    measured = run(["time", "--format", "%M"])
    return Timing(best(lambda: run([]), repeats), int(measured.stderr.split()[-1]) / 1024, measured.stdout)


def best(work: Callable[[], object], repeats: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    return min(once() for _ in range(repeats))


def table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in [heading, ["---"] * len(heading), *rows]:
        print("| " + " | ".join(row) + " |")
    print(flush=True)
