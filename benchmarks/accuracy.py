"""The largest errors against independent answers: python benchmarks/accuracy.py (needs pvlib)."""

import json
import math
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pvlib
import pyproj

from offing.scenarios import open_scenario, run, weather_at
from offing.sim.engine import Engine
from offing.sim.vessels.voyages import voyage_figures

LEGS = [
    [(0, 179.9), (0, -179.9)],
    [(0, 0), (10, 0)],
    [(35, 140), (48, -125)],
    [(80, 170), (80, -150)],
    [(-60, 10), (-75, 60)],
]


def known_storm():
    exact = (12 - 9 * math.exp(-5 * math.log(20) / 9)) * 1609.344
    return abs(run("known-storm").track.query("elapsed_s == 3600")["visibility_m"].item() / exact - 1)


def distance(leg):
    route = [{"lat": lat, "lon": lon} for lat, lon in leg]
    scenario = {"start": "2020-01-01", "duration": "20 d", "land": "none"}
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "leg.yaml")
        path.write_text(json.dumps(scenario | {"vessels": [{"route": route, "arrival_radius": "10 m"}]}))
        sailed = run(path).vessels["ship"]["distance_m"] + 10
    return abs(sailed / pyproj.Geod(ellps="WGS84").line_length(*np.transpose(leg)[::-1]) - 1)


def solar_elevation():
    time, errors = pd.date_range("1980", "2050", periods=2000, tz="UTC"), []
    for lat, lon in ((0, 0), (23, -160), (52, 4), (-65, 170), (89, 30)):
        ours = weather_at("known-storm", pd.DataFrame({"time": time, "lat": lat, "lon": lon}))
        theirs = pvlib.solarposition.get_solarposition(time, lat, lon)["elevation"].to_numpy()
        errors.append(abs(ours["solar_elevation_deg"] - theirs).max())
    return max(errors)


def voyages(step):
    compiled = open_scenario("storm-field", overrides={"step": step})
    worlds = compiled.draw(range(1000)).worlds
    Engine(compiled.setup, worlds).run()
    return voyage_figures(worlds.ships[:, 0])


if __name__ == "__main__":
    print(f"known-storm against its closed form {known_storm():.5%}")
    print(f"distance sailed against pyproj      {max(map(distance, LEGS)):.5%}")
    print(f"solar elevation against pvlib       {solar_elevation():.3f}°")
    whole, half = voyages("5 min"), voyages("150 s")
    for figure in ("elapsed_s", "fuel_kg"):
        print(f"halving the step, {figure:18}{abs(half[figure] / whole[figure] - 1).max():.3%}")
