"""Sets `apolom search` against psy-taliro on the 16 ARCH-COMP requirements of the transmission and the chasing cars.

All three searchers run the program `arch/plants.rs`. psy-taliro's optimisers steer by the usual robustness of STL.
"""

import argparse
import functools
import json
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bottleneck
import numpy as np
from measure import APOLOM, ROOT, best, build, table
from numpy.typing import NDArray
from staliro import Sample
from staliro.optimizers import DualAnnealing, Optimizer, UniformRandom
from staliro.signals import Interval

BUDGET = 300
HOLD = 5
Signal = NDArray[np.float64]
Log = dict[str, Signal]


@dataclass(frozen=True)
class Problem:
    plant: str
    spec: Path
    stop_time: int
    most_throttle: int
    most_brake: int

    @property
    def pieces(self) -> int:
        return -(-self.stop_time // HOLD)


TRANSMISSION = Problem("transmission", ROOT / "benches/arch/transmission.trio", 33, 100, 325)
CARS = Problem("cars", ROOT / "models/cars/spec.trio", 100, 1, 1)


def always(log: Log, first: float, last: float, value: Signal) -> Signal:
    step = log["time"][1]
    start, end = int(np.ceil(first / step - 1e-9)), int(last / step + 1e-9)
    padded = np.concatenate([value, np.full(end, np.inf)])
    least: Signal = bottleneck.move_min(padded, end - start + 1)[end:]
    return least


def eventually(log: Log, first: float, last: float, value: Signal) -> Signal:
    return -always(log, first, last, -value)


def keeps(gear: int, log: Log) -> Signal:
    # A band of 0.5 around the gear, without which the robustness of a violation would be 0 and go unnoticed.
    is_in = 0.5 - np.abs(log["gear"] - gear)
    enters = np.minimum(-is_in, eventually(log, 0.001, 0.1, is_in))
    return always(log, 0, 30, np.maximum(-enters, eventually(log, 0.001, 0.1, always(log, 0, 2.5, is_in))))


def slow(limits: list[tuple[int, int]], log: Log) -> Signal:
    stays_slow = np.min([always(log, 0, seconds, speed - log["speed"]) for seconds, speed in limits], axis=0)
    holds: Signal = np.maximum(-always(log, 0, 30, 3000 - log["rpm"]), stays_slow)
    return holds


def gap(log: Log, car: int) -> Signal:
    return log[f"y{car + 1}"] - log[f"y{car}"]


def cc3(log: Log) -> Signal:
    return always(
        log, 0, 80, np.maximum(always(log, 0, 20, 20 - gap(log, 1)), eventually(log, 0, 20, gap(log, 4) - 40))
    )


def cc5(log: Log) -> Signal:
    follows = np.maximum(-always(log, 0, 5, gap(log, 1) - 9), always(log, 5, 20, gap(log, 4) - 9))
    return always(log, 0, 72, eventually(log, 0, 8, follows))


ROBUSTNESS: dict[str, Callable[[Log], Signal]] = {
    "AT1": lambda log: always(log, 0, 20, 120 - log["speed"]),
    "AT2": lambda log: always(log, 0, 10, 4750 - log["rpm"]),
    **{f"AT5{gear}": functools.partial(keeps, gear) for gear in range(1, 5)},
    "AT6a": functools.partial(slow, [(4, 35)]),
    "AT6b": functools.partial(slow, [(8, 50)]),
    "AT6c": functools.partial(slow, [(20, 65)]),
    "AT6abc": functools.partial(slow, [(4, 35), (8, 50), (20, 65)]),
    "CC1": lambda log: always(log, 0, 100, 40 - gap(log, 4)),
    "CC2": lambda log: always(log, 0, 70, eventually(log, 0, 30, gap(log, 4) - 15)),
    "CC3": cc3,
    "CC4": lambda log: always(log, 0, 65, eventually(log, 0, 30, always(log, 0, 5, gap(log, 4) - 8))),
    "CC5": cc5,
    "CCx": lambda log: always(log, 0, 50, np.min([gap(log, car) for car in range(1, 5)], axis=0) - 7.5),
}


def problem_of(requirement: str) -> Problem:
    return TRANSMISSION if requirement.startswith("AT") else CARS


@functools.lru_cache(maxsize=BUDGET * 10)
def simulate(folder: Path, problem: Problem, values: tuple[float, ...]) -> Log:
    pedals = list(zip(values[: problem.pieces], values[problem.pieces :], strict=True))
    times = [*range(0, problem.stop_time, HOLD), problem.stop_time]
    rows = [
        f"{time},{throttle},{brake}\n" for time, (throttle, brake) in zip(times, [*pedals, pedals[-1]], strict=True)
    ]
    (folder / "stimuli.csv").write_text("time,throttle,brake\n" + "".join(rows))
    subprocess.run([folder / "plants", problem.plant, folder / "stimuli.csv", folder / "log.csv"], check=True)
    heading, body = (folder / "log.csv").read_text().split("\n", 1)
    names = heading.split(",")
    columns = np.array(body.replace(",", " ").split(), dtype=float).reshape(-1, len(names)).T
    return dict(zip(names, columns, strict=True))


class Ended(Exception):
    """The first violation has come, or the budget is spent. Dual annealing would finish its round first."""


@dataclass
class Objective:
    folder: Path
    requirement: str
    simulations: int = 0
    has_found: bool = False

    def eval_sample(self, sample: Sample) -> float:
        log = simulate(self.folder, problem_of(self.requirement), tuple(map(float, sample.values)))
        robustness = float(ROBUSTNESS[self.requirement](log)[0])
        self.simulations += 1
        self.has_found = robustness < 0
        if self.has_found or self.simulations == BUDGET:
            raise Ended
        return robustness

    def eval_samples(self, samples: Iterable[Sample]) -> list[float]:
        return [self.eval_sample(sample) for sample in samples]


def by_peer(
    optimiser: type[UniformRandom[float] | DualAnnealing], folder: Path, requirement: str, seed: int
) -> int | None:
    """How many simulations the first violation took, if one was found."""
    problem = problem_of(requirement)
    bounds = [Interval(0, most) for most in (problem.most_throttle, problem.most_brake) for _ in range(problem.pieces)]
    objective = Objective(folder, requirement)
    try:
        optimiser(min_cost=0.0).optimize(objective, Optimizer.Params(seed, BUDGET, bounds))
    except Ended:
        pass
    return objective.simulations if objective.has_found else None


def search(folder: Path, problem: Problem, *options: str) -> dict[str, Any]:
    (folder / "apolom.toml").write_text(f"""
        simulator.command = ["./plants", "{problem.plant}", "{{stimuli}}", "{{logs}}/log.csv"]
        specs = {json.dumps(str(problem.spec))}
        stop_time = {problem.stop_time}
        [[search]]
        name = "pedals"
        stimuli.throttle = {{ range = [0, {problem.most_throttle}], every = {HOLD} }}
        stimuli.brake = {{ range = [0, {problem.most_brake}], every = {HOLD} }}
        """)
    done = subprocess.run([APOLOM, "search", folder, "--format=json", *options], capture_output=True, text=True)
    if done.returncode > 1:
        raise RuntimeError(done.stderr + done.stdout)
    report: dict[str, Any] = json.loads(done.stdout)
    return report


def by_apolom(folder: Path, requirement: str, seed: int) -> int | None:
    options = ["--only", requirement, "--seed", str(seed), "--budget", str(BUDGET)]
    [target] = search(folder, problem_of(requirement), *options)["targets"]
    return int(target["simulations"]) if target["found"] else None


def own_work(folder: Path, problem: Problem, signal: str) -> list[str]:
    """A search that finds nothing, one simulation at a time, less the time of the program by itself."""
    (folder / "safe.trio").write_text(f"requirement safe: AtStart() -> Lasts(Exists({signal} < 1e3, 0, 5s), 25s)")
    safe = Problem(problem.plant, folder / "safe.trio", problem.stop_time, problem.most_throttle, problem.most_brake)
    start = time.perf_counter()
    simulations = search(folder, safe, "-j", "1")["simulations"]
    trial = (time.perf_counter() - start) / simulations
    simulate.__wrapped__(folder, problem, (problem.most_throttle / 2,) * 2 * problem.pieces)
    alone: list[str | Path] = [folder / "plants", problem.plant, folder / "stimuli.csv", folder / "log.csv"]
    program = best(lambda: subprocess.run(alone, check=True), 50)
    return [problem.plant, *(f"{seconds * 1000:.1f} ms" for seconds in (trial, program, trial - program))]


def main() -> None:
    searchers: dict[str, Callable[[Path, str, int], int | None]] = {
        "apolom": by_apolom,
        "random": functools.partial(by_peer, UniformRandom),
        "annealing": functools.partial(by_peer, DualAnnealing),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--only", nargs="+", choices=searchers, default=list(searchers))
    arguments = parser.parse_args()
    if "apolom" in arguments.only:
        build()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = ROOT / "benches/arch/plants.rs"
        subprocess.run(
            ["rustc", "-O", "--edition=2024", "-Cstrip=symbols", source, "-o", folder / "plants"], check=True
        )
        totals = dict.fromkeys(arguments.only, 0.0)
        rows = []
        for requirement in ROBUSTNESS:
            row = [requirement]
            for searcher in arguments.only:
                counts = [searchers[searcher](folder, requirement, seed) for seed in range(1, arguments.seeds + 1)]
                mean = sum(count or BUDGET for count in counts) / arguments.seeds
                totals[searcher] += mean
                row.append(f"{sum(count is not None for count in counts)}, {mean:.0f}")
            rows.append(row)
        table(
            ["Seeds that find it, simulations", *totals],
            [*rows, ["All", *(f"{total:.0f}" for total in totals.values())]],
        )
        if "apolom" in arguments.only:
            rows = [own_work(folder, TRANSMISSION, "speed"), own_work(folder, CARS, "y5 - y4")]
            table(["Plant", "A trial", "The program", "Apolom's own work"], rows)


if __name__ == "__main__":
    main()
