"""Arrays and tables in memory."""

import tracemalloc

import apolom
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

LIMIT = "requirement limit: x < 3\nmeasure top: MaxOver(x, -inf, 0)"
TIME = [0.0, 0.5, 1.0, 1.5]
X = [1, 2, 4, 0]


@pytest.mark.parametrize(
    "log",
    [
        {"time": TIME, "x": X},
        *({"t": np.array(TIME), "x": np.array(X, dtype=code)} for code in [*"bBhHiIqQefdg", ">f8", ">i2", "O"]),
        {"time": np.array(TIME[::-1])[::-1], "x": np.repeat(X, 3)[::3]},
        {"time [ms]": [0, 500, 1000, 1500], "x [m/s]": X},
        {"x": apolom.Signal(np.array(TIME), np.array(X))},
        [{"time": TIME, "x": X}, {"time": [0, 9], "other": [1, 2]}],
        np.array(list(zip(TIME, [0] * 4, X, strict=True)), dtype=[("time", "f8"), ("pad", "u1"), ("x", "f4")]),
        pd.DataFrame({"time": TIME, "x": X, "lists": [[1]] * 4}),
        pd.DataFrame({"time": TIME, "x": X}).set_index("time"),
        pd.DataFrame({"time": TIME, "x": X}).convert_dtypes(),
        pd.DataFrame({"time": TIME, "x": X}).convert_dtypes(dtype_backend="pyarrow"),
        pd.DataFrame({"x": X}, index=pd.to_timedelta(TIME, unit="s")),
        pd.Series(X, name="x", index=pd.date_range("2024-03-31 01:59:59", periods=4, freq="500ms", tz="Europe/Berlin")),
        pa.table({"time": pa.array([0, 500, 1000, 1500], pa.duration("ms")), "x": pa.chunked_array([X[:1], X[1:]])}),
        pa.record_batch({"time": pa.array([7000, 7500, 8000, 8500], pa.timestamp("ms", "UTC")), "x": X}),
    ],
)
def test_every_kind_of_table_gives_the_same_result(log):
    result = apolom.check(LIMIT, log, margin=True)
    [violation] = result["limit"].violations
    assert (result.verdict, result["limit"].margin, result.measures) == ("fail", -1, {"top": 4})
    assert violation == apolom.Violation("non_critical", 1.0, 1.0, 2, 2, False)


@pytest.mark.parametrize(
    "x",
    [
        np.ma.array([1, 9, 9, 2], mask=[0, 1, 1, 0]),
        [1, None, None, 2],
        pd.Series([1, None, None, 2], dtype="Int32"),
        pa.array([1, None, None, 2]),
    ],
)
def test_a_null_is_no_sample(x):
    assert apolom.check("requirement r: Changes(x) -> Clock() == 1.5s AND x == 2", {"time": TIME, "x": x}, strict=True)


@pytest.mark.parametrize("make", [dict, pd.DataFrame, pa.table])
def test_a_nan_is_a_violation(make):
    result = apolom.check(LIMIT, make({"time": TIME, "x": [1, np.nan, 1, 1]}))
    assert result["limit"].violations[0].kind == "not_a_number"


MODES = ["off", "off", "on", "off"]


@pytest.mark.parametrize(
    "mode",
    [MODES, np.array(MODES), np.array(MODES, "S"), pd.Series(MODES), pd.Series(MODES, dtype="category")]
    + [pa.array(MODES), pa.array(MODES).dictionary_encode(), pa.array(["off", None, "on", "off"]).dictionary_encode()],
)
def test_text_is_a_label(mode):
    result = apolom.check('requirement r: mode != "on"', {"time": TIME, "mode": mode})
    assert [(own.start_time, own.end_time) for own in result["r"].violations] == [(1.0, 1.0)]


def test_further_dimensions_are_vectors_and_matrices():
    matrix = np.tile([[1, 2, 3], [4, 5, 6]], (4, 1, 1))
    log = {"time": TIME, "m": matrix, "v": matrix[:, 1], "one": matrix[:, :1, 0], "z": np.full(4, 1 + 2j)}
    assert apolom.check("requirement r: m == [1, 2, 3; 4, 5, 6] AND v[3] == 6 AND one == 1 AND z.im == 2", log)
    assert not apolom.check("const k\nrequirement r: m == k", log, constants={"k": matrix[0][::-1]})


def test_the_dates_of_several_tables_share_one_start():
    ask = pd.DataFrame({"ask": [1, 0]}, index=pd.to_datetime(["2024-01-01 10:00:00", "2024-01-01 10:00:01"]))
    answer = pd.DataFrame({"answer": [0, 1]}, index=pd.to_datetime(["2024-01-01 10:00:00", "2024-01-01 10:00:09"]))
    spec = "measure ask_ends: ValueWhen(Ends(ask), Clock())\nmeasure answered: ValueWhen(Starts(answer), Clock())"
    assert apolom.check(spec, [ask.shift(5, freq="s"), answer]).measures == {"ask_ends": 6, "answered": 9}


@pytest.mark.parametrize("make", [dict, lambda log: pd.DataFrame(log, copy=False), pa.table])
def test_arrays_are_not_copied(make):
    rows = 1_000_000
    log = make({"time": np.arange(rows) / 8, "x": np.zeros(rows, dtype=np.float32)})
    apolom.check(LIMIT, log)
    tracemalloc.start()
    assert apolom.check(LIMIT, log)["limit"].instants == rows
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < rows / 4


@pytest.mark.parametrize(
    ("spec", "log", "options", "words"),
    [
        ("requirement r: xx < 1", {"x": X}, {}, "1 | requirement r: xx < 1"),
        (LIMIT, {"time": TIME, "x": X[1:]}, {}, "`x` has 3 samples, and the log 4"),
        (LIMIT, {"time": TIME[::-1], "x": X}, {}, "time runs backwards"),
        (LIMIT, {"time": [], "x": []}, {}, "has no samples"),
        (LIMIT, {}, {}, "no columns"),
        (LIMIT, [], {}, "no log"),
        (LIMIT, {"x": 1}, {}, "one value"),
        (LIMIT, {"x": [1, "a", 2, 3]}, {}, "neither numbers nor text"),
        (LIMIT, {"time": [1.7e18, 1.8e18], "x": [1, 2]}, {}, "can hardly be seconds"),
        (LIMIT, {"x": X}, {"time": "stamp"}, "no column"),
        (LIMIT, {"x": X}, {"time_unit": "fortnight"}, "`fortnight`"),
        ("requirement r: Lasts(x > 0, 1s)", pd.DataFrame({"x": X}), {}, "needs the time"),
        ("spec.trio", {"x": X}, {}, "Path('spec.trio')"),
    ],
)
def test_bad_input_is_an_error_with_its_cause(spec, log, options, words):
    with pytest.raises(apolom.Error) as raised:
        apolom.check(spec, log, **options)
    assert words in str(raised.value)


def test_options_are_checked_and_applied():
    log = {"stamp": [0, 500, 1000, 1500], "raw": X}
    options = {"time": "stamp", "time_unit": "ms", "signals": {"x": {"from": "raw", "scale": 0.5}}}
    spec = "const top = 0\nconst wait = 0s\nrequirement a: Clock() >= wait -> x <= top\nrequirement b: false"
    assert apolom.check(spec, log, only="a", constants={"top": np.float32(2)}, **options)
    assert apolom.check(spec, log, only=["a"], constants={"wait": "1.2s"}, **options)
    assert not apolom.check(spec, log, only="a", constants={"wait": "1s"}, **options)
    with pytest.raises(TypeError, match="no option 'budget'"):
        apolom.check(spec, log, budget=3)
    with pytest.warns(apolom.Warning, match="`time` is taken for the time"):
        apolom.check(LIMIT, {"t": TIME, "time": TIME, "x": X})


def test_only_a_pass_is_true_and_a_failure_reads_as_in_the_terminal():
    log = {"time": TIME, "x": X}
    for rule, verdict in [("x < 3", "fail"), ("Lasts(x < 9, 9s)", "inconclusive")]:
        result = apolom.check(f"requirement r: {rule}", log)
        assert result.verdict == verdict and not result and not result["r"]
        with pytest.raises(AssertionError) as raised:
            apolom.assert_passes(result)
        assert str(raised.value) == f"\n{result}" and verdict in str(result).lower()
    apolom.assert_passes(apolom.check("requirement r: x < 9", log))
    assert not apolom.check("requirement r: x > 9 -> false", log, strict=True)


def test_a_notebook_gets_the_page_with_text_kept_as_text():
    page = apolom.check('/// "><script>\nrequirement r: x < 3', {"time": TIME, "x": X}, plots=True)._repr_html_()
    assert "&lt;svg" in page and "<script" not in page and "&amp;lt;script" in page


def test_nan_among_objects_is_a_sample():
    for dtype in object, "category":
        assert not apolom.check("requirement r: x < 3", pd.DataFrame({"x": [1, np.nan, 1]}).astype(dtype))


def test_dates_with_and_without_a_zone_are_refused():
    local = pd.DataFrame({"x": X}, index=pd.date_range("2024-06-01 12:00", periods=4, freq="s"))
    zoned = local.rename(columns={"x": "y"}).tz_localize("Europe/Berlin")
    for other in zoned, pa.Table.from_pandas(zoned.rename_axis("time")):
        with pytest.raises(apolom.Error, match="time zone"):
            apolom.check(LIMIT, [local, other])


@pytest.mark.parametrize(
    "log, warning",
    [
        ({"time": np.arange(100), "x": [1] + [None] * 99, "y": [2] * 100}, "null in the later half"),
        ({"time": [0, 1, 2, 2, 3], "x": [1, 1, 9, 1, 1], "y": [2, None, 2, 2, 2]}, "gave way"),
    ],
)
def test_what_a_pass_has_not_seen_gets_a_warning(log, warning):
    with pytest.warns(apolom.Warning, match=warning):
        assert apolom.check("requirement r: x < y", pa.table(log))


@pytest.mark.parametrize(
    "column, rule, entry",
    [("x", "x < 3", "X"), ("x [V]", "x < 3", "x [V]"), ("bus.x", "bus.x < 3", "bus")],
)
def test_a_scale_that_misses_its_signal_is_refused(column, rule, entry):
    for source in {}, {"from": column}:
        with pytest.raises(apolom.Error, match="has an entry for"):
            apolom.check(f"requirement r: {rule}", {"y": [0], column: [1]}, signals={entry: {"scale": 9, **source}})


def test_a_scale_that_nothing_reads_gets_a_warning():
    with pytest.warns(apolom.Warning, match="which nothing reads"):
        apolom.check("requirement r: speed < 3", {"speed": [1]}, signals={"sped": {"from": "speed", "scale": 9}})
