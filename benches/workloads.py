"""The workloads of the oracle's benchmark: each as a spec, as NumPy by hand, and as STL for the peers."""

from collections.abc import Callable
from dataclasses import dataclass, field

import bottleneck
import numpy as np
from numpy.typing import NDArray

Signal = NDArray[np.float64]
Truth = NDArray[np.bool_]
Signals = dict[str, Signal]
A, B = 300, 1000


@dataclass
class Workload:
    name: str
    log: str
    signals: str
    rule: str
    by_hand: Callable[[Signals], Truth | Signal]
    stl: str
    # Instants at the start and at the end whose windows leave the log.
    edges: tuple[int, int] = (0, 0)
    has_margin: bool = False
    # What the peers are given beside the signals.
    extra: Callable[[Signals], Signals] = field(default=lambda _: {})


def lorenz(count: int) -> Signals:
    def steps() -> list[tuple[float, float, float]]:
        x = y = z = 1.0
        rows = []
        for _ in range(count):
            rows.append((x, y, z))
            x, y, z = x + 0.001 * (10 * (y - x)), y + 0.001 * (x * (28 - z) - y), z + 0.001 * (x * y - 8 / 3 * z)
        return rows

    return dict(zip("xyz", np.ascontiguousarray(np.array(steps()).T), strict=True))


def events(count: int) -> Signals:
    """Scopes that q opens and r closes, with requests p and answers s inside, all a few hundred instants apart."""
    random = np.random.default_rng(6)
    signals = {name: np.zeros(count) for name in "pqrs"}
    opens = np.cumsum(random.integers(B, 2 * B, count // B))
    for name, (low, high) in {"q": (0, 1), "p": (1, 50), "s": (A + 50, 2 * A), "r": (2 * A, B)}.items():
        at = opens + random.integers(low, high, len(opens))
        signals[name][at[at < count]] = 1
    return signals


def some(holds: Truth, first: int, last: int) -> Truth:
    """Whether it holds at some offset from first to last."""
    reach = max(abs(first), abs(last)) + 1
    counts = np.cumsum(np.pad(holds, reach), dtype=np.int32)
    found: Truth = counts[reach + last :][: len(holds)] > counts[reach + first - 1 :][: len(holds)]
    return found


def latest(holds: Truth) -> NDArray[np.int32]:
    return np.maximum.accumulate(np.where(holds, np.arange(len(holds), dtype=np.int32), np.int32(-(2**30))))


def since(hold: Truth, goal: Truth, near: int = 0, far: int | None = None) -> Truth:
    witness = latest(goal)
    if near:
        witness = np.pad(witness[:-near], (near, 0), constant_values=-(2**30))
    found = witness >= np.maximum(latest(~hold), 0)
    return found if far is None else found & (np.arange(len(goal), dtype=np.int32) - witness <= far)


def one_step(s: Signals) -> Truth:
    x, y, z = (s[name] for name in "xyz")
    slopes = [(x, 10 * (y - x)), (y, x * (28 - z) - y), (z, x * y - 8 / 3 * z)]
    first, second, third = (np.abs(v[1:] - (v + 0.001 * slope)[:-1]) <= 1e-9 for v, slope in slopes)
    return np.append(first & second & third, True)


def stays_above(s: Signals) -> Truth:
    low = s["y"] <= -100
    return low | ~(some(low, 1000, 1500) | some(low, -1500, -1000))


def response_margin(s: Signals) -> Signal:
    best = bottleneck.move_max(-s["x"][::-1], B + 1, min_count=1)[::-1]
    margin: Signal = np.maximum(15 - s["x"], best)
    return margin


def patterns() -> list[Workload]:
    """The ten Timescales patterns."""
    closes = ("r AND NOT q AND SomP(q)", "((r>0.5) and not(q>0.5) and once(q>0.5))")
    answered = (
        f"((s -> Exists(p, -{B}, -{A})) AND NOT Since(NOT s, p, {B}, inf))",
        f"(((s>0.5) -> once[{A},{B}](p>0.5)) and not((not(s>0.5)) since[{B},inf] (p>0.5)))",
    )
    recent = (f"Exists(q, -{B}, 0)", f"once[0,{B}](q>0.5)")

    def pattern(name: str, signals: str, rule: str, stl: str, by_hand: Callable[..., Truth]) -> Workload:
        def on_truths(s: Signals) -> Truth:
            return by_hand(*(s[signal] != 0 for signal in signals))

        return Workload(f"W6 {name}", "events", signals, rule, on_truths, stl, (B, 0))

    def is_open(q: Truth, r: Truth) -> Truth:
        return ~(r & ~q & np.logical_or.accumulate(q))

    def answer(p: Truth, s: Truth) -> Truth:
        return (~s | some(p, -B, -A)) & ~since(~s, p, B)

    found = []
    for name, rule, stl, hold in [
        ("Absent", "NOT p", "(not(p>0.5))", np.logical_not),
        ("Always", "p", "(p>0.5)", np.asarray),
    ]:
        found += [
            pattern(
                f"{name}AQ",
                "pq",
                f"{recent[0]} -> Since({rule}, q)",
                f"{recent[1]} -> ({stl} since (q>0.5))",
                lambda p, q, hold=hold: ~some(q, -B, 0) | since(hold(p), q),
            ),
            pattern(
                f"{name}BR",
                "pr",
                f"r -> Lasted({rule}, {B})",
                f"(r>0.5) -> historically[0,{B}]{stl}",
                lambda p, r, hold=hold: ~r | ~some(~hold(p), -B, 0),
            ),
            pattern(
                f"{name}BQR",
                "pqr",
                f"{closes[0]} -> Since({rule}, q, {A}, {B})",
                f"{closes[1]} -> ({stl} since[{A},{B}] (q>0.5))",
                lambda p, q, r, hold=hold: is_open(q, r) | since(hold(p), q, A, B),
            ),
        ]
    return [
        *found,
        pattern("RecurGLB", "p", f"Exists(p, -{B}, 0)", f"once[0,{B}](p>0.5)", lambda p: some(p, -B, 0)),
        pattern(
            "RecurBQR",
            "pqr",
            f"{closes[0]} -> Since(Exists(p OR q, -{B}, 0), q)",
            f"{closes[1]} -> ((once[0,{B}]((p>0.5) or (q>0.5))) since (q>0.5))",
            lambda p, q, r: is_open(q, r) | since(some(p | q, -B, 0), q),
        ),
        pattern("RespondGLB", "ps", answered[0], answered[1], answer),
        pattern(
            "RespondBQR",
            "pqrs",
            f"{closes[0]} -> Since({answered[0]}, q)",
            f"{closes[1]} -> ({answered[1]} since (q>0.5))",
            lambda p, q, r, s: is_open(q, r) | since(answer(p, s), q),
        ),
    ]


# RTAMT misreads arithmetic unless every operation has its brackets.
SLOPES = {"x": "(10 * (y - x))", "y": "((x * (28 - z)) - y)", "z": "((x * y) - ((8 / 3) * z))"}
RESPONSE = (f"x > 15 -> Exists(x < 0, 0, {B})", f"(x>15) -> eventually[0,{B}](x<0)")
WORKLOADS = [
    Workload(
        "W1 three equations",
        "lorenz",
        "xyz",
        " AND ".join(f"abs(Next({v}) - ({v} + 0.001 * {slope})) <= 1e-9" for v, slope in SLOPES.items()),
        one_step,
        " and ".join(f"(abs(n{v} - ({v} + (0.001 * {slope}))) <= 0.000000001)" for v, slope in SLOPES.items()),
        (0, 1),
        extra=lambda s: {f"n{v}": np.roll(s[v], -1) for v in "xyz"},
    ),
    Workload(
        "W2 two windows",
        "lorenz",
        "y",
        "y > -100 -> Lasting(y > -100, 1000, 1500) AND Lasting(y > -100, -1500, -1000)",
        stays_above,
        "(y > -100) -> (always[1000,1500](y > -100) and historically[1000,1500](y > -100))",
        (1500, 1500),
    ),
    Workload(
        "W3 response",
        "lorenz",
        "x",
        RESPONSE[0],
        lambda s: (s["x"] <= 15) | some(s["x"] < 0, 0, B),
        RESPONSE[1],
        (0, B),
    ),
    Workload(
        "W4 until",
        "lorenz",
        "xz",
        f"Until(z > 10, x < 0, 0, {B})",
        lambda s: since(s["z"][::-1] > 10, s["x"][::-1] < 0, 0, B)[::-1],
        f"(z>10) until[0,{B}] (x<0)",
        (0, B),
    ),
    Workload(
        "W4 since",
        "lorenz",
        "xz",
        f"Since(z > 10, x < 0, 0, {B})",
        lambda s: since(s["z"] > 10, s["x"] < 0, 0, B),
        f"(z>10) since[0,{B}] (x<0)",
        (B, 0),
    ),
    Workload("W5 margin", "lorenz", "x", RESPONSE[0], response_margin, RESPONSE[1], (0, B), has_margin=True),
    *patterns(),
]
