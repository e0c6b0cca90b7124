"""Writes flight.mat: a synthetic flight that no simulator produced, made to break R3_2 and R3_6 and nothing else."""

from pathlib import Path

import numpy as np
from scipy.io import savemat

W1, W2, W3, W4 = (-122.370, 37.63), (-122.369, 37.64), (-122.368, 37.63), (-122.370, 37.62)
LOOP_W2, LOOP_W4 = (-122.3685, 37.642), (-122.371, 37.618)
# Each leg: the seconds that it takes, and where it ends.
ROUND = [(45, W2), (15, LOOP_W2), (15, W2), (50, W3), (48, W4), (15, LOOP_W4), (15, W4), (55, W1)]
LEGS = [(0, (-122.372, 37.625)), (40, W1), *ROUND, *ROUND, (44, (-122.372, 37.635))]


def main() -> None:
    time = np.arange(30_001) / 50
    arrivals = np.cumsum([seconds for seconds, _ in LEGS])
    longitude, latitude = (np.interp(time, arrivals, [place[axis] for _, place in LEGS]) for axis in (0, 1))

    def wave(size: float, period: float) -> np.ndarray:
        return np.round(size * np.sin(2 * np.pi * time / period) * 16) / 16

    gust = np.round(np.exp(-(((time - 92.2) / 0.6) ** 2)) * 64) / 64
    roll, pitch, climb, airspeed, lever = wave(28, 60), wave(4, 75), wave(2, 100), 24 + wave(2, 120), wave(10, 60)
    signals = {
        "longitude": np.round(longitude * 2**17) / 2**17,
        "latitude": np.round(latitude * 2**17) / 2**17,
        "altitude": 100 + wave(3, 100),
        "attack": 6 + wave(2, 75),
        "verticalacc": wave(3, 50),
        **{name: roll for name in ("roll", "roll_controller")},
        "roll_command": roll + 1.5 * gust,
        "lever": lever,
        "lever_controller": lever + 3 * gust,
        **{name: pitch for name in ("pitch", "pitch_controller", "pitch_command")},
        **{name: climb for name in ("climb", "climb_controller", "climb_command")},
        **{name: airspeed for name in ("airspeed", "airspeed_controller", "airspeed_command")},
    }
    savemat(Path(__file__).with_name("flight.mat"), {"time": time, **signals}, do_compression=True)


if __name__ == "__main__":
    main()
