"""Turns mappings and the tables of pandas, pyarrow and Polars into plain NumPy arrays, copying as little as it can."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Error
from ._results import Signal

Array = NDArray[Any]
# A column that has no sample in so many last rows, and in most of its table, gets a warning.
MANY_NULLS = 20


@dataclass
class Column:
    name: str
    values: Array
    # True where a row has no sample.
    nulls: Array | None = None
    # If there are any, the values are indices into them.
    texts: list[str] | None = None
    # For dates: they had a time zone, and are now in UTC.
    has_zone: bool = False


@dataclass
class Table:
    name: str
    columns: list[Column] = field(default_factory=list)
    # In seconds. Without it, the time is looked for among the columns.
    time: Array | None = None


class Converter:
    def __init__(self, sources: Sequence[object]) -> None:
        self.tables: list[Table] = []
        # The names of the columns that hold neither numbers nor text.
        self.skipped: list[str] = []
        self.unfinished: list[str] = []
        self.warnings: list[str] = []
        for source in sources:
            self._add(source)
        self._turn_dates_into_seconds()

    def _add(self, source: object) -> None:
        # Signals with the same stamps share a table, so that their rows stay instants.
        by_time: dict[int | None, Table] = {}
        for name, values in _named_columns(source):
            time = values.time if isinstance(values, Signal) else None
            key = None if time is None else id(time)
            if key not in by_time:
                by_time[key] = Table(f"table {len(self.tables) + 1}", time=None if time is None else _stamps(time))
                self.tables.append(by_time[key])
            columns = _columns(str(name), values.values if isinstance(values, Signal) else values)
            by_time[key].columns += columns
            if not columns:
                self.skipped.append(str(name))
            if isinstance(values, Signal) and values.unfinished:
                self.unfinished.append(str(name))
            if any(map(_ends_early, columns)):
                self.warnings.append(f"`{name}` is null in the later half of its rows, so its last value holds there")
        if not by_time:
            raise Error("error: a table has no columns")

    def _turn_dates_into_seconds(self) -> None:
        """The dates of all tables count from one moment, so that they keep their order."""
        columns = [column for table in self.tables for column in table.columns]
        dated: list[Column] = []
        for table in self.tables:
            dated += [column for column in table.columns if column.values.dtype.kind == "M"][:1]
        if len({column.has_zone for column in dated}) > 1:
            raise Error(
                "error: the dates of only some tables have a time zone\n = help: give all one, with tz_localize"
            )
        if 0 < len(dated) < len(self.tables):
            self.warnings.append("only some tables have dates, so their earliest is taken for time 0 of the others")
        first_dates = [column.values[:1] for column in dated]
        known = [dates[0] for dates in first_dates if len(dates) and not np.isnat(dates[0])]
        origin = min(known, default=np.datetime64(0, "s"))
        for column in columns:
            if column.values.dtype.kind in "Mm":
                durations = column.values - origin if column.values.dtype.kind == "M" else column.values
                column.values = durations / np.timedelta64(1, "s")
                column.name += " [s]"


def _ends_early(column: Column) -> bool:
    half = len(column.values) // 2
    return column.nulls is not None and half >= MANY_NULLS and bool(column.nulls[half:].all())


def _stamps(time: object) -> Array:
    stamps = np.asarray(time)
    if stamps.ndim != 1 or stamps.dtype.kind not in "fiu":
        raise TypeError("the time of a Signal must be a vector of seconds")
    return np.asarray(stamps, dtype=float)


def _library_of(value: object) -> str:
    libraries = [kind.__module__.split(".")[0] for kind in type(value).__mro__]
    return next((library for library in libraries if library in ("pandas", "pyarrow", "polars")), "")


def _named_columns(source: Any) -> Iterator[tuple[object, object]]:  # noqa: ANN401
    library = _library_of(source)
    if isinstance(source, Mapping):
        yield from source.items()
    elif library == "pandas":
        frame = source.to_frame() if source.ndim == 1 else source
        index = frame.index
        if index.dtype.kind in "Mm":
            yield "time", index
        elif index.name is not None and index.name not in frame.columns:
            yield index.name, index
        for name, series in frame.items():
            yield ".".join(map(str, name)) if isinstance(name, tuple) else name, series
    elif library in ("pyarrow", "polars"):
        table = source.to_arrow() if library == "polars" else source
        yield from zip(table.schema.names, table.columns)
    elif isinstance(source, np.ndarray) and source.dtype.names:
        yield from ((name, source[name]) for name in source.dtype.names)
    else:
        raise TypeError(f"a log is a path, a mapping of names to arrays, or a table, and not a {type(source).__name__}")


def _has_zone(dtype: object) -> bool:
    return getattr(getattr(dtype, "pyarrow_dtype", dtype), "tz", None) is not None


def _from_pandas(name: str, series: Any) -> Column:  # noqa: ANN401
    dtype = series.dtype
    if dtype.kind == "M":
        # This drops a time zone, after converting to UTC.
        dates = np.asarray(series.array.to_numpy(dtype="datetime64[ns]"))
        return Column(name, dates, has_zone=_has_zone(dtype))
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return Column(name, series.to_numpy())
    nulls = np.asarray(series.isna())
    if dtype.kind in "fiub":
        return Column(name, series.to_numpy(dtype=float, na_value=0.0), nulls)
    return Column(name, series.to_numpy(dtype="timedelta64[ns]" if dtype.kind == "m" else object), nulls)


def _from_arrow(name: str, array: Any) -> Column:  # noqa: ANN401
    if getattr(array, "num_chunks", None) == 1:
        array = array.chunk(0)
    nulls = np.asarray(array.is_null()) if array.null_count else None
    return Column(name, np.asarray(array), nulls, has_zone=_has_zone(array.type))


def _columns(name: str, given: Any) -> list[Column]:  # noqa: ANN401
    """A column for each element of a sample, or none for what is neither numbers nor text."""
    library = _library_of(given)
    if library == "pandas" and given.ndim == 1:
        column = _from_pandas(name, given)
    elif library in ("pyarrow", "polars"):
        column = _from_arrow(name, given.to_arrow() if library == "polars" else given)
    elif isinstance(given, np.ma.MaskedArray):
        column = Column(name, np.asarray(given.data), np.ma.getmaskarray(given))
    else:
        is_mixed_list = isinstance(given, (list, tuple)) and any(isinstance(item, str) for item in given)
        try:
            column = Column(name, np.asarray(given, dtype=object if is_mixed_list else None))
        except ValueError as error:
            cure = "for a signal with its own time, pass apolom.Signal(time, values)"
            raise Error(f"error: `{name}` is no array: {error}\n = help: {cure}") from None
    if column.values.ndim == 0:
        raise Error(f"error: `{name}` is one value, and not one for each row\n = help: give it under `constants`")
    if column.values.ndim == 1:
        return _plain(column)
    shape = column.values.shape[1:]
    axes = [axis for axis, length in enumerate(shape) if length != 1]
    elements = []
    for index in np.ndindex(*shape):
        rows = (slice(None), *index)
        element = f"{name}({','.join(str(index[axis] + 1) for axis in axes)})" if axes else name
        elements += _plain(Column(element, column.values[rows], None if column.nulls is None else column.nulls[rows]))
    return elements


def _plain(column: Column) -> list[Column]:
    values = column.values
    kind = values.dtype.kind
    if kind == "c":
        parts = {"re": values.real, "im": values.imag}
        return [own for part in parts for own in _plain(Column(f"{column.name}.{part}", parts[part], column.nulls))]
    if kind in "fiub":
        is_read_in_place = values.dtype.isnative and (kind != "f" or values.itemsize in (4, 8))
        return [column if is_read_in_place else replace(column, values=values.astype(float))]
    if kind in "Mm":
        return [column]
    return _of_objects(column) if kind in "OUST" else []


def _of_objects(column: Column) -> list[Column]:
    items = column.values.tolist()
    nulls = np.array([item is None for item in items], dtype=bool)
    if column.nulls is not None:
        nulls |= column.nulls
    samples = [item for item, is_null in zip(items, nulls.tolist()) if not is_null]
    kinds = set(map(type, samples))
    values = np.zeros(len(items))
    texts = None
    if all(issubclass(kind, (int, float, np.integer, np.floating, np.bool_)) for kind in kinds):
        values[~nulls] = samples
        # pandas takes NaN for a gap, but among numbers it must not pass unseen.
        is_nan = np.array([isinstance(item, (float, np.floating)) and item != item for item in items], dtype=bool)
        values[is_nan] = np.nan
        nulls &= ~is_nan
    elif all(issubclass(kind, (str, bytes)) for kind in kinds):
        indices: dict[str | bytes, int] = {}
        values[~nulls] = [indices.setdefault(sample, len(indices)) for sample in samples]
        texts = [text.decode(errors="replace") if isinstance(text, bytes) else text for text in indices]
    else:
        return []
    return [Column(column.name, values, nulls if nulls.any() else None, texts)]
