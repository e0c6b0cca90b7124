"""imported.py APOLOM RECORDED: holds imported formulas to RTAMT, which parses them itself, and to Breach's results."""

import json
import math
import random
import re
import subprocess
import sys
from pathlib import Path

import rtamt
from rtamt_margins import by_rtamt


def number(rng):
    """Without brackets, so that the order of operators counts."""
    operands = [rng.choice(["x", "y", "abs(x)", "2.5"]) for _ in range(rng.randint(0, 3))]
    return "".join(f"{operand} {rng.choice('+-*')} " for operand in operands) + rng.choice(["x", "y", "y / 4 * x"])


def formula(rng, depth):
    if depth == 0:
        return f"{number(rng)} {rng.choice(['>', '<', '>=', '<=', '==', '!=='])} {rng.randint(0, 4)}"
    low = rng.randint(0, 2)
    high = low + rng.randint(0, 3)
    bounded = rng.choice([f"[{low},{high}]", f"[{low}s:{high}s]", f"[{low * 1000},{high * 1000}ms]"])
    window = rng.choice([bounded, bounded, ""])
    left, right = (
        rng.choice(["({})", "{}"]).format(formula(rng, below)) for below in (depth - 1, rng.randrange(depth))
    )
    prefix = rng.choice(["always", "G", "eventually", "F", "once", "O", "historically", "H"]) + window
    infix = rng.choice(["until" + window, "U" + window, "since" + window, "S" + window, "unless" + bounded])
    return rng.choice(
        [
            f"{prefix} {left}",
            f"{left} {infix} {right}",
            f"{left} {rng.choice(['and', '&', 'or', '|', '->', 'implies'])} {right}",
            f"{rng.choice(['not', '!', 'prev', 'next', 'sX', 'sY'])} {left}",
            f"{rng.choice(['rise', 'fall'])}({left})",
        ]
    )


def ours(tool, text, time, signals):
    """For each instant, the verdict and the margin."""
    rows = [["time", *signals], *zip(time, *signals.values(), strict=True)]
    Path("l.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    Path("f.stl").write_text(text)
    subprocess.run([sys.argv[1], "import", "f.stl", "--from", tool, "--force"], check=True, capture_output=True)
    rule = Path("f.trio").read_text().split("AtStart() ->")[-1]
    Path("s.trio").write_text("".join(f"requirement r{n}: Instant() == {n} -> {rule}" for n in range(len(time))))
    done = subprocess.run([sys.argv[1], "check", "s.trio", "l.csv", "--margin", "--format=json"], capture_output=True)
    assert done.stdout, (text, done.stderr.decode())
    return [(result["verdict"], result["margin"]) for result in json.loads(done.stdout)["requirements"]]


def compare(text, found, expected, with_margins):
    decided = [(own, theirs) for own, theirs in zip(found, expected, strict=True) if own[0] != "inconclusive"]
    for (verdict, margin), theirs in decided:
        assert theirs == 0 or (verdict == "pass") == (theirs > 0), (text, found, expected)
        is_same = math.isinf(theirs) if margin is None else math.isclose(margin, theirs, abs_tol=1e-12)
        assert is_same or not with_margins, (text, found, expected)
    return len(decided)


with_rtamt, rng = 0, random.Random(2020)
for _ in range(400):
    text, time = formula(rng, rng.randint(1, 3)), list(range(rng.randint(6, 14)))
    signals = {name: [float(rng.choice([-2, -1, 1, 2, 3, 5])) for _ in time] for name in "xy"}
    try:
        expected = by_rtamt(text, time, signals)[: len(time)]
    except rtamt.RTAMTException:
        continue
    # At the ends of a log, RTAMT gives these an infinite margin, where ours is that of the samples.
    has_shift = re.search(r"prev|next|sX|sY", text)
    with_rtamt += compare(text, ours("rtamt", text, time, signals), expected, not has_shift)

with_breach = 0
for case in map(json.loads, Path(sys.argv[2]).read_text().splitlines()):
    text = re.sub(r"\b([xyz])\b", r"\1[t]", re.sub(r"(always|eventually|until)\[", r"\1_[", case["formula"]))
    time = case["time"]
    # Breach interpolates, and holds the last sample beyond the end.
    if time == list(range(len(time))) and not re.search(r"\[[^]]*\.", case["formula"]):
        held = {name: values + values[-1:] * 20 for name, values in case["signals"].items()}
        found = ours("breach", f"f := {text}", list(range(len(time) + 20)), held)
        # At the last instant, Breach's `and` repeats its value from the one before.
        with_breach += compare(text, found[: len(time) - 1], case["robustness"][:-1], True)
assert with_rtamt > 1500 and with_breach > 100, (with_rtamt, with_breach)
print(f"{with_rtamt} instants agree with RTAMT, and {with_breach} with Breach")
