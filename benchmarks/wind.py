"""`wind-unet`'s skill on real wind, and its speed and memory on one core.

    python benchmarks/wind.py gfs FOLDER_OF_GRID_FILES OUT
    python benchmarks/wind.py hrrr FOLDER_OF_GRID_FILES OUT
    python benchmarks/wind.py speed [MAPS] [CONFIG ...]

Each backtest is a folder under OUT, and one that is there already is read and not made again.
"""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from kept import summary_in
from scipy.ndimage import gaussian_filter

from offing.forecasters import Maps
from offing.forecasters.wind.components import fit_basis
from offing.scenarios import backtest, train
from offing.scenarios.registry import Registry
from offing.scenarios.schema import Use
from offing.sim.data.grids import open_fields, write_grid
from offing.sim.maps import as_complex

ATLANTIC, PACIFIC, SOUTHERN = (25, 56, -50, -19), (25, 56, 160, -169), (-60, -29, 80, 111)
PAPERS = ["published", "rnn", "lstm", "cnn-lstm", "encoder-decoder", "resunet", "mha-resunet"]
LEADS = ["6 h", "12 h", "24 h", "48 h"]
SIDE = 256


def last_30_percent(file):
    times = open_fields([file])["wind"].times
    return pd.Timestamp(times[int(0.7 * len(times))], unit="s", tz="UTC")


def show(title, scores):
    table = pd.DataFrame(scores).assign(lead_h=lambda rows: rows["lead_s"] / 3600)
    index = [key for key in ("site", "forecaster") if key in table]
    values = ["rmse", "skill", "speed_rmse", "spread_ratio"]
    print(title, table.pivot_table(values, index, "lead_h", sort=False).round(3).to_string(), sep="\n")


def truncation(file, split):
    """What 25 components of the training maps lose of the later ones, before anything is forecast."""
    wind = open_fields([file])["wind"]
    grid = wind.load(wind.times[0], wind.times[-1], ATLANTIC)
    maps, early = as_complex(grid.values), grid.times < split.timestamp()
    lost = fit_basis(maps[early], 25).rebuilt(maps[~early]) - maps[~early]
    return np.sqrt(np.mean(np.abs(lost) ** 2) / 2)


def gfs(data, out):
    file = Path(data, "gfs_global_1deg_6h_2026.nc")
    split, world = last_30_percent(file), Path(out, "world")
    summary_in(world, lambda out, resume: train("wind-unet", file, until=split, out=out))
    test = partial(backtest, file, test_from=split, leads=LEADS)
    names = [world, "wind-unet", *(f"wind-unet:config={config}" for config in PAPERS), "ridge"]
    show(
        "North Atlantic", summary_in(Path(out, "atlantic"), partial(test, names, regions=ATLANTIC))["scores"]
    )
    print(f"Rebuilding the test maps from 25 components costs {truncation(file, split):.2f} m/s")
    models = sorted(Path(out, "atlantic/models").iterdir())
    moved = partial(test, models, regions=[PACIFIC, SOUTHERN])
    show("The Atlantic's models elsewhere", summary_in(Path(out, "moved"), moved)["sites"])
    shipped = partial(test, "wind-unet", fit=False, regions=[ATLANTIC, PACIFIC, SOUTHERN])
    show("The shipped model", summary_in(Path(out, "shipped"), shipped)["sites"])


def hrrr(data, out):
    for file in sorted(Path(data).glob("hrrr_*.nc")):
        options = {"test_from": last_30_percent(file), "leads": ["1 h", "6 h", "12 h"]}
        make = partial(backtest, file, ["wind-unet", "ridge"], **options)
        show(file.stem, summary_in(Path(out, file.stem), make)["scores"])


def speed(maps="300", *configs):
    """On hourly maps of 0.25°, as in the paper. Training takes the same memory for any number of steps."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    pattern = 40 * gaussian_filter(
        np.random.default_rng(0).normal(size=(SIDE, SIDE, 2)), (4, 4, 0), mode="wrap"
    )
    lat, lon = 6 + np.arange(SIDE) / 4, 96 + np.arange(SIDE) / 4
    with tempfile.TemporaryDirectory() as folder:
        winds = (np.roll(pattern, step, axis=1) for step in range(int(maps)))
        slices = (
            {"wind_speed": 8 + np.abs(one[..., 0]), "wind_from": 20 * one[..., 1] % 360} for one in winds
        )
        write_grid(
            file := Path(folder, "wind.nc"),
            1.5e9 // 3600 * 3600 + 3600 * np.arange(int(maps)),
            lat,
            lon,
            slices,
        )
        for config in configs or ("default", "published"):
            steps = "steps=100" if config == "default" else "steps=1,batch=200,lags=7"
            command = [
                "offing",
                "train",
                f"wind-unet:config={config},{steps}",
                file,
                "--out",
                Path(folder, config),
            ]
            _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)
            assert status == 0
            model = Registry().forecasters.choose(Use.parse(config), Path(folder)).example
            history = np.array(
                [np.roll(pattern, step, axis=1) for step in range(round(model.history / 3600) + 1)], "f4"
            )
            seconds = []
            for _ in range(8):
                began = time.process_time()
                model.predict(Maps(history, lat, lon, 1.5e9, 3600.0))
                seconds.append(time.process_time() - began)
            print(
                f"{config}: a {SIDE} × {SIDE} forecast of {len(model.leads)} leads takes "
                f"{np.median(seconds[1:]):.2f} s. Training peaks at {usage.ru_maxrss / 1e6:.2f} GB."
            )


if __name__ == "__main__":
    {"gfs": gfs, "hrrr": hrrr, "speed": speed}[sys.argv[1]](*sys.argv[2:])
