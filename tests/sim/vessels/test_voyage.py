"""Time, fuel and handling of one ship, against closed forms."""

import math

import numpy as np
import pytest
from pytest import approx

from offing.agents import Agent, Order
from offing.sim.ship_types import SHIP_TYPES

KNOT = 1852 / 3600
NORTH = {"route": [(0, 0), (0, 20_100)], "arrival_radius": "100 m"}
HULL = {
    "length": "100 m",
    "beam": "16 m",
    "service_speed": "6 m/s",
    "service_power": "1000 kW",
    "engine_power": "2000 kW",
    "auxiliary_power": "100 kW",
    "frontal_area": "200 m^2",
    "fuel_consumption": "200 g/kWh",
    "turning_radius": "400 m",
    "stopping_distance": "900 m",
}


def ordered(order):
    class Helm(Agent):
        name = "helm"

        def act(self, view):
            return order

    return [Helm]


@pytest.mark.parametrize("speed", [3, 6, 7.3])
@pytest.mark.parametrize(("fuel", "co2"), [("HFO", 3.114), ("MGO", 3.206), ("LNG", 2.750)])
def test_calm_water_time_and_fuel_follow_the_cube_law(sail, speed, fuel, co2):
    ship = sail(NORTH | {"type": HULL | {"fuel": fuel}, "speed": f"{speed} m/s"}).vessels["ship"]
    burnt = (1000 * (speed / 6) ** 3 + 100) * 0.2 * 20_000 / speed / 3600
    assert ship["outcome"] == "arrived"
    assert (ship["elapsed_s"], ship["distance_m"]) == approx((20_000 / speed, 20_000), rel=1e-5)
    assert (ship["fuel_kg"], ship["co2_kg"]) == approx((burnt, burnt * co2), rel=1e-4)


@pytest.mark.parametrize("kind", SHIP_TYPES)
def test_each_bundled_ship_holds_its_service_speed(sail, kind):
    ship = sail(NORTH | {"type": kind}).vessels["ship"]
    assert ship["elapsed_s"] == approx(20_000 / SHIP_TYPES[kind].service_speed, rel=1e-5)


def test_the_engine_limits_speed(sail):
    ship = sail(NORTH | {"type": HULL, "speed": "30 m/s"}).vessels["ship"]
    assert ship["elapsed_s"] == approx(20_000 / (6 * 2 ** (1 / 3)), rel=1e-4)
    assert ship["fuel_kg"] == approx(2100 * 0.2 * ship["elapsed_s"] / 3600, rel=1e-3)


def test_a_head_sea_costs_wind_drag_and_stawave_resistance(sail):
    ship = sail(NORTH | {"type": HULL, "speed": "4 m/s"}, {"wind": {"speed": "10 m/s", "from": 0}})
    wind = 0.5 * 1.225 * 0.8 * 200 * (14**2 - 4**2)
    waves = 1025 * 9.81 / 16 * (0.21 * 10**2 / 9.81) ** 2 * 16 * math.sqrt(16 / 22)
    kilowatts = 1000 * (4 / 6) ** 3 + 100 + (wind + waves) * 4 / 0.65 / 1000
    assert ship.vessels["ship"]["fuel_kg"] == approx(kilowatts * 0.2 * 5000 / 3600, rel=2e-3)


@pytest.mark.parametrize("toward", [0, 45, 90, 180, 270])
def test_the_route_is_held_against_a_current(sail, toward):
    weather = {"current": {"speed": "2 m/s", "toward": toward}}
    result = sail(NORTH | {"type": HULL, "speed": "5 m/s"}, weather)
    across, along = 2 * math.sin(math.radians(toward)), 2 * math.cos(math.radians(toward))
    assert result.vessels["ship"]["elapsed_s"] == approx(20_000 / (along + (25 - across**2) ** 0.5), rel=1e-3)
    assert abs(result.path["lon"]).max() * 111_320 < 5
    crab = (result.track["heading_deg"] + 180) % 360 - 180
    assert crab.to_numpy() == approx(-math.degrees(math.asin(across / 5)), abs=0.5)


def test_a_current_stronger_than_the_ship_sweeps_it_back(sail):
    result = sail(NORTH | {"speed": "2 m/s"}, {"current": {"speed": "3 m/s", "toward": 180}})
    assert result.vessels["ship"]["outcome"] == "timeout"
    assert result.track["lat"].iloc[-1] * 110_574 == approx(-7200, rel=1e-3)


def vortices(t, x, y):
    def turn(a, b):
        return (-(y - b) + 1j * (x - a)) / (3 * ((x - a) ** 2 + (y - b) ** 2) + 1)

    return 1.7 * (turn(5, 1) - turn(2, 2) - turn(4, 4) - turn(2, 5))


@pytest.mark.parametrize(
    ("current", "start", "goal", "straight"),
    [
        (vortices, (0, 0), (6, 2), 30.45),
        (lambda t, x, y: 0.9 * y - 0.9j * x, (3**0.5 / 2, 0.5), (0, 1), 5.57),
        (lambda t, x, y: (-0.3 + 1j * (t - 0.5)) * (x + 1j * y), (3**0.5 / 2, 0.5), (0, 1), 1.036),
    ],
    ids=["four vortices", "circular", "techy"],
)
def test_straight_line_times_of_the_routing_problems(sail, netcdf, current, start, goal, straight):
    length, speed = 36_000, 4
    time = length / speed

    def flow(hours, lat, lon):
        return speed * current(hours * 3600 / time, lon * 111_319.5 / length, lat * 110_574.3 / length)

    hours = math.ceil(1.3 * straight * time / 3600)
    grid = netcdf(
        (0, hours),
        np.linspace(-0.1, 0.8, 181),
        np.linspace(-0.1, 2.1, 441),
        eastward_sea_water_velocity=lambda *at: flow(*at).real,
        northward_sea_water_velocity=lambda *at: flow(*at).imag,
    )
    route = [tuple(length * np.array(point)) for point in (start, goal)]
    ship = {"route": route, "speed": f"{speed} m/s", "arrival_radius": "5 m"}
    result = sail(ship, {"replay": grid}, duration=f"{hours} h")
    assert result.vessels["ship"]["elapsed_s"] / time == approx(straight, rel=0.005)


@pytest.mark.parametrize("speed", ["12 kn", "40 kn"])
def test_no_wind_speeds_a_ship_up(sail, speed):
    calm = sail(NORTH | {"speed": speed}).vessels["ship"]["elapsed_s"]
    for bearing in (0, 60, 100, 180):
        for wind in (10, 30, 120):
            result = sail(NORTH | {"speed": speed}, {"wind": {"speed": f"{wind} m/s", "from": bearing}})
            assert result.vessels["ship"]["elapsed_s"] >= calm * (1 - 1e-6)
            assert result.track["speed_ms"].min() >= 0
            assert (np.diff(result.track["fuel_kg"]) > 0).all()
            assert (
                result.vessels["ship"]["fuel_kg"]
                <= 1.01 * 2250 * 0.17 * result.track["elapsed_s"].max() / 3600
            )


def test_in_the_eye_of_a_hurricane_fuel_stays_near_what_the_engine_can_burn(sail):
    storm = {"position": (0, 5000), "core_radius": "5 km", "influence_radius": "900 km"}
    storm |= {"core_visibility": "1 km", "peak_wind": "70 m/s", "onset": "1 s"}
    track = sail(NORTH | {"type": HULL}, {"storms": [storm]}).track
    assert (np.diff(track["fuel_kg"]) / np.diff(track["elapsed_s"])).max() <= 1.5 * 2100 * 0.2 / 3600


def test_a_gale_ahead_slows_a_ship_from_the_start(sail):
    speed = sail(NORTH, {"wind": {"speed": "40 kn", "from": 0}}).track["speed_ms"]
    assert speed.iloc[-1] < 6 * KNOT
    assert speed.to_numpy() == approx(speed.iloc[-1], rel=1e-3)


@pytest.mark.parametrize("step", ["10 s", "5 min"])
def test_turning_about_takes_the_turning_circle(sail, step):
    ship = NORTH | {"type": HULL, "agent": "helm"}
    path = sail(ship, plugins=ordered(Order(heading=179.99)), duration="10 min", step=step).path
    assert path["lon"].iloc[-1] * 111_319.5 == approx(800, abs=4)
    assert path["lat"].max() * 110_574.3 == approx(400, abs=6)


@pytest.mark.parametrize(("speed", "distance"), [(6, 900), (3, 225)])
def test_stopping_takes_the_stopping_distance(sail, speed, distance):
    ship = NORTH | {"type": HULL, "agent": "helm", "speed": f"{speed} m/s"}
    result = sail(ship, plugins=ordered(Order(speed=0)))
    assert result.vessels["ship"]["distance_m"] == approx(distance, rel=0.01)
    assert result.track["speed_ms"].iloc[-1] == 0


@pytest.mark.parametrize(("order", "east"), [(Order(course=0), 0), (Order(heading=0), 1800)])
def test_a_course_is_over_the_ground_and_a_heading_is_not(sail, order, east):
    weather = {"current": {"speed": "1 m/s", "toward": 90}}
    result = sail(NORTH | {"agent": "helm"}, weather, plugins=ordered(order), duration="30 min")
    assert result.track["lon"].iloc[-1] * 111_319.5 == approx(east, abs=15)


def test_a_timeout_ends_exactly_at_a_duration_that_the_step_does_not_divide(sail):
    result = sail(NORTH | {"speed": "5 m/s"}, duration="1000 s", step="7 min")
    assert result.vessels["ship"]["outcome"] == "timeout"
    assert result.track["elapsed_s"].tolist() == [0, 420, 840, 1000]
    assert result.vessels["ship"]["distance_m"] == approx(5000)


class TestDeparture:
    @staticmethod
    def wait(sail, wait="1 h", ship=None, **keys):
        """Fog lifts past 5 km at 2,700 s or just before: 20 km - 19.9 km × 4a(1 - a), at an age a of 3/4."""
        bank = {"position": (0, 0), "core_radius": "30 km", "influence_radius": "40 km"}
        bank |= {"core_visibility": "100 m", "onset": "-45 min", "lifetime": "2 h"}
        depart = {"when": "visibility >= 5 km", "wait": wait}
        own = NORTH | {"type": HULL, "depart": depart, "sensors": {"ideal": True}} | (ship or {})
        return sail(own, {"fog": [bank]}, **keys)

    def test_it_leaves_from_rest_once_its_readings_allow(self, sail):
        result = self.wait(sail)
        waiting = result.track[result.track["elapsed_s"] <= 2700]
        assert (result.vessels["ship"]["outcome"], result.vessels["ship"]["delay_s"]) == ("arrived", 2700)
        assert not waiting[["distance_m", "speed_ms"]].any(axis=None)
        assert waiting["fuel_kg"].iloc[-1] == approx(100 * 0.2 * 0.75)
        assert result.vessels["ship"]["elapsed_s"] > 2700 + 20_000 / 6

    def test_it_is_cancelled_exactly_after_the_wait(self, sail):
        ship = self.wait(sail, "1000 s").vessels["ship"]
        assert (ship["outcome"], ship["elapsed_s"], ship["distance_m"]) == ("cancelled", 1000, 0)

    def test_it_may_leave_at_the_last_moment(self, sail):
        assert self.wait(sail, "2700 s").vessels["ship"]["outcome"] == "arrived"

    def test_it_decides_on_late_readings_and_not_on_the_truth(self, sail):
        late = self.wait(sail, ship={"sensors": {"ideal": True, "latency": "10 min"}})
        blind = self.wait(sail, ship={"faults": [{"at": "0 s", "fault": "dead", "sensor": "visibility"}]})
        assert late.vessels["ship"]["delay_s"] == 3300
        assert blind.vessels["ship"]["outcome"] == "cancelled"

    def test_a_reading_within_the_wait_counts_though_it_falls_between_steps(self, sail):
        ship = {"sensors": {"ideal": True, "interval": "1 min", "latency": "1 min"}}
        assert self.wait(sail, "48 min", ship).vessels["ship"]["outcome"] == "arrived"
