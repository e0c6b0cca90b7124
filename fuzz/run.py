"""Fuzzes each parser with cargo fuzz, from seeds that are small real files: run.py SECONDS [PARSER ...]."""

import os
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

HERE = Path(__file__).resolve().parent
FOLDERS = [HERE.parent / "models", HERE.parent.parent / "shared/corpus"]
LARGEST_SEED = 60_000
EXTENSIONS = {
    "mdl": ["mdl"],
    "xcos": ["xcos"],
    "log": ["mat", "csv"],
    "mdf": ["mf4"],
    "spec": ["trio"],
    "stl": ["stl", "mls"],
    "plantuml": ["puml"],
}


def files(*extensions: str) -> list[Path]:
    return [path for folder in FOLDERS for path in sorted(folder.rglob("*")) if path.suffix[1:] in extensions]


def parts(extension: str) -> Iterator[dict[str, bytes]]:
    for path in filter(zipfile.is_zipfile, files(extension)):
        with zipfile.ZipFile(path) as archive:
            yield {name: archive.read(name) for name in archive.namelist()}


def few_topics(ulog: bytes) -> bytes:
    kept, ids, start = ulog[:16], [], 16
    while start < len(ulog) and len(kept) < 8000:
        message = ulog[start : start + 3 + int.from_bytes(ulog[start : start + 2], "little")]
        start += len(message)
        is_named = b"setpoint_triplet" in message or b"position_setpoint:" in message or b"vehicle_attitude" in message
        if message[2:3] == b"A" and is_named:
            ids.append(message[4:6])
        if (message[2:3] in b"FA" and is_named) or (message[2:3] == b"D" and message[3:5] in ids):
            kept += message
    return kept


def seeds(parser: str) -> list[bytes]:
    if parser == "package":
        kept = [
            {name: part for name, part in own.items() if "xml" in name and "config" not in name} for own in parts("slx")
        ]
        return [b"".join(name.encode() + b"\0" + part + b"\0" for name, part in own.items()) for own in kept] + seeds(
            "mdl"
        )
    if parser == "dictionary":
        return [own.get("dictionary/dictionary.ser", b"") for own in parts("zcos")]
    if parser == "sldd":
        return [path.read_bytes() for path in files("sldd")] + [own["data/chunk0.xml"] for own in parts("sldd")]
    if parser == "ulog":
        # Real ones are too long, and mostly definitions. This keeps the messages on two topics.
        return [few_topics(path.read_bytes()) for path in files("ulg")]
    extensions = EXTENSIONS[parser]
    return [path.read_bytes() for path in files(*extensions)] + [
        own["content.xml"] for own in parts("zcos") if parser == "xcos"
    ]


def main(seconds: str, *parsers: str) -> None:
    failed = []
    for parser in parsers or [*EXTENSIONS, "package", "dictionary", "sldd", "ulog"]:
        corpus = HERE / "corpus" / parser
        corpus.mkdir(parents=True, exist_ok=True)
        for index, seed in enumerate(seed for seed in seeds(parser) if len(seed) <= LARGEST_SEED):
            (corpus / f"seed{index}").write_bytes(seed)
        limits = [f"-max_total_time={seconds}", "-timeout=20", f"-artifact_prefix={HERE}/artifacts/parsers/{parser}-"]
        command = ["cargo", "fuzz", "run", "--sanitizer=none", "parsers", str(corpus), "--", *limits]
        if subprocess.run(
            command, cwd=HERE.parent, env={**os.environ, "PARSER": parser, "RAYON_NUM_THREADS": "1"}
        ).returncode:
            failed.append(parser)
    sys.exit(f"findings in: {failed}" if failed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
