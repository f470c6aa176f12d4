"""What recorded traffic costs: reading an AIS file, and steps a second of `offing/Route-v0` among its ships.

    python benchmarks/traffic.py [SHIPS,HOURS ...]

The files are synthetic, in the Danish layout: ships that weave about a sea of 200 km, and report every 10 s.
"""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from environment import WORLDS, rate, route

from offing.scenarios.opening import open_scenario

UNUSED = {f"Other {number}": "Unknown" for number in range(14)}


def write_record(path, ships, hours):
    rng = np.random.default_rng(0)
    centre, phase = rng.uniform(-0.8, 0.8, (2, ships, 1)), rng.uniform(0, 7, (2, ships, 1))
    with path.open("wb") as file:
        for hour in range(hours):
            seconds = 3600 * hour + np.arange(0, 3600, 10)
            north, east = centre + 0.1 * np.sin(phase + seconds / np.reshape([2100, 3100], (2, 1, 1)))
            stamps = pd.to_datetime(seconds, unit="s", origin="2024-06-03").strftime("%d/%m/%Y %H:%M:%S")
            columns = {
                "# Timestamp": np.repeat(stamps, ships),
                "Type of mobile": "Class A",
                "MMSI": np.tile(219000000 + np.arange(ships), len(seconds)),
                "Latitude": (43 + north).T.ravel().round(6),
                "Longitude": (-68 + east / 0.73).T.ravel().round(6),
                **{"SOG": 9.5, "COG": 360, "Heading": 511, "Name": "SYNTHETIC", "Width": 8, "Length": 40},
            }
            options = pyarrow.csv.WriteOptions(include_header=not hour, quoting_style="none")
            pyarrow.csv.write_csv(pa.table(pd.DataFrame(columns | UNUSED)), file, options)


def main(sizes):
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:1])
    print(f"{'':24}{'MB':>7}{'load, s':>9}{f'{WORLDS} worlds':>14}{'one world':>11}")
    with tempfile.TemporaryDirectory() as folder:
        for size in [None, *sizes]:
            path, overrides = Path(folder, f"{size}.csv"), {"traffic": None}
            if size:
                write_record(path, *map(int, size.split(",")))
                overrides = {"traffic.files": str(path)}
            began = time.perf_counter()
            _ = open_scenario("fog-traffic", overrides=overrides).setup
            loading, rates = time.perf_counter() - began, []
            for worlds in (WORLDS, 1):
                step = route("fog-traffic", worlds, overrides=overrides)
                for _ in range(200):
                    step()
                rates.append(np.median([rate(step, worlds, 1) for _ in range(7)]))
            name = "{} ships for {} h".format(*size.split(",")) if size else "no traffic"
            megabytes = path.stat().st_size / 1e6 if size else 0
            print(f"{name:24}{megabytes:7,.0f}{loading:9.1f}{rates[0]:14,.0f}{rates[1]:11,.0f}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["100,6", "100,60", "1000,6"])
