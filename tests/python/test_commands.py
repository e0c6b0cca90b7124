"""`instrument`, `run` and `search`, the two programs, and Ctrl-C."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import apolom
import numpy as np
import pytest

BOILER = Path(__file__).resolve().parents[2] / "models/boiler"
PROJECT = """
simulator.command = ["sh", "-c", "{script}", "{{stimuli}}", "{{logs}}"]
specs = "s.trio"
stop_time = 2
search = [{{ name = "any", stimuli.u = {{ range = [0, 10], pieces = 2 }} }}]
[[case]]
name = "low"
stimuli.u = 1
[[case]]
name = "high"
stimuli.u = 9
"""


def project(folder, script="cp $0 $1/out.csv"):
    (folder / "s.trio").write_text("requirement limit: u < 8")
    (folder / "apolom.toml").write_text(PROJECT.format(script=script))
    return folder


def test_instrument_writes_what_the_program_of_the_wheel_does(tmp_path):
    copy = apolom.instrument(BOILER / "boiler.slx", BOILER / "mapping.toml", tmp_path / "tapped.slx")
    assert copy.signals == ["pressure", "controlled", "level"] and copy.manifest.exists()
    programs = Path(sys.executable).parent
    line = [programs / "instrument", BOILER / "boiler.slx", "--map", BOILER / "mapping.toml", "-o", copy.model]
    assert subprocess.run([*line, "--check"]).returncode == 0
    assert subprocess.run([programs / "apolom", "diff", BOILER / "boiler.slx", BOILER / "spec.trio"]).returncode == 2


def test_run_and_search(tmp_path):
    result = apolom.run(project(tmp_path))
    assert [(case.name, case.verdict) for case in result.cases] == [("low", "pass"), ("high", "fail")]
    assert not result and result["high"]["limit"].violation_count == 1
    apolom.assert_passes(apolom.run(tmp_path, cases="low"))

    found = apolom.search(tmp_path, budget=20, save=tmp_path / "found.toml")
    assert not found and found["limit"].found and found["limit"].case in (tmp_path / "found.toml").read_text()


def test_a_search_refuses_at_once_a_project_that_cannot_take_its_finds(tmp_path):
    file = project(tmp_path, "exit 3") / "apolom.toml"
    file.write_text(file.read_text().split("[[case]]")[0] + 'case = [{ name = "low", stimuli.u = 1 }]')
    with pytest.raises(apolom.Error, match="write each case under"):
        apolom.search(tmp_path)


def test_a_failed_simulation_does_not_pass(tmp_path):
    result = apolom.run(project(tmp_path, "exit 3"))
    assert result.exit_code == 4 and not result and not result["low"]


def test_ctrl_c_stops_the_simulator(tmp_path):
    """The interruption comes from a thread, which could not run if the call kept Python's lock."""
    marker = tmp_path / "pid"

    def interrupt():
        while not marker.exists() or not marker.read_text():
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        apolom.run(project(tmp_path, "echo $$ > pid; exec sleep 100"), cases="low")
    with pytest.raises(ProcessLookupError):
        os.kill(int(marker.read_text()), 0)


def test_ctrl_c_stops_a_check():
    endless = np.broadcast_to(0.0, 10**13)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        apolom.check("requirement r: x < 1", {"x": endless})
