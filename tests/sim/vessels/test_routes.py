"""Following waypoints, and meeting land and zones."""

import math

import numpy as np
import pytest
from pyproj import Geod
from pytest import approx

from offing.agents import Agent, Order
from offing.scenarios import InputError, open_scenario
from offing.sim.engine import Engine
from offing.sim.vessels.voyages import voyage_figures

WGS84 = Geod(ellps="WGS84")
NORTH = {"route": [(0, 0), (0, 20_000)], "speed": "6 m/s"}


def closest(path, place):
    """Metres from a place to the line of a path near 0°N 0°E."""
    import shapely

    line = shapely.LineString(np.stack([path["lon"] * 111_319.5, path["lat"] * 110_574.3], axis=1))
    return line.distance(shapely.Point(place))


def rtz(path, *waypoints):
    """Each waypoint is (lat, lon, the geometry of the leg to it, that leg's knots)."""
    points = "".join(
        f'<waypoint id="{n}"><position lat="{lat}" lon="{lon}"/><leg geometryType="{kind}"/></waypoint>'
        for n, (lat, lon, kind, _) in enumerate(waypoints, 1)
    )
    speeds = "".join(
        f'<scheduleElement waypointId="{n}" speed="{w[3]}"/>' for n, w in enumerate(waypoints, 1)
    )
    path.write_text(
        '<route xmlns="http://www.cirm.org/RTZ/1/1" version="1.1"><routeInfo routeName="r"/>'
        f'<waypoints>{points}</waypoints><schedules><schedule id="1"><manual>{speeds}</manual></schedule>'
        "</schedules></route>"
    )
    return path


@pytest.mark.parametrize(
    ("start", "goal"),
    [
        *(((lat, 10), (lat + 0.7, 12)) for lat in (0, 20, 45, 60, 80, -80)),
        ((0, 179.9), (0, -179.9)),
        ((0, -179.9), (0, 179.9)),
        ((80, 170), (80, -170)),
        ((89, 0), (89, 180)),
        ((-89.5, 30), (-89.5, -149)),
        ((90, 0), (89, 40)),
        ((89, 40), (90, 0)),
        ((35, 140), (-33, -72)),
        ((-60, 0), (70, 5)),
    ],
)
def test_a_leg_is_as_long_as_the_geodesic(sail, start, goal):
    route = [{"lat": lat, "lon": lon} for lat, lon in (start, goal)]
    ship = {"route": route, "type": "container", "speed": "10 m/s", "arrival_radius": "10 m"}
    voyage = sail(ship, duration="25 d", step="6 h").vessels["ship"]
    expected = WGS84.inv(*start[::-1], *goal[::-1])[2] - 10
    assert voyage["outcome"] == "arrived"
    assert (voyage["distance_m"], voyage["elapsed_s"]) == approx((expected, expected / 10), rel=5e-5)


@pytest.mark.parametrize(
    ("start", "goal"), [((60, -10), (60, 10)), ((78, 170), (80, -160)), ((-5, 3), (-20, -9))]
)
def test_a_rhumb_leg_keeps_its_course(sail, tmp_path, start, goal):
    from pyproj import Proj

    route = rtz(tmp_path / "r.rtz", (*start, "Loxodrome", 12), (*goal, "Loxodrome", 12))
    result = sail({"route": route, "arrival_radius": "10 m"}, duration="6 d")
    chart = Proj(proj="merc", ellps="WGS84", lon_0=start[1])
    x, y = np.linspace(chart(*start[::-1]), chart(*goal[::-1]), 2000).T
    assert result.vessels["ship"]["distance_m"] == approx(
        WGS84.line_length(*chart(x, y, inverse=True)), rel=5e-4
    )
    course = math.degrees(math.atan2(x[-1] - x[0], y[-1] - y[0])) % 360
    assert result.track["heading_deg"].to_numpy() == approx(course, abs=0.5)


def test_a_route_files_speeds_apply_only_without_an_ordered_speed(sail, tmp_path):
    route = rtz(
        tmp_path / "r.rtz", (0, 0, "Orthodrome", 1), (0.1, 0, "Orthodrome", 6), (0.2, 0, "Orthodrome", 12)
    )
    knots = sail({"route": route}).track["speed_ms"] * 3600 / 1852
    assert (knots.iloc[2], knots.iloc[-1]) == approx((6, 12))
    assert sail({"route": route, "speed": "4 m/s"}).track["speed_ms"].to_numpy() == approx(4)


ROUTES = {
    "right angle": [(0, 0), (0, 8000), (8000, 8000)],
    "hairpin": [(0, 0), (0, 8000), (600, 1000)],
    "out and back": [(0, 0), (0, 8000), (0, 0)],
    "back past the start": [(0, 0), (0, 8000), (0, -4000)],
    "round trip": [(0, 0), (0, 6000), (6000, 6000), (6000, 0), (0, 0)],
    "twice round": [(0, 0), (0, 4000), (4000, 2000)] * 2 + [(0, 0)],
    "past the goal first": [(0, 0), (0, 9000), (3000, 7000), (0, 4000)],
    "zigzag": [(2500 * (n % 2), 2500 * n) for n in range(6)],
    "dense arc": [(5000 * math.cos(a), 5000 * math.sin(a)) for a in np.linspace(0, 4, 800)],
    "repeated": [(0, 0), (0, 0), (0, 5000), (0, 5000), (5000, 9000), (5000, 9000)],
    "short last leg": [(0, 0), (0, 12_000), (150, 12_000)],
}


@pytest.mark.parametrize("name", ROUTES)
@pytest.mark.parametrize(("kind", "radius"), [("coaster", 180), ("container", 550), ("pilot-boat", 50)])
@pytest.mark.parametrize("strict", [False, True])
def test_every_waypoint_is_passed_in_order(sail, name, kind, radius, strict):
    route = ROUTES[name]
    ship = {"route": {"waypoints": route, "strict": strict}, "type": kind, "arrival_radius": "100 m"}
    result = sail(ship)
    planned = np.hypot(*np.diff(route, axis=0).T).sum()
    assert result.vessels["ship"]["outcome"] == "arrived"
    assert result.vessels["ship"]["distance_m"] == approx(
        planned, rel=0.02, abs=100 + 3 * radius * min(len(route), 6)
    )
    assert max(closest(result.path, point) for point in route[:: len(route) // 10 + 1]) < 150 + 1.3 * radius
    passed = result.events.query("event == 'waypoint_passed'")["subject"].str.split().str[1].astype(int)
    assert passed.is_monotonic_increasing and passed.is_unique


@pytest.mark.parametrize("kind", ["coaster", "container", "pilot-boat"])
@pytest.mark.parametrize("route", ["right angle", "short last leg"])
def test_a_goal_of_one_metre_is_reached_in_a_varying_current(sail, kind, route):
    weather = {"variability": 1, "current": {"speed": "1.5 kn", "toward": 160}}
    ship = {"route": ROUTES[route], "type": kind, "arrival_radius": "1 m"}
    result = sail(ship, weather)
    assert result.vessels["ship"]["outcome"] == "arrived"
    assert result.vessels["ship"]["distance_m"] < 18_000


def test_a_ship_that_starts_within_the_arrival_radius_arrives_at_once(sail):
    ship = sail({"route": [(0, 0), (0, 300)]}).vessels["ship"]
    assert (ship["outcome"], ship["elapsed_s"], ship["distance_m"]) == ("arrived", 0, 0)


class ForTheGoal(Agent):
    name = "for-the-goal"

    def act(self, view):
        return Order(course=WGS84.inv(view.lon, view.lat, view.route_lon[-1], view.route_lat[-1])[0])


class ForTheWaypoint(Agent):
    name = "for-the-waypoint"

    def act(self, view):
        return Order(course=view.waypoint_bearing)


@pytest.mark.parametrize(
    ("agent", "strict", "outcome"),
    [
        ("for-the-goal", False, "arrived"),
        ("for-the-goal", True, "timeout"),
        ("for-the-waypoint", True, "arrived"),
    ],
)
def test_inner_waypoints_are_advice_unless_the_route_is_strict(sail, agent, strict, outcome):
    ship = {"route": {"waypoints": ROUTES["right angle"], "strict": strict}, "agent": agent}
    result = sail(ship, plugins=[ForTheGoal, ForTheWaypoint], step="1 min")
    assert result.vessels["ship"]["outcome"] == outcome


@pytest.mark.parametrize("width", [100, 2])
def test_an_island_between_two_steps_grounds_the_ship_on_its_shore(sail, rectangles, width):
    result = sail(NORTH | {"speed": "6.67 m/s"}, land=rectangles("island", (-50, 4900, 50, 4900 + width)))
    ship = result.vessels["ship"]
    assert (ship["outcome"], result.passed) == ("grounded", False)
    assert (ship["distance_m"], ship["elapsed_s"]) == approx((4900, 4900 / 6.67), rel=3e-4)


def test_land_just_beside_the_track_or_beyond_the_goal_is_not_hit(sail, rectangles):
    land = rectangles("land", (3, 4000, 500, 6000), (-500, 20_020, 500, 21_000))
    assert sail(NORTH, land=land).vessels["ship"]["outcome"] == "arrived"


def test_no_waypoint_is_passed_after_a_grounding(sail, rectangles):
    ship = NORTH | {"route": [(0, 0), (0, 1500), (0, 9000)]}
    events = sail(ship, land=rectangles("island", (-50, 500, 50, 600))).events
    assert events["event"].tolist() == ["grounded"]


def test_the_real_coast_grounds_a_ship_that_sails_across_texel(sail):
    ship = {"route": [{"lat": 53.08, "lon": 4.5}, {"lat": 53.08, "lon": 5.1}]}
    result = sail(ship, land="world")
    assert result.vessels["ship"]["outcome"] == "grounded"
    assert result.track["lon"].iloc[-1] == approx(4.73, abs=0.02)


@pytest.mark.parametrize(
    ("boxes", "message"),
    [
        ([(-9000, 11_000, 9000, 29_000)], r"(?s)Waypoint 2 .* on land, 9 km"),
        ([(-9000, 19_900, 9000, 29_000)], r"(?s)Waypoint 2 .* on land, 1\d\d m .* Move it to \{lat: 0\.179"),
        (
            [
                (-900, 19_000, 900, 19_200),
                (-900, 21_000, 900, 21_200),
                (-900, 19_000, -700, 21_200),
                (700, 19_000, 900, 21_200),
            ],
            "Waypoint 2 is walled off",
        ),
    ],
)
def test_a_goal_that_cannot_be_reached_is_refused(simulate, rectangles, boxes, message):
    with pytest.raises(InputError, match=message):
        simulate(NORTH, land=rectangles("land", *boxes))


def test_a_thin_no_go_zone_between_two_steps_is_violated(sail, rectangles):
    result = sail(NORTH, zones=[rectangles("cable", (-900, 5000, 900, 5010))])
    verdict = result.requirements["zone:cable"]
    assert (verdict["passed"], result.vessels["ship"]["outcome"]) == (False, "arrived")
    assert verdict["margin"] == approx(-5, abs=0.6)
    assert verdict["violated_for_s"] == approx(10 / 6, abs=0.1)


def test_a_no_go_zones_margin_is_the_distance_kept(sail, rectangles):
    result = sail(NORTH, zones=[rectangles("farm", (250, 5000, 900, 5010))])
    assert result.requirements["zone:farm"]["margin"] == approx(250, abs=0.5)


@pytest.mark.parametrize("kind", ["coaster", "container", "pilot-boat"])
@pytest.mark.parametrize("current", [0, 2])
@pytest.mark.parametrize("south", [-100, 8000])
def test_a_ship_on_its_route_slows_for_a_speed_limit_and_then_speeds_up(
    sail, rectangles, kind, current, south
):
    zone = {"file": rectangles("harbour", (-900, south, 900, 10_000)), "speed_limit": "2 m/s"}
    weather = {"current": {"speed": f"{current} m/s", "toward": 0}}
    result = sail({"route": NORTH["route"], "type": kind}, weather, zones=[zone], duration="3 h")
    assert result.requirements["zone:harbour"]["margin"] == approx(0, abs=1e-5)
    assert result.passed
    assert result.track["speed_ms"].iloc[-1] > 6


def test_an_agent_can_break_a_speed_limit(sail, rectangles):
    zone = {"file": rectangles("harbour", (-900, 8000, 900, 8100)), "speed_limit": "2 m/s"}
    result = sail(NORTH | {"agent": "for-the-goal"}, zones=[zone], plugins=[ForTheGoal])
    assert result.requirements["zone:harbour"]["margin"] == approx(-4)


@pytest.mark.parametrize("kind", ["pilot-boat", "ferry"])
@pytest.mark.parametrize("radius", [10, 50])
def test_a_small_goal_just_after_any_turn_is_reached(scenario_file, kind, radius):
    goal = {"lat": {"uniform": [0.045, 0.055]}, "lon": {"uniform": [-0.005, 0.005]}}
    ship = {"route": [(0, 0), (0, 5500), goal], "type": kind, "arrival_radius": f"{radius} m"}
    current = {"speed": "1.5 kn", "toward": {"uniform": [0, 360]}}
    compiled = open_scenario(scenario_file(ship, {"current": current, "variability": 1}))
    worlds = compiled.draw(np.arange(300)).worlds
    Engine(compiled.setup, worlds).run()
    assert set(voyage_figures(worlds.ships[:, 0])["outcome"]) == {"arrived"}
