"""Weather calibrated on De Kooy and on Vlissingen 2011-20, against those years and 2021-25, and its speed.

    python benchmarks/calibration.py STATIONS OUT

STATIONS holds KNMI's uurgeg_235_*.zip and uurgeg_310_*.zip. OUT must be new; its reports have the seasonal
and daily cycles of fog. It takes about 2 min. Unix only.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

from offing.reports.calibration.words import amount, share, span
from offing.scenarios import weather_at
from offing.scenarios.calibration import statistics

STATIONS = {"De Kooy": 235, "Vlissingen": 310}
LAGS = (1, 3, 12)
KEYS = ("fog_share", "median_spell", "long_spell", *(f"autocorrelation_{hours}h" for hours in LAGS))
TWENTY_YEARS = pd.date_range("2001-01-01", "2020-12-31 23:00", freq="h")


def timed(*arguments):
    """A whole command's time on the clock and on the processor, and its peak memory."""
    began, command = time.perf_counter(), [sys.executable, "-m", "offing.cli.main", *map(str, arguments)]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    clock, processor = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    return f"{clock:.1f} s, {processor:.1f} s of CPU, {megabytes:.0f} MB"


def likeness(name, summary):
    """A table in Markdown."""
    periods = summary["periods"].values()
    heading = [name, *(cell for one in periods for cell in (f"{span(one)}: record", "Simulated", "Allowed"))]
    rows = {key: [] for key in KEYS}
    for one in (one for period in periods for one in period["figures"] if one["key"] in KEYS):
        allowed = f"±{amount(one, 'tolerance')}, {'met' if one['verdict'] == 'close' else 'MISSED'}"
        row = rows[one["key"]] or [one["title"]]
        rows[one["key"]] = [*row, amount(one, "record"), amount(one, "simulated"), allowed]
    head, *body = (f"| {' | '.join(row)} |" for row in (heading, *rows.values()))
    return [head, "|---" * len(heading) + "|", *body]


def twenty_years(folder, station):
    """The time that they take, and their figures as they are, without the station's rounding."""
    points = pd.DataFrame({"time": TWENTY_YEARS, "lat": station["lat"], "lon": station["lon"]})
    weather_at(folder / "scenario.yaml", points[:1])
    began = time.process_time()
    visibility = weather_at(folder / "scenario.yaml", points, seed=1)["visibility_m"].to_numpy()
    yield f"20 years by weather_at, after imports: {time.process_time() - began:.2f} s of CPU"
    points.to_csv(table := folder / "points.csv", index=False)
    yield f"20 years by offing weather: {timed('weather', folder / 'scenario.yaml', '--points', table)}"
    memory = statistics.autocorrelation(np.log(visibility), 3600, [3600 * hours for hours in LAGS])
    yield (
        f"Those years: fog {share(statistics.share_under(visibility))}, spells of "
        f"{statistics.spell_quantiles(visibility, 3600) / 3600} h, autocorrelations {memory.round(2)}"
    )


def main(stations, out):
    for name, number in STATIONS.items():
        files, folder = sorted(stations.glob(f"uurgeg_{number}_*.zip")), out / str(number)
        took = timed("calibrate", *files, "--test-from", "2021-01-01", "--out", folder)
        summary = json.loads((folder / "summary.json").read_text("utf-8"))
        spread = share(summary["station"]["yearly_fog_share_sd"])
        print(f"\n{name}. Its time in fog has a standard deviation of {spread} between whole years.")
        print(
            *likeness(name, summary),
            f"offing calibrate, with both comparisons and the report: {took}",
            sep="\n",
        )
        print(*twenty_years(folder, summary["station"]), sep="\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
