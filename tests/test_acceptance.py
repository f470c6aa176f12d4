"""Known answers for whole scenarios."""

import numpy as np
import pytest
from pytest import approx

from offing.scenarios import open_scenario, run
from offing.sim.engine import Engine
from offing.sim.vessels.voyages import voyage_figures


def at_one_hour(result):
    return result.track.set_index("elapsed_s")["visibility_m"][3600]


def test_the_storm_papers_visibility_8_miles_from_the_centre(sail):
    storm = {
        "position": (0, 0),
        "core_radius": "3 mi",
        "influence_radius": "12 mi",
        "core_visibility": "3 mi",
    }
    weather = {"clear_visibility": "12 mi", "storms": [storm | {"peak_wind": "30 kn", "lifetime": "2 h"}]}
    assert at_one_hour(sail({"route": [(8 * 1609.344, 0)]}, weather)) == approx(16_570, rel=1e-3)


@pytest.mark.realdata
def test_known_storm(shared):
    result = run(shared / "scenarios/known-storm.yaml")
    assert at_one_hour(result) == approx(16_570, rel=1e-3)
    assert result.passed and result.vessels["station"]["outcome"] == "on_station"


@pytest.mark.realdata
def test_storm_field_is_the_bundled_scenario(shared):
    result = run(shared / "scenarios/storm-field.yaml")
    assert result.vessels["aurora"]["outcome"] == "arrived"
    assert result.track.equals(run("storm-field").track)


@pytest.mark.realdata
def test_real_passage_has_the_routes_length_and_the_files_wind(shared):
    import xarray as xr

    result = run(shared / "scenarios/real-passage.yaml")
    assert result.vessels["aurora"]["outcome"] == "arrived"
    assert result.vessels["aurora"]["distance_m"] == approx(637_855, rel=0.005)
    track = result.track
    with xr.open_dataset(shared / "data/grids/gfs_global_1deg_6h_2026.nc") as data:
        points = {
            "time": track["time"].dt.tz_localize(None),
            "latitude": track["lat"],
            "longitude": track["lon"] % 360,
        }
        wind = data[["u10", "v10"]].interp({axis: xr.DataArray(v.to_numpy()) for axis, v in points.items()})
    blowing = -track["wind_speed_ms"] * np.exp(1j * np.radians(track["wind_from_deg"]))
    assert abs(blowing - (wind["v10"] + 1j * wind["u10"]).to_numpy()).max() < 0.05


@pytest.mark.parametrize("seconds", [120, 300, 420, 600, 3300])
def test_halving_the_step_changes_time_and_fuel_by_under_half_a_percent(seconds):
    def voyages(step):
        compiled = open_scenario(
            "storm-field", forecasters=[], overrides={"step": f"{step} s", "land": "none"}
        )
        worlds = compiled.draw(np.arange(100)).worlds
        Engine(compiled.setup, worlds).run()
        return voyage_figures(worlds.ships[:, 0])

    whole, half = voyages(seconds), voyages(seconds / 2)
    for figure in ("elapsed_s", "fuel_kg"):
        assert whole[figure] == approx(half[figure], rel=0.005)


@pytest.mark.parametrize("across", [-2500, -1000, 0, 1000, 2500])
def test_halving_the_step_hardly_changes_a_short_passage_through_a_squall(sail, across):
    squall = {"position": (across, 6000), "core_radius": "2 km", "influence_radius": "6 km"}
    squall |= {"core_visibility": "1 km", "peak_wind": "45 kn"}
    whole, half = (
        sail({"route": [(0, 0), (0, 14_000)]}, {"storms": [squall]}, step=step).vessels["ship"]
        for step in ("5 min", "150 s")
    )
    assert (whole["elapsed_s"], whole["fuel_kg"]) == approx((half["elapsed_s"], half["fuel_kg"]), rel=0.005)


@pytest.mark.parametrize("kind", ["coaster", "container", "pilot-boat"])
@pytest.mark.parametrize("corner", [(4400, -900), (4400, 3000), (4400, 9000)])
def test_halving_the_step_hardly_changes_a_short_route_with_sharp_turns(sail, kind, corner):
    ship = {"type": kind, "route": [(0, 0), (0, 5300), corner, (8800, 8800)]}
    weather = {"current": {"speed": "1 kn", "toward": 70}}
    whole, half = (sail(ship, weather, step=step).vessels["ship"] for step in ("5 min", "150 s"))
    assert (whole["elapsed_s"], whole["fuel_kg"]) == approx((half["elapsed_s"], half["fuel_kg"]), rel=0.002)
