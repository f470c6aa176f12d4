"""Sorties against closed forms."""

import numpy as np
import pytest
from pyproj import Geod
from pytest import approx

WGS84 = Geod(ellps="WGS84")
DRONE = {"bearings": [0], "offset": "2 km", "speed": "20 m/s", "endurance": "1000 s", "reserve": 0.2}
EAST = {"route": [(0, 0), (90_000, 0)], "speed": "5 m/s"}


def log(result):
    events = result.events.query("subject == 'drone-1'")
    return events["event"].str.removeprefix("drone_").tolist(), events["elapsed_s"].tolist()


@pytest.mark.parametrize("step", ["30 s", "5 min", "1 h"])
def test_a_sortie_launches_holds_returns_and_recharges_at_exact_times(sail, step):
    result = sail({"drones": DRONE | {"recharge": "500 s"}, "sensors": {"interval": "70 s"}}, step=step)
    kinds, times = log(result)
    assert kinds[:6] == ["launched", "on_station", "low_on_battery", "landed", "launched", "on_station"]
    assert times[:6] == approx([0, 100, 700, 800, 1200, 1300], abs=0.01)
    own = result.readings.query("site == 'drone-1' and 0 < elapsed_s < 1200")
    assert own["visibility_m"].notna().tolist() == (own["elapsed_s"] < 800).tolist()
    north = np.interp(own["elapsed_s"], [0, 100, 700, 800], [0, 2000, 2000, 0])
    assert own["lat"].to_numpy() * 110_574.3 == approx(north, abs=0.5)


@pytest.mark.parametrize(
    ("ship", "wind", "out", "home"),
    [({}, {"speed": "5 m/s", "from": 0}, 2000 / 15, 80), (EAST, None, *[2000 / 375**0.5] * 2)],
    ids=["head wind", "moving ship"],
)
def test_a_drone_allows_for_the_wind_and_the_ships_motion(sail, ship, wind, out, home):
    _, times = log(sail(ship | {"drones": DRONE}, {"wind": wind}))
    assert times[:4] == approx([0, out, 800 - home, 800], abs=0.5)


@pytest.mark.parametrize(("relative", "turned"), [(False, 0), (True, 90)])
def test_drones_hold_true_or_relative_bearings(sail, relative, turned):
    drones = {"bearings": [0, 90, 225], "offset": "1 mi", "ideal": True, "relative": relative}
    ship = {"route": [{"lat": 70, "lon": 179.9}, {"lat": 70, "lon": -179.5}], "drones": drones}
    sites = dict(iter(sail(ship, duration="30 min").readings.groupby("site")))
    for number, bearing in enumerate(drones["bearings"], 1):
        ends = (
            sites[name][axis].to_numpy() for name in ("ship", f"drone-{number}") for axis in ("lon", "lat")
        )
        azimuth, _, distance = WGS84.inv(*ends)
        assert (azimuth - bearing - turned + 180) % 360 == approx(180, abs=0.5)
        assert distance == approx(1609.344, abs=1)


STORM = {"position": (0, 0), "core_radius": "50 km", "influence_radius": "60 km", "core_visibility": "5 km"}


@pytest.mark.parametrize("weather", [{"wind": {"speed": "11 m/s", "from": 0}}, {"storms": [STORM]}])
def test_wind_or_rain_grounds_drones_unless_their_limits_are_lifted(sail, weather):
    def share_read(**limits):
        readings = sail({"drones": {"bearings": [0]} | limits}, weather).readings
        return readings.query("site == 'drone-1'")["visibility_m"].notna().mean()

    assert share_read() == 0
    assert 0.3 < share_read(max_wind="15 m/s", max_rain="20 mm/h") < 0.8
    assert share_read(ideal=True) == 1


def test_rain_recalls_a_drone_and_it_flies_again_afterwards(sail):
    shower = STORM | {"onset": "10 min", "lifetime": "1 h"}
    kinds, times = log(sail({"drones": {"bearings": [0]}}, {"storms": [shower]}))
    assert kinds[:5] == ["launched", "on_station", "recalled", "landed", "launched"]
    assert 810 < times[2] <= 1200 and 3980 < times[4] <= 4500


@pytest.mark.parametrize("ideal", [False, True])
def test_a_lost_drone_reports_nothing_more(sail, ideal):
    faults = [{"at": "450 s", "fault": "lost", "site": "drone-1"}]
    result = sail({"drones": DRONE | {"ideal": ideal}, "faults": faults, "sensors": {"interval": "1 min"}})
    kinds, times = log(result)
    assert (kinds[-1], times[-1]) == ("lost", 450)
    assert result.readings.query("site == 'drone-1'").dropna()["elapsed_s"].max() == 420


@pytest.mark.parametrize("ship", [{}, EAST], ids=["station", "under way"])
def test_a_patrol_loops_over_its_waypoints_whatever_the_ship_does(sail, ship):
    drones = {"patrols": [[(0, 2000), (0, 6000)]], "speed": "20 m/s", "ideal": True}
    own = sail(ship | {"drones": drones, "sensors": {"interval": "50 s"}}).readings.query("site == 'drone-1'")
    time = own["elapsed_s"].to_numpy()
    north = np.where(time < 100, 20 * time, 6000 - 20 * abs((time - 100) % 400 - 200))
    assert own["lat"].to_numpy() * 110_574.3 == approx(north, abs=25)  # a second of flight
    assert abs(own["lon"]).max() * 111_319.5 < 10


def test_a_station_out_of_range_is_never_reached_and_costs_no_drone(sail):
    kinds, times = log(sail({"drones": DRONE | {"offset": "100 km"}}))
    assert set(kinds) == {"launched", "low_on_battery", "landed"}
    assert times[:3] == approx([0, 400, 800], abs=0.01)


def test_steady_weather_within_its_limits_costs_no_drone(sail):
    ship = {"route": [(0, 0), (0, 30_000), (30_000, 30_000), (0, 1000)], "type": "ferry", "drones": {}}
    events = sail(ship, {"wind": {"speed": "9.5 m/s", "from": 0}}, duration="3 h").events["event"]
    assert "drone_landed" in set(events) and "drone_lost" not in set(events)
