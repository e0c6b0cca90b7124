"""Results as objects. Their fields are named as the keys of the JSON reports."""

from __future__ import annotations

import json
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

if TYPE_CHECKING:
    from collections.abc import Iterable
    from pathlib import Path

    import numpy as np
    from _typeshed import DataclassInstance
    from numpy.typing import NDArray

    from ._native import Report

Verdict = Literal["pass", "vacuous", "inconclusive", "fail"]
Record = TypeVar("Record", bound="DataclassInstance")
Item = TypeVar("Item", bound="_Identified")


class _Identified(Protocol):
    @property
    def id(self) -> str: ...


def _record(kind: type[Record], keys: dict[str, Any], **converted: object) -> Record:
    """JSON leaves out some keys that have no value."""
    return kind(**{**{field.name: keys.get(field.name) for field in fields(kind)}, **converted})


def _with_id(items: Iterable[Item], id: str) -> Item:
    by_id = {item.id: item for item in items}
    if id not in by_id:
        raise KeyError(f"there is no {id!r} among {list(by_id)}")
    return by_id[id]


@dataclass(frozen=True)
class Violation:
    """Neighbouring instants at which a requirement is broken in one way. `first` and `last` count instants from 0."""

    kind: str
    start_time: float
    end_time: float
    first: int
    last: int
    waived: bool


@dataclass(frozen=True)
class Requirement:
    """It is true if its verdict is `pass`. `violations` has the first ones only, and `violation_count` counts all."""

    id: str
    verdict: Verdict
    description: str
    undecided_because: str | None
    margin: float | None
    margin_time: float | None
    violation_count: int
    violations: list[Violation]
    instants: int
    triggered: int
    undecided: int
    open_triggers: int

    def __bool__(self) -> bool:
        return self.verdict == "pass"


@dataclass(frozen=True)
class Cover:
    """It is true if it was hit."""

    id: str
    hit: bool
    first_time: float | None

    def __bool__(self) -> bool:
        return self.hit


class _Verdicts:
    """What the logs of one run show. `verdicts[id]` is one requirement."""

    verdict: Verdict
    requirements: list[Requirement]
    covers: list[Cover]
    measures: dict[str, float | None]

    def _read_check(self, keys: dict[str, Any]) -> None:
        self.requirements = []
        for requirement in keys.get("requirements", []):
            violations = [
                _record(Violation, violation, waived=violation.get("waived", False))
                for violation in requirement["violations"]
            ]
            self.requirements.append(_record(Requirement, requirement, violations=violations))
        self.covers = [_record(Cover, cover) for cover in keys.get("covers", [])]
        values = {measure["id"]: measure["value"] for measure in keys.get("measures", [])}
        self.measures = {id: None if value is None else float(value) for id, value in values.items()}

    def __getitem__(self, id: str) -> Requirement:
        return _with_id(self.requirements, id)


class Result:
    """It is true if the program would exit with 0. It prints as in a terminal, and shows as a page in a notebook."""

    exit_code: int
    warnings: list[str]

    def __init__(self, report: Report) -> None:
        self._report = report
        self.exit_code = report.exit_code
        self.warnings = report.warnings

    def __bool__(self) -> bool:
        return self.exit_code == 0

    def __repr__(self) -> str:
        return self._report.text().rstrip()

    def to_dict(self) -> dict[str, Any]:
        """Every detail, as `--format json` prints it."""
        keys: dict[str, Any] = json.loads(self._report.json())
        return keys

    def to_junit(self) -> str:
        return self._report.junit()

    def to_html(self) -> str:
        """The page of `--html`. It has plots if the call had `plots=True`."""
        return self._report.html()

    def _repr_html_(self) -> str:
        from html import escape

        # A frame keeps the page's styles apart from the notebook's.
        style = "width: 100%; height: 40em; border: 0; resize: vertical"
        return f'<div><iframe title="Apolom" style="{style}" srcdoc="{escape(self.to_html())}"></iframe></div>'


class CheckResult(Result, _Verdicts):
    """The result of `check`. `result[id]` is one requirement."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        keys = self.to_dict()
        self.verdict = keys["verdict"]
        self._read_check(keys)


class Case(_Verdicts):
    """One case of a project. It is true if its verdict is `pass`. If its simulation failed, it has no requirements."""

    name: str

    def __init__(self, keys: dict[str, Any]) -> None:
        self.name = keys["name"]
        self.verdict = keys["verdict"]
        self._read_check(keys.get("check") or {})

    def __bool__(self) -> bool:
        return self.verdict == "pass"

    def __repr__(self) -> str:
        return f"<Case {self.name!r}: {self.verdict}>"


class RunResult(Result):
    """The result of `run`. `result[name]` is one case."""

    verdict: Verdict
    cases: list[Case]

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        keys = self.to_dict()
        self.verdict = keys["verdict"]
        self.cases = [Case(case) for case in keys["cases"]]

    def __getitem__(self, name: str) -> Case:
        return {case.name: case for case in self.cases}[name]


@dataclass(frozen=True)
class Target:
    """What a search looked for. `case` is the find, as text to append to the project file."""

    id: str
    kind: str
    found: bool
    simulations: int
    margin: float | None
    doubt: str | None
    case: str | None


class SearchResult(Result):
    """The result of `search`. `result[id]` is one target."""

    targets: list[Target]

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        targets = self.to_dict()["targets"]
        self.targets = [_record(Target, keys, case=(keys.get("find") or {}).get("case")) for keys in targets]

    def __getitem__(self, id: str) -> Target:
        return _with_id(self.targets, id)


@dataclass(frozen=True)
class Copy:
    """What `instrument` wrote, and the names of the signals that it logs."""

    model: Path
    manifest: Path
    signals: list[str]


@dataclass(frozen=True, eq=False)
class Signal:
    """`values` has a row for each stamp of `time`, which is in seconds, or is `None` if the log has none."""

    time: NDArray[np.float64] | None
    values: NDArray[Any]
    unit: str | None = None
    # Its log was cut short, so `check` needs `prefix=True`.
    unfinished: bool = False
