"""The programs `apolom` and `instrument`, as the wheel installs them."""

from __future__ import annotations

import signal
import sys

from . import _native


def _arguments(program: str) -> list[str]:
    # Python's own handler would hold Ctrl-C back until the program has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return [program, *sys.argv[1:]]


def apolom() -> int:
    return _native.apolom_main(_arguments("apolom"))


def instrument() -> int:
    return _native.instrument_main(_arguments("instrument"))
