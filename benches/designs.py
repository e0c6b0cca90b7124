"""Times a machine and a scenario on 10 million instants that arrive through a pipe, with --follow."""

import shlex
import tempfile
from pathlib import Path

from measure import APOLOM, ROOT, build, command, table

INSTANTS = 10_000_000


def followed(example: str, period: int, folder: Path) -> list[str]:
    heading, *rows = (ROOT / "models" / example / "correct.csv").read_text().splitlines(keepends=True)
    log, spec, cells = folder / "log.csv", ROOT / "models" / example / "spec.trio", [example]
    for count in (INSTANTS, 4 * INSTANTS):
        log.write_text(heading + "".join(rows[:period]) * (count // period))
        piped = f"cat {shlex.quote(str(log))} | {shlex.join([str(APOLOM), 'check', str(spec), '-', '--follow'])}"
        timing = command(["sh", "-c", piped], repeats=3)
        cells.append(f"{count / timing.seconds / 1e6:.0f} million a second, {timing.megabytes:.0f} MB")
    return cells


def main() -> None:
    build()
    with tempfile.TemporaryDirectory() as folder:
        rows = [followed("library", 3, Path(folder)), followed("filter", 6, Path(folder))]
    table(["Example", f"{INSTANTS:,} instants", f"{4 * INSTANTS:,}"], rows)


if __name__ == "__main__":
    main()
