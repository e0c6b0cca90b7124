"""`apolom.read` against the readers that the formats' users have."""

import csv
from pathlib import Path

import apolom
import numpy as np
import pyarrow.parquet
import pytest
from asammdf import MDF, Signal
from pyulog import ULog

CORPUS = Path(__file__).resolve().parents[3] / "shared/corpus/bench-logs"
MIXED = CORPUS / "mdf/vector_status_or_number.mf4"
pytestmark = pytest.mark.filterwarnings("ignore::apolom.Warning")


def compare_with_asammdf(path):
    """Returns how many channels were compared."""
    ours = apolom.read(path, prefix=True)
    count = 0
    with MDF(path) as file:
        for number, group in enumerate(file.groups):
            for index, channel in enumerate(group.channels):
                own = ours.get(f"group{number}.{channel.name}", ours.get(channel.name))
                if own is None or index == file.masters_db.get(number) or not group.channel_group.cycles_nr:
                    continue
                theirs = file.get(group=number, index=index)
                values = theirs.samples[channel.name] if theirs.samples.dtype.names else theirs.samples
                np.testing.assert_allclose(own.time, theirs.timestamps, rtol=1e-14, err_msg=channel.name)
                if own.values.dtype == object:
                    labels = [label.decode() for label in values]
                    assert [own for own, label in zip(own.values, labels, strict=True) if label] == list(
                        filter(None, labels)
                    )
                else:
                    numbers = np.array([np.nan if isinstance(value, bytes) else value for value in values], dtype=float)
                    np.testing.assert_allclose(
                        own.values, numbers.reshape(own.values.shape), rtol=1e-6, err_msg=channel.name
                    )
                count += 1
    return count


@pytest.mark.parametrize("path", sorted({*(CORPUS / "mdf").iterdir()} - {MIXED}), ids=lambda path: path.name)
def test_each_sample_of_a_published_mdf_file(path):
    assert compare_with_asammdf(path) > 0


def test_ranges_have_the_ends_that_the_standard_gives_them(tmp_path):
    """asammdf 8.8 misplaces these ends, so the expected values are from the files' own tables."""
    signals = apolom.read(MIXED)
    raw, labels, numbers = (signals[f"Data channel{view}"].values for view in (".raw", ".text", ""))
    expected = np.select([(9.9999 <= raw) & (raw < 10.1001), raw >= 20], ["Illegal value", "Out of range"], "")
    assert list(labels) == list(expected) and list(np.isnan(numbers)) == list(expected != "")

    file = MDF(version="4.10")
    table = {"lower_0": 0, "upper_0": 2, "phys_0": 1.5, "lower_1": 4, "upper_1": 5, "phys_1": -2, "default": 7}
    file.append([Signal(np.arange(7, dtype=code), np.arange(7.0), name=code, conversion=table) for code in "bd"])
    signals = apolom.read(file.save(tmp_path / "ranges.mf4"))
    assert list(signals["b"].values) == [1.5, 1.5, 1.5, 7, -2, -2, 7]
    assert list(signals["d"].values) == [1.5, 1.5, 7, 7, -2, 7, 7]


@pytest.mark.parametrize("compression", [0, 1, 2])
def test_random_mdf_files_with_invalid_samples(compression, tmp_path):
    random = np.random.default_rng(compression)
    file = MDF(version="4.10")
    file.configure(write_fragment_size=4096)
    points = {"raw_0": 0, "phys_0": 1.5, "raw_1": 4, "phys_1": -2, "raw_2": 9, "phys_2": 7, "interpolation": True}
    labels = {"val_0": 1, "text_0": "on", "val_1": 2, "text_1": "off"}
    conversions = [None, {"a": 0.5, "b": -3}, {"formula": "X * X - 2"}, points, labels]
    for group in range(3):
        time = np.cumsum(random.random(random.integers(500, 3000)))
        signals = []
        for code in ["u1", "i1", "<u2", ">i2", "<i4", ">u4", "<i8", "<f4", ">f8", "<f8"]:
            invalid = random.random(len(time)) < 0.1 if random.random() < 0.5 else None
            raw = random.integers(0 if "u" in code else -11, 12, len(time)).astype(code)
            conversion = conversions[random.integers(len(conversions))] if "f" not in code else None
            signals.append(Signal(raw, time, name=f"{code}_{group}", conversion=conversion, invalidation_bits=invalid))
        file.append(signals)
    assert compare_with_asammdf(file.save(tmp_path / "random.mf4", compression=compression)) == 30


def test_an_invalid_sample_is_not_judged_and_is_warned_of(tmp_path):
    file = MDF(version="4.10")
    time = np.arange(4.0)
    file.append(
        [
            Signal(np.array([1.0, 99, 2, 3]), time, name="x", invalidation_bits=np.array([0, 1, 0, 0], dtype=bool)),
            Signal(np.zeros(4), time, name="dead", invalidation_bits=np.ones(4, dtype=bool)),
        ]
    )
    path = file.save(tmp_path / "invalid.mf4")
    result = apolom.check("requirement r: x < 9\nrequirement s: dead < 9", path)
    assert [own.verdict for own in result.requirements] == ["pass", "inconclusive"]
    assert "marked invalid" in result.warnings[0]


@pytest.mark.parametrize("path", sorted((CORPUS / "ulog").iterdir()), ids=lambda path: path.name)
def test_each_number_of_a_published_flight(path):
    ours = apolom.read(path)
    for topic in ULog(str(path)).data_list:
        if topic.name == "mission" and path.stem == "cube_orange_flight":
            continue
        for field in topic.field_data:
            if field.type_str == "char" or field.field_name == "timestamp" or "_padding" in field.field_name:
                continue
            parts = [part.rstrip("]").split("[") for part in field.field_name.split(".")]
            name = ".".join(part[0] for part in parts)
            own = ours.get(f"{topic.name}_{topic.multi_id}.{name}") or ours[f"{topic.name}.{name}"]
            index = [int(part[1]) for part in parts if len(part) == 2][: own.values.ndim - 1]
            np.testing.assert_array_equal(
                own.values[(slice(None), *index)], topic.data[field.field_name].astype(float), name
            )
            np.testing.assert_array_equal(own.time, topic.data["timestamp"] / 1e6)


def test_what_was_read_is_judged_as_its_file():
    path, spec = CORPUS / "ulog/sitl_flight.ulg", "requirement r: vehicle_attitude.q[1] > -vehicle_local_position.z"
    from_file = apolom.check(spec, path, margin=True)
    assert from_file["r"].violations
    assert apolom.check(spec, apolom.read(path), margin=True).requirements == from_file.requirements


def test_parquet_through_pyarrow_and_pandas():
    with open(CORPUS / "EXPECTED.tsv") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["path"].startswith("parquet")]
    assert len(rows) == 9
    for row in rows:
        table = pyarrow.parquet.read_table(CORPUS / row["path"])
        name = row["signal"]
        spec = f"measure sum: MeanOver(`{name}`, -inf, 0) * Instants()\nmeasure end: Clock() + 0s * `{name}`"
        for log in table, table.to_pandas():
            measures = apolom.check(spec, log, time=row["note"].removeprefix("time from ")).measures
            assert measures == pytest.approx({"sum": float(row["sum"]), "end": float(row["last_time"])}, rel=1e-3)


def test_what_is_read_from_a_cut_log_stays_unfinished(tmp_path):
    cut = tmp_path / "cut.ulg"
    cut.write_bytes((CORPUS / "ulog/sitl_flight.ulg").read_bytes()[:700_000])
    signals = apolom.read(cut, prefix=True, only=["vehicle_local_position.z"])
    spec = "requirement low: AlwF(-vehicle_local_position.z < 2)"
    with pytest.raises(apolom.Error, match="unfinished"):
        apolom.check(spec, signals)
    assert apolom.check(spec, signals, prefix=True).verdict == "inconclusive"
