"""The margin of a formula at each instant, as RTAMT parses and computes it."""

import rtamt


def by_rtamt(text, time, signals):
    spec = rtamt.StlDiscreteTimeOfflineSpecification()
    for name in signals:
        spec.declare_var(name, "float")
    spec.spec = text
    spec.parse()
    return [value for _, value in spec.evaluate({"time": time, **{name: list(signals[name]) for name in signals}})]
