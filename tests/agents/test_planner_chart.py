"""Both agents among land, zones, waypoints and other ships. The passage is 30 km north at 6 m/s."""

import math

import numpy as np
import pytest

from offing.scenarios import run

STRAIGHT = (30_000 - 463) / 6


@pytest.fixture(params=["planner", "reactive"])
def agent(request):
    return {"agent": request.param}


def voyage(result):
    return result.vessels["ship"]


@pytest.mark.parametrize("current", ["0 kn", "1.5 kn"])
def test_it_finds_and_threads_a_narrow_gap_off_the_route(passage, strait, agent, current):
    weather = {"current": {"speed": current, "toward": 80}}
    result = passage(agent, weather, land=strait(250, east=6000))
    assert result.passed
    assert voyage(result)["distance_m"] < 1.03 * (2 * math.hypot(6000, 14_000) + 2000 - 463)


def test_it_misses_an_islet_that_is_smaller_than_the_ship(passage, rectangles, agent):
    result = passage(agent, land=rectangles("rock", (-15, 17_000, 15, 17_030)))
    assert result.passed and voyage(result)["elapsed_s"] < 1.005 * STRAIGHT


def test_it_leaves_a_bay_that_opens_away_from_the_goal(passage, rectangles, agent):
    land = rectangles(
        "bay", (-3000, 2000, 3000, 3000), (-3000, -8000, -2000, 3000), (2000, -8000, 3000, 3000)
    )
    result = passage(agent, land=land)
    assert result.passed and result.track["lat"].min() < -0.07


def test_it_sets_out_clear_of_a_quay_that_the_route_points_at(passage, rectangles, agent):
    result = passage(agent, land=rectangles("quay", (-900, 40, 900, 300)))
    assert result.passed and 60 < result.track["heading_deg"][0] < 300


@pytest.mark.parametrize("step", ["20 s", "5 min"])
def test_it_winds_through_a_harbour(passage, rectangles, step):
    moles = (-900, 400, 250, 430), (-250, 700, 900, 730), (-930, -900, -900, 1500), (900, -900, 930, 1500)
    ship = {"type": "pilot-boat", "route": [(0, 0), (0, 1100)], "speed": "4 m/s", "arrival_radius": "20 m"}
    result = passage(ship, land=rectangles("harbour", *moles), step=step)
    assert result.passed and voyage(result)["distance_m"] < 2400


def test_it_keeps_a_required_distance_from_land(passage, rectangles, agent):
    land = rectangles("cape", (-50_000, 12_000, 3000, 13_000))
    result = passage(agent, keep="land_distance >= 2 km", land=land)
    assert result.passed and result.requirements["keep"]["margin"] < 400


def test_it_goes_round_a_no_go_zone_and_leaves_one_that_it_starts_in(passage, rectangles, agent):
    ahead, about = rectangles("a", (-4000, 9000, 5000, 20_000)), rectangles("b", (-500, -9000, 9000, 6000))
    result = passage(agent, zones=[{"name": "ahead", "file": ahead}, {"name": "about", "file": about}])
    assert result.failures == ["zone:about failed"]
    assert result.requirements["zone:about"]["violated_for_s"] < 400  # the long way out takes 1,000 s


@pytest.mark.parametrize(("half_width", "slows"), [(50_000, True), (600, False)])
def test_it_slows_for_a_speed_limit_unless_going_round_is_quicker(
    passage, rectangles, agent, half_width, slows
):
    zone = {"file": rectangles("slow", (-half_width, 12_000, half_width, 18_000)), "speed_limit": "3 m/s"}
    result = passage(agent, zones=[zone])
    assert result.passed and (result.path["speed_ms"].min() < 3.1) == slows
    assert voyage(result)["elapsed_s"] < STRAIGHT + (1000 + 450 if slows else 60)  # orders are 5 min apart


@pytest.mark.parametrize("radius", [463, 40])
def test_it_reaches_every_waypoint_of_a_strict_route(passage, rectangles, agent, radius):
    points = [(0, 0), (0, 5000), (900, 6000), (6000, 6000), (6000, 15_000), (0, 12_000)]
    ship = {"route": {"waypoints": points, "strict": True}, "arrival_radius": f"{radius} m"}
    result = passage(agent | ship, land=rectangles("isle", (5500, 10_000, 7000, 11_000)))
    assert result.passed and (result.events["event"] == "waypoint_passed").sum() == 4
    assert voyage(result)["elapsed_s"] < 1.25 * abs(np.diff(np.array(points) @ [1, 1j])).sum() / 6


def test_it_makes_a_round_trip(passage, agent):
    result = passage(agent | {"route": [(0, 0), (0, 10_000), (0, 0)]})
    assert result.passed and voyage(result)["distance_m"] == pytest.approx(19_500, rel=0.05)


def test_it_keeps_the_speed_that_a_route_file_orders_for_each_leg():
    planned, held = (run("fog-departure", agent=name) for name in ("planner", "follow-route"))
    ours, theirs = (result.vessels["morning-ferry"] for result in (planned, held))
    assert planned.passed and ours["delay_s"] == theirs["delay_s"] > 0
    assert planned.path["speed_ms"].max() <= held.path["speed_ms"].max() + 1e-6
    assert ours["elapsed_s"] == pytest.approx(theirs["elapsed_s"], rel=0.03)


@pytest.mark.parametrize("forecaster", ["oracle", "nwp", "none"])
def test_it_stays_on_replayed_data_at_its_edge_and_round_a_hole(passage, netcdf, bank, forecaster):
    def wind(hours, lat, lon):
        return np.where((abs(lat - 0.2) < 0.01) & (abs(lon) < 0.01), np.nan, 1.0)

    lat, lon = np.linspace(-0.02, 0.3, 17), np.linspace(-0.02, 0.2, 12)
    file = netcdf(lat=lat, lon=lon, eastward_wind=wind, northward_wind=0)
    weather = {"replay": [file], "fog": [bank((700, 10_000), 3000)]}  # the short way round is off the data
    result = passage({"forecasters": [forecaster]}, weather, "visibility >= 1 km")
    assert result.passed and result.path["lon"].max() > 0.03


@pytest.mark.parametrize("other", [[(-15_000, 15_000), (15_000, 15_000)], [(0, 30_000), (0, 0)], [(0, 9000)]])
@pytest.mark.parametrize("keep", [None, "traffic_distance >= 1 nmi"])
def test_it_keeps_clear_of_a_ship_that_it_would_have_met(passage, agent, other, keep):
    keys = {"others": [{"name": "other", "route": other, "speed": "6 m/s"}], "keep": keep, "duration": "2 h"}
    result = passage(agent, **keys)
    assert voyage(passage({"agent": "follow-route"}, **keys))["outcome"] == "collided"
    assert result.passed and voyage(result)["closest_approach_m"] > 400
    assert voyage(result)["elapsed_s"] < 1.08 * STRAIGHT


def test_two_planners_that_meet_head_on_pass_port_to_port(passage):
    other = {"name": "other", "route": [(0, 30_000), (0, 0)], "speed": "6 m/s", "agent": "planner"}
    result = passage(others=[other])
    east = result.path.groupby("vessel")["lon"].mean()
    assert result.passed and voyage(result)["closest_approach_m"] > 400
    assert east["ship"] > east["other"]


@pytest.mark.parametrize(
    ("start", "goal", "most"),
    [
        ((41.28, 29.17), (40.93, 28.95), 50e3),  # the Bosporus
        ((60.22, 5.19), (60.60, 4.70), 70e3),  # the skerries off Bergen
        ((-16.85, 179.85), (-16.90, -179.75), 70e3),  # round Taveuni, across 180°
    ],
)
def test_it_sails_the_real_coast(passage, start, goal, most):
    route = [{"lat": lat, "lon": lon} for lat, lon in (start, goal)]
    keys = {"land": "world", "duration": "8 h"}
    result = passage({"route": route}, **keys)
    assert voyage(passage({"route": route, "agent": "follow-route"}, **keys))["outcome"] == "grounded"
    assert result.passed and voyage(result)["distance_m"] < most
