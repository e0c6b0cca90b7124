"""Apolom tells whether a simulation, a test bench or a flight meets its requirements.

>>> import apolom
>>> result = apolom.check("requirement limit: speed < 120", {"time": [0, 1], "speed": [80, 130]})
>>> result.verdict, result["limit"].violations[0].start_time
('fail', 1.0)
"""

from ._commands import Warning, assert_passes, check, instrument, read, run, search
from ._native import VERSION as __version__
from ._native import Error
from ._results import Case, CheckResult, Copy, Cover, Requirement, RunResult, SearchResult, Signal, Target, Violation

__all__ = [
    "Case",
    "CheckResult",
    "Copy",
    "Cover",
    "Error",
    "Requirement",
    "RunResult",
    "SearchResult",
    "Signal",
    "Target",
    "Violation",
    "Warning",
    "__version__",
    "assert_passes",
    "check",
    "instrument",
    "read",
    "run",
    "search",
]
