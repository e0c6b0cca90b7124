"""Compiles lag.c and packs it as lag.fmu, in the current folder."""

import subprocess
import zipfile
from pathlib import Path

import fmpy

headers = Path(fmpy.__file__).parent / "c-code"
subprocess.run(["cc", "-shared", "-fPIC", "-I", headers, "lag.c", "-lm", "-o", "lag.so"], check=True)
with zipfile.ZipFile("lag.fmu", "w") as unit:
    unit.write("modelDescription.xml")
    unit.write("lag.so", f"binaries/{fmpy.platform}/lag.so")
