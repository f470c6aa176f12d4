"""`weather`, `inspect`, `new`, `check`, `list` and `schema`."""

import io
import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from pytest import approx

from offing.scenarios import bundled_scenarios, run, weather_at


def table(done):
    return pd.read_csv(io.StringIO(done.stdout))


def test_weather_at_points_keeps_their_order_and_gives_the_known_storm(offing, tmp_path):
    rows = [
        "2019-04-15T16:00+02:00,32.999924,-75.862233",
        "2019-04-15 13:00,33,284",
        "2019-04-15 14:00,33,284",
    ]
    (tmp_path / "points.csv").write_text("\n".join(["time,lat,lon", *rows]))
    found = table(offing("weather", "known-storm", "--points", "points.csv"))
    assert list(found)[:6] == ["time", "lat", "lon", "visibility_m", "wind_speed_ms", "wind_from_deg"]
    assert found["visibility_m"].tolist() == approx([16_570, 12 * 1609.344, 3 * 1609.344], rel=1e-4)


def test_weather_takes_what_a_table_does_not_say(offing, tmp_path):
    (tmp_path / "times.csv").write_text("Wann;x\n2019-04-15 10:00;1\n")
    hints = ["--columns", "time=Wann", "--timezone", "America/New_York", "--position", "33,-76"]
    found = table(offing("weather", "known-storm", "--points", "times.csv", *hints))
    assert (found["time"][0], found["visibility_m"][0]) == ("2019-04-15T14:00:00Z", approx(3 * 1609.344))


def test_the_weather_of_a_seed_is_what_its_run_meets():
    track = run("storm-field", seed=11).track
    found = weather_at("storm-field", track, seed=11)
    assert found["visibility_m"].tolist() == approx(track["visibility_m"].tolist(), rel=1e-5)
    assert not np.allclose(weather_at("storm-field", track, seed=12)["visibility_m"], track["visibility_m"])


def test_weather_off_the_replayed_data_gives_the_coverage(offing, scenario_file, netcdf, tmp_path):
    scenario = scenario_file(
        weather={"replay": netcdf(eastward_wind=3.0, northward_wind=4.0)}, duration="9 h"
    )
    (tmp_path / "points.csv").write_text("time,lat,lon\n2021-03-20T13:00,0.5,0.5\n")
    assert table(offing("weather", scenario, "--points", "points.csv"))["wind_speed_ms"][0] == approx(5)
    (tmp_path / "points.csv").write_text("time,lat,lon\n2021-03-20T13:00,0.5,2.5\n")
    error = offing("weather", scenario, "--points", "points.csv", status=2).stderr
    assert "1°W to 1°E" in error and "0.500, 2.500" in error


def test_a_grid_opens_in_xarray_replays_as_the_same_weather_and_is_not_overwritten(offing, tmp_path):
    offing("weather", "first-voyage", "--grid", "strait.nc", "--spacing", "500 m", "--box", "50.9,51.2,1.2,2")
    with xr.open_dataset(tmp_path / "strait.nc") as grid:
        assert grid["time"].values[[0, -1]].tolist() == [
            pd.Timestamp(f"2024-04-09 {h}:00").value for h in (4, 8)
        ]
    replayed = run(
        "first-voyage", overrides={"weather.fog": [], "weather.replay": tmp_path / "strait.nc"}
    ).track
    direct = run("first-voyage").track
    for column in ("visibility_m", "wind_speed_ms", "current_speed_ms"):
        assert (replayed[column] / direct[column]).median() == approx(1, abs=0.01)
    assert "already exists" in offing("weather", "first-voyage", "--grid", "strait.nc", status=2).stderr
    assert (
        "limits" in offing("weather", "first-voyage", "--grid", "x.nc", "--spacing", "1 m", status=2).stderr
    )
    assert "visibility (from visibility)" in offing("inspect", "strait.nc").stdout


def test_inspect_describes_routes_and_polygons_and_prints_a_routes_table(offing, tmp_path, rectangles):
    (tmp_path / "route.csv").write_text("Y;X\n0;179,9\n0;-179,9\n")
    columns = ["--columns", "lat=Y,lon=X"]
    said = offing("inspect", "route.csv", rectangles("zone", (0, 0, 10, 10)), *columns).stdout
    assert "2 waypoints, 12.0 nmi" in said and "polygons" in said
    assert table(offing("inspect", "route.csv", "--csv", *columns))["lon"].tolist() == [179.9, -179.9]
    assert "No such file" in offing("inspect", "absent.gpx", status=2).stderr


@pytest.mark.realdata
def test_inspect_reads_every_real_route_and_grid(offing, shared):
    files = [file for kind in ("routes", "grids") for file in sorted((shared / "data" / kind).iterdir())]
    said = offing("inspect", *files).stdout
    assert all(f"{file}: " in said for file in files) and "637,855 m" in said


def test_new_copies_a_scenario_that_checks_and_never_replaces_a_file(offing, tmp_path):
    offing("new", "mine.yaml")
    offing("new", "fog-departure", "harbour/ferry.yaml")
    assert "OK" in offing("check", "harbour/ferry.yaml").stdout
    (tmp_path / "mine.yaml").write_text("start: 2020-01-01\nduration: 1 h\nvessels:\n  - rout: x\n")
    assert "already exists" in offing("new", "mine.yaml", status=2).stderr
    assert "mine.yaml, line 4: vessels.0.rout" in offing("check", "mine.yaml", status=2).stderr


def test_list_and_schema_show_what_can_be_named(offing, pytestconfig):
    said = offing("list", "--plugin", pytestconfig.rootpath / "examples/my_forecaster.py").stdout
    assert {*bundled_scenarios(), "follow-route", "nwp", "trend", "ferry"} <= set(said.split())
    assert set(json.loads(offing("schema").stdout)["required"]) == {"start", "duration", "vessels"}


@pytest.mark.parametrize("arguments", [["--help"], ["check", "storm-field"], ["check", "fog-departure"]])
def test_help_and_check_load_no_kernels(offing, arguments):
    lines = offing(*arguments, python=["-X", "importtime"]).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    assert "typer" in imported and not imported & {"numba", "tensorflow", "matplotlib"}


def test_the_default_grid_of_a_polar_route_goes_once_round(offing, scenario_file, tmp_path):
    route = [{"lat": 89.5, "lon": 0}, {"lat": 89.5, "lon": 180}]
    offing("weather", scenario_file({"route": route}), "--grid", "pole.nc")
    with xr.open_dataset(tmp_path / "pole.nc") as grid:
        assert np.ptp(grid["lon"].values) == approx(360)
