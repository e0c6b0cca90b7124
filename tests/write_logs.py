"""Writes one known run in each layout and container that SciPy and h5py offer, into the working folder."""

import h5py
import numpy as np
from scipy.io import savemat

N = 20_000
t = np.arange(N) * 0.25
x = np.arange(N * 3, dtype=float).reshape(N, 3) % 101
CLASSES = ["float32", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"]


def v73(name):
    file = h5py.File(name, "w", userblock_size=512)
    file.close()
    with open(name, "r+b") as raw:
        raw.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    return h5py.File(name, "r+")


def put(group, name, data, matlab_class="double", **options):
    dataset = group.create_dataset(name, data=np.atleast_2d(data).T, **options)
    dataset.attrs["MATLAB_class"] = np.bytes_(matlab_class)
    return dataset


for name, options in {"v4": {"format": "4"}, "v5": {}, "v7": {"do_compression": True}}.items():
    savemat(f"array_{name}.mat", {"x": np.c_[t, x].T}, **options)
    savemat(f"plain_{name}.mat", {"x": x, "t": t, "gain": 2.0}, **options)
for kind in CLASSES:
    savemat(f"class_{kind}.mat", {"t": t, "x": x.astype(kind)}, do_compression=True)
    with v73(f"class_{kind}_v73.mat") as file:
        put(file, "t", t)
        put(file, "x", x.astype(np.dtype(kind).newbyteorder(">")), kind)
savemat("columns.mat", {"x": np.c_[t, x]})
savemat("coder.mat", {"rt_tout": t[:, None], "rt_x": x})
savemat("struct.mat", {"log": {"time": t[:, None], "signals": {"values": x, "label": "<x>"}}}, do_compression=True)
savemat("struct_tout.mat", {"tout": t[:, None], "x": {"time": np.zeros((0, 0)), "signals": {"values": x}}})
savemat("time_last.mat", {"t": t, "x": x.T.reshape(3, 1, N)})
with v73("array_v73.mat") as file:
    put(file, "x", np.c_[t, x].T, chunks=(2048, 4), maxshape=(None, 4))
with v73("array_packed_v73.mat") as file:
    put(file, "x", np.c_[t, x].T, chunks=(777, 3), compression="gzip", shuffle=True, fletcher32=True)
with v73("plain_v73.mat") as file:
    put(file, "t", t, chunks=(999, 1), compression="gzip")
    put(file, "x", x, chunks=(2, 1500), compression="gzip")


def dataset_in_streams(name, streams=(x, t), **fields):
    """A Dataset as the Record block leaves it: an object whose elements are structs that number their streams."""
    with v73(name) as file:
        refs = file.create_group("#refs#")

        def store(group, key, value):
            if isinstance(value, dict):
                inner = group.create_group(key)
                inner.attrs["MATLAB_class"] = np.bytes_("struct")
                for field, content in value.items():
                    store(inner, field, content)
                return inner
            if isinstance(value, list):
                cells = [store(refs, f"{key}{len(refs)}_{n}", cell).ref for n, cell in enumerate(value)]
                return put(group, key, np.array(cells, dtype=h5py.ref_dtype), "cell")
            if isinstance(value, str):
                return put(group, key, np.array([ord(c) for c in value], "uint16"), "char")
            return put(group, key, value, str(np.asarray(value).dtype).replace("float64", "double"))

        def reference(number):
            return np.array([0xDD000000, 2, 1, 1, number, number], "uint32")

        names = b"any\0Dataset\0Simulink.SimulationData\0MatFileDatasetStorage\0".ljust(64, b"\0")
        regions = [[0] * 4 + [3, 2, 0, 0, 3, 4, 0, 0], [0, 0, 1, 1, 1, 0, 1, 1, 1, 1]]
        regions += [[0] * 6 + [1, 0, 0, 1, 0, 1, 2, 0, 0, 2, 0, 2], [0, 0]]
        offsets = 40 + len(names) + 4 * np.cumsum([0] + [len(region) for region in regions] + [0, 0, 0])
        metadata = (
            np.array([4, 4, *offsets], "uint32").tobytes() + names + np.array(sum(regions, []), "uint32").tobytes()
        )
        attributes = {"ClassName": "double", "Dimension": 3.0, "Complexity": "real"}
        values = {"ElementType": "timeseries", "DataR2": 0.0, "TimeR2": 1.0, "SignalAttributes": attributes, **fields}
        values = {key: value for key, value in values.items() if value is not None}
        values = {"signals": {"x": values}} if "bus" in name else values
        elements = [{"ElementType": "signal", "Name": "bus" if "bus" in name else "x", "Values": values}]
        cells = [np.frombuffer(metadata, "uint8"), 0.0, {"Storage": reference(2)}, {"Elements": elements}, [0.0]]
        store(file.create_group("#subsystem#"), "MCOS", cells)
        put(file, "logsout", reference(1), "Simulink.SimulationData.Dataset").attrs["MATLAB_object_decode"] = 3
        for number, samples in enumerate(streams):
            stream = file.create_group(f"#sigstream#/{number}")
            stream.create_dataset("#data#", data=np.frombuffer(samples.tobytes(), "uint8"), chunks=(4100,))
            stream["#length#"], stream["#sampleSize#"] = [N], [samples.nbytes // N]


dataset_in_streams("streams_stamped.mat")
dataset_in_streams("streams_in_bus.mat")
dataset_in_streams("streams_uniform.mat", TimeR2=None, CompressedTime=np.array([0, 0.25, N]))
dataset_in_streams("streams_listed.mat", TimeR2=None, CompressedTime=t)
dataset_in_streams("streams_inline.mat", DataR2=None, TimeR2=None, Data=x, Time=t)
dataset_in_streams("streams_timetable.mat", ElementType="timetable")
dataset_in_streams("streams_untyped.mat", ElementType=None)
dataset_in_streams("streams_milliseconds.mat", (x, t * 1000), TimeUnits="milliseconds")
dataset_in_streams("streams_single_time.mat", (x, t.astype("f4")), TimeAttributes={"ClassName": "single"})
gear = {"ClassName": "Gear", "ResolvedClassName": "int32", "Dimension": 3.0}
dataset_in_streams("streams_enumeration.mat", (x.astype("i4"), t), SignalAttributes=gear)
