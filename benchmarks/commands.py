"""Wall time and peak memory of whole commands, cold and warm, at the usual size and at ten times that.

    python benchmarks/commands.py

It uses a cache of its own, so the first run compiles the kernels and prepares the coastline. Unix only.
"""

import os
import subprocess
import sys
import tempfile
import time

OFFING = [sys.executable, "-m", "offing.cli.main"]
IMPORTS = [sys.executable, "-c", "import numpy, pandas, numba, matplotlib.pyplot"]
STATION = [*OFFING, "run", "day-night", "--set"]
STORMS = [*OFFING, "run", "storm-field", "--set"]

WARM = {
    "importing the libraries": IMPORTS,
    "--help": [*OFFING, "--help"],
    "check storm-field": [*OFFING, "check", "storm-field"],
    "run storm-field": [*OFFING, "run", "storm-field"],
    "  with no report": [*OFFING, "run", "storm-field", "--no-report"],
    "  with 1,000 storms": [*STORMS, "weather.storms.0.count=1000"],
    "120 days at a station": [*STATION, "duration=120 d"],
    "  without the report": [*STATION, "duration=120 d", "--no-report"],
    "  1,200 days, without": [*STATION, "duration=1200 d", "--no-report"],
}


def measure(command, folder):
    """Seconds and megabytes."""
    began = time.perf_counter()
    environment = os.environ | {"OFFING_CACHE": f"{folder}/cache"}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    _, status, usage = os.wait4(subprocess.Popen(command, cwd=folder, env=environment, **quiet).pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"Failed: {command}")
    return time.perf_counter() - began, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def main():
    with tempfile.TemporaryDirectory() as folder:
        print(
            "{:28}{:7.2f} s{:7.0f} MB".format(
                "first run of storm-field", *measure(WARM["run storm-field"], folder)
            )
        )
        for name, command in WARM.items():
            print("{:28}{:7.2f} s{:7.0f} MB".format(name, *min(measure(command, folder) for _ in range(3))))


if __name__ == "__main__":
    main()
