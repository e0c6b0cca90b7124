"""Times `apolom.check` on 10 million instants in memory, against NumPy written by hand. Install the wheel first."""

import apolom
import numpy as np
from measure import best, table
from workloads import WORKLOADS, Signals, Workload, events, lorenz

INSTANTS = 10_000_000


def against_numpy(work: Workload, signals: Signals) -> tuple[float, float]:
    log = {name: signals[name] for name in ["time", *work.signals]}

    def judge(rule: str) -> apolom.Requirement:
        return apolom.check(f"requirement r: {rule}", log, margin=work.has_margin, max_violations=10)["r"]

    first, last = work.edges[0], INSTANTS - 1 - work.edges[1]
    inside = judge(f"{first} <= Instant() <= {last} -> ({work.rule})")
    expected = work.by_hand(signals)[first : last + 1]
    if inside.margin != expected.min() if work.has_margin else (inside.verdict == "fail") == expected.all():
        raise RuntimeError(f"{work.name}: Apolom disagrees with NumPy")
    return best(lambda: judge(work.rule), 7), best(lambda: work.by_hand(signals).min(), 3)


def main() -> None:
    time = np.arange(INSTANTS, dtype=float)
    logs = {"lorenz": {"time": time, **lorenz(INSTANTS)}, "events": {"time": time, **events(INSTANTS)}}
    rows, ratios = [], []
    for work in WORKLOADS:
        ours, numpy = against_numpy(work, logs[work.log])
        floor = best(lambda: [logs[work.log][name].max() for name in ["time", *work.signals]])  # noqa: B023
        ratios.append(numpy / ours)
        rows.append(
            [work.name, *(f"{seconds * 1000:.0f} ms" for seconds in (ours, floor, numpy)), f"{ratios[-1]:.1f} x"]
        )
    rows.append(["Geometric mean", "", "", "", f"{np.exp(np.mean(np.log(ratios))):.1f} x"])
    table(["Workload", "Apolom", "Reading the arrays once", "NumPy", "Faster by"], rows)


if __name__ == "__main__":
    main()
