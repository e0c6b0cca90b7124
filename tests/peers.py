"""peers.py APOLOM [FOLDER]: compares with SENTIL and RTAMT on random formulas, or with recorded results in FOLDER."""

import json
import math
import random
import re
import subprocess
import sys
from pathlib import Path

import sentil
from rtamt_margins import by_rtamt

WINDOWED = {"always": "Lasting", "eventually": "Exists", "historically": "Lasting", "once": "Exists"}


def formula(rng, depth):
    if depth == 0:
        return f"({rng.choice('xy')} {rng.choice(['>', '<', '>=', '<='])} {rng.randint(0, 4)}.5)"
    a, b, low = formula(rng, depth - 1), formula(rng, rng.randrange(depth)), rng.randint(0, 2)
    window = f"[{low},{low + rng.randint(0, 3)}]"
    shapes = [f"(not {a})", f"({a} and {b})", f"({a} or {b})", f"({a} -> {b})"]
    shapes += [f"({name}{window}{a})" for name in WINDOWED] + [f"({a} {op}{window} {b})" for op in ("until", "since")]
    return rng.choice(shapes)


def translate(stl):
    """STL as those tools write it, from the innermost parentheses outwards. Done parts use braces meanwhile."""

    def operator(match):
        name, low, high, operand = match.groups()
        bounds = f"{low}s,{high}s" if name in ("always", "eventually") else f"-{high}s,-{low}s"
        return f"{{{WINDOWED[name]}{{{operand},{bounds}}}}}"

    stl = f"({stl})"
    while "(" in stl:
        start = stl.rindex("(")
        end = stl.index(")", start)
        inner = stl[start + 1 : end]
        if binary := re.fullmatch(r"(.*) (until|since)\[(.*?),(.*?)\] (.*)", inner):
            inner = f"{binary[2]}{{{binary[1]},{binary[5]},{binary[3]}s,{binary[4]}s}}"
        before, done = stl[:start], f"{{{inner}}}"
        if unary := re.search(rf"({'|'.join(WINDOWED)})\[([^]]*),([^]]*)\]$", before):
            before, done = (
                before[: unary.start()],
                operator(re.match("(.*)@(.*)@(.*)@(.*)", "@".join([*unary.groups(), done]))),
            )
        stl = before + done + stl[end + 1 :]
    return stl.replace("{", "(").replace("}", ")")


def ours(stl, time, signals):
    """For each instant, the verdict and the margin."""
    rows = [["time", *signals], *zip(time, *signals.values(), strict=True)]
    Path("l.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    Path("s.trio").write_text(
        "".join(f"requirement r{n}: Instant() == {n} -> {translate(stl)}\n" for n in range(len(time)))
    )
    done = subprocess.run(
        [sys.argv[1], "check", "s.trio", "l.csv", "--margin", "--format", "json"], capture_output=True
    )
    assert done.stdout, done.stderr.decode()
    return [(result["verdict"], result["margin"]) for result in json.loads(done.stdout)["requirements"]]


def compare(stl, found, expected):
    decided = [(ours, theirs) for ours, theirs in zip(found, expected, strict=False) if ours[0] != "inconclusive"]
    for (verdict, margin), theirs in decided:
        assert margin == theirs or margin is None and math.isinf(theirs), (stl, found, expected)
        assert theirs == 0 or (verdict == "pass") == (theirs > 0), (stl, found, expected)
    return len(decided)


def by_sentil(stl, time, signals):
    return list(sentil.Formula.parse(stl).robustness_signal(sentil.Trace(time, signals)))


compared, rng = 0, random.Random(2014)
if len(sys.argv) == 2:
    for _ in range(400):
        stl, time = formula(rng, rng.randint(1, 3)), list(range(rng.randint(2, 14)))
        signals = {name: [float(rng.randint(-1, 6)) for _ in time] for name in "xy"}
        found = ours(stl, time, signals)
        compared += sum(compare(stl, found, peer(stl, time, signals)) for peer in (by_sentil, by_rtamt))
else:
    for line in [line for path in Path(sys.argv[2]).glob("*.jsonl") for line in path.read_text().splitlines()]:
        case = json.loads(line)
        stl, time, signals, recorded = case["formula"], case["time"], case["signals"], case["robustness"]
        # These tools interpolate between samples, so only their pointwise results on whole steps are comparable.
        is_pointwise = by_sentil(stl, time, signals)[: len(recorded)] == recorded
        if is_pointwise and time == list(range(len(time))) and not re.search(r"\[[^]]*\.", stl):
            compared += compare(stl, ours(stl, time, signals), recorded)
assert compared > 50, compared
print(f"{compared} instants agree")
