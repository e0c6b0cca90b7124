"""One function for each command. A keyword argument means what the flag of that name does."""

from __future__ import annotations

import json
import os
import sys
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, Union

from . import _native
from ._native import Error
from ._results import CheckResult, Copy, Result, RunResult, SearchResult, Signal

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from typing_extensions import Unpack

AnyPath = Union[str, "os.PathLike[str]"]


class Warning(UserWarning):
    """Something that the programs print as a warning, such as a guess at a log's time."""


class _Reading(TypedDict, total=False):
    time: str
    time_unit: Literal["s", "ms", "us", "ns", "min", "h", "d"]
    time_format: str
    header_line: int
    separator: str
    decimal_mark: str
    signals: Mapping[str, str | Mapping[str, str | float]]
    prefix: bool


class _Judging(TypedDict, total=False):
    constants: Mapping[str, object]
    only: str | Sequence[str]
    margin: bool
    strict: bool
    require_decided: bool
    fail_on: str | Sequence[str]
    max_violations: int
    plots: bool


class _Checking(_Reading, _Judging, total=False):
    end_time: float
    waivers: AnyPath
    requirements: AnyPath | Sequence[AnyPath]


class _Simulating(_Judging, total=False):
    jobs: int
    force: bool
    simulator: AnyPath
    timeout: float


class _Running(_Simulating, total=False):
    cases: str | Sequence[str]
    requirements: AnyPath | Sequence[AnyPath]


class _Searching(_Simulating, total=False):
    goal: Literal["violate", "cover", "kill"]
    budget: int
    seed: int
    save: AnyPath


class _Loading(_Reading, total=False):
    only: str | Sequence[str]


def _listed(given: object) -> list[Any]:
    return list(given) if isinstance(given, (list, tuple, set)) else [given]


def _is_path(given: object) -> bool:
    return isinstance(given, (str, os.PathLike))


def _as_python(value: Any) -> object:  # noqa: ANN401
    """NumPy's values and paths, as JSON takes them."""
    return value.tolist() if hasattr(value, "tolist") else os.fspath(value)


def _spelt(constant: object) -> str:
    """A constant as a spec would write it."""
    value = _as_python(constant) if hasattr(constant, "tolist") else constant
    if not isinstance(value, (list, tuple)):
        return str(value)
    separator = "; " if any(isinstance(row, (list, tuple)) for row in value) else ", "
    return "[" + separator.join(_spelt(item).strip("[]") for item in value) + "]"


def _as_json(given: Mapping[str, Any], allowed: type) -> str:
    unknown = given.keys() - allowed.__annotations__.keys()
    if unknown:
        raise TypeError(f"there is no option {min(unknown)!r}; the options are {', '.join(allowed.__annotations__)}")
    options = {name: value for name, value in given.items() if value is not None}
    for name in options.keys() & {"only", "cases", "fail_on", "requirements"}:
        options[name] = _listed(options[name])
    options["constants"] = {name: _spelt(value) for name, value in options.get("constants", {}).items()}
    options.setdefault("plots", "ipykernel" in sys.modules)
    return json.dumps(options, default=_as_python, allow_nan=False)


def _warn(messages: Iterable[str]) -> None:
    for message in messages:
        warnings.warn(message, Warning, stacklevel=3)


def check(spec: AnyPath | Sequence[AnyPath], logs: object, **options: Unpack[_Checking]) -> CheckResult:
    """Judges the logs of one run.

    A `str` is the text of a spec, and a `Path` is its file. `logs` is a path, a mapping of names to arrays, a table
    of pandas, pyarrow or Polars, or a list of those. A failed requirement is a verdict, and bad input an `Error`.
    """
    texts = [text for text in _listed(spec) if isinstance(text, str)]
    files = [os.fspath(file) for file in _listed(spec) if not isinstance(file, str)]
    for text in texts:
        if text.endswith(".trio") and ":" not in text[2:]:
            raise Error(f"error: a `str` is the text of a spec\n = help: for the file, write Path({text!r})")
    if not _listed(logs):
        raise Error("error: no log is given")
    paths = [os.fspath(log) for log in _listed(logs) if _is_path(log)]
    in_memory = [log for log in _listed(logs) if not _is_path(log)]
    tables, skipped = [], []
    if in_memory:
        # Imported here, so that files need no NumPy.
        from ._tables import Converter

        converter = Converter(in_memory)
        tables, skipped = converter.tables, converter.skipped
        if converter.unfinished and not options.get("prefix"):
            raise Error(
                f"error: `{converter.unfinished[0]}` is from an unfinished log\n"
                " = help: pass prefix=True to judge it as far as it goes"
            )
        _warn(converter.warnings)
    try:
        result = CheckResult(_native.check(texts, files, paths, tables, _as_json(options, _Checking)))
    except Error as error:
        meant = [name for name in skipped if f"`{name}`" in str(error) or "holds no signal\n" in str(error)]
        error.args = (str(error) + "".join(f"\n = help: `{name}` holds neither numbers nor text" for name in meant),)
        raise
    _warn(result.warnings)
    return result


def run(project: AnyPath = ".", **options: Unpack[_Running]) -> RunResult:
    """Instruments, simulates and judges the cases of a project, given by its file or folder."""
    result = RunResult(_native.run(os.fspath(project), _as_json(options, _Running)))
    _warn(result.warnings)
    return result


def search(project: AnyPath = ".", **options: Unpack[_Searching]) -> SearchResult:
    """Looks for inputs that break requirements, hit covers or kill mutants."""
    result = SearchResult(_native.search(os.fspath(project), _as_json(options, _Searching)))
    _warn(result.warnings)
    return result


def instrument(
    model: AnyPath, mapping: AnyPath, output: AnyPath | None = None, *, path: AnyPath | Sequence[AnyPath] = ()
) -> Copy:
    """Writes a copy of the model that logs the mapped signals. `path` has the folders of what the model refers to."""
    folders = [os.fspath(folder) for folder in _listed(path)]
    copy = None if output is None else os.fspath(output)
    report = json.loads(_native.instrument(os.fspath(model), os.fspath(mapping), copy, folders))
    _warn(report["warnings"])
    _warn(f"skipped output {own['port']} of {own['block']}: {own['reason']}" for own in report["skipped"])
    return Copy(Path(report["model"]), Path(report["manifest"]), [signal["name"] for signal in report["signals"]])


def read(logs: AnyPath | Sequence[AnyPath], **options: Unpack[_Loading]) -> dict[str, Signal]:
    """Loads the signals of a run, or `only` some, from any log that Apolom reads."""
    import numpy as np

    found, messages = _native.read([os.fspath(log) for log in _listed(logs)], _as_json(options, _Loading))
    _warn(messages)
    times = {id(own["time"]): np.frombuffer(own["time"]) for own in found if own["time"] is not None}
    signals = {}
    for own in found:
        values: Any = np.frombuffer(own["values"])
        if own["is_complex"]:
            real, imaginary = np.split(values, 2)
            values = real + 1j * imaginary
        if own["texts"] is not None:
            values = np.array(own["texts"], dtype=object)[values.astype(np.intp)]
        values = values.reshape((-1, *own["shape"]), order="F")
        signals[own["name"]] = Signal(times.get(id(own["time"])), values, own["unit"], own["is_unfinished"])
    return signals


def assert_passes(result: Result) -> None:
    """Fails, with the report as a terminal shows it, unless the program would exit with 0."""
    __tracebackhide__ = True
    if not isinstance(result, Result):
        raise TypeError("assert_passes takes the result of check, run or search")
    if not result:
        raise AssertionError(f"\n{result!r}")
