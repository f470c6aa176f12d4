"""Closest approach and collision. A coaster is 90 m long and 14 m wide."""

import pytest
from pytest import approx

from offing.scenarios import InputError

NORTH = {"route": [(0, 0), (0, 20_000)], "speed": "5 m/s"}


def eastbound(meets=5100, late=0):
    """It crosses the first ship's track so many metres north, `late` metres behind a collision course."""
    return {"name": "other", "route": [(-meets - late, meets), (15_000, meets)], "speed": "5 m/s"}


@pytest.mark.parametrize("step", ["20 s", "5 min", "1 h"])
def test_crossing_ships_collide_between_steps(sail, step):
    result = sail(NORTH, others=[eastbound()], step=step)
    assert not result.passed
    for ship in result.vessels.values():
        assert (ship["outcome"], ship["elapsed_s"]) == ("collided", approx((5100 - 45 - 7) / 5, abs=0.1))
        assert ship["closest_approach_m"] == approx(52 * 2**0.5, abs=1)


@pytest.mark.parametrize("late", [110, 1000])
def test_a_near_miss_gives_the_closest_approach_and_its_time(sail, late):
    requirements = {"clear": {"always": "traffic_distance >= 500 m"}}
    result = sail(NORTH, others=[eastbound(late=late)], requirements=requirements)
    for ship in result.vessels.values():
        assert (ship["outcome"], ship["closest_approach_m"]) == ("arrived", approx(late / 2**0.5, abs=0.5))
    assert result.requirements["clear"]["margin"] == approx(late / 2**0.5 - 500, abs=0.5)
    times = result.events.query("event == 'closest_approach'")["elapsed_s"]
    assert times.tolist() == approx([(5100 + late / 2) / 5] * 2, abs=0.5)


@pytest.mark.parametrize(
    ("other", "time"),
    [
        ({"route": [(0, 10_000), (0, -9000)], "speed": "5 m/s"}, 991),
        ({"route": [(0, 1000), (0, 30_000)], "speed": "4 m/s"}, 910),
        ({"route": [(0, 4000)], "type": "container"}, (4000 - 190) / 5),
    ],
    ids=["head on", "overtaking", "station"],
)
def test_ships_on_one_line_collide(sail, other, time):
    for ship in sail(NORTH, others=[other]).vessels.values():
        assert (ship["outcome"], ship["elapsed_s"]) == ("collided", approx(time, abs=0.2))


@pytest.mark.parametrize(("abeam", "outcome"), [(38, "collided"), (42, "arrived")])
def test_ships_that_pass_in_a_channel_collide_only_if_their_beams_overlap(sail, abeam, outcome):
    other = {"type": "container", "route": [(abeam, 9000), (abeam, -2000)]}
    ships = sail({"type": "container", "route": [(0, 0), (0, 9000)]}, others=[other]).vessels
    assert [ship["outcome"] for ship in ships.values()] == [outcome] * 2


@pytest.mark.parametrize("behind", [200, 5000])
def test_a_wreck_stays_in_the_way(sail, behind):
    third = {"name": "third", "route": [(0, -behind), (0, 20_000)], "speed": "5 m/s"}
    ships = sail(NORTH, others=[eastbound(), third]).vessels
    assert ships["third"]["outcome"] == "collided"
    assert ships["third"]["elapsed_s"] == approx(ships["ship"]["elapsed_s"] + (behind - 90) / 5, abs=0.2)


def test_a_ship_that_has_arrived_or_has_not_left_is_not_traffic(sail):
    arrived = {"route": [(2000, 5000), (0, 5000)], "arrival_radius": "10 m"}
    berthed = {"route": [(0, 9000), (9000, 9000)], "depart": {"when": "visibility > 90 km", "wait": "2 h"}}
    outcomes = [ship["outcome"] for ship in sail(NORTH, others=[arrived, berthed]).vessels.values()]
    assert outcomes == ["arrived", "arrived", "cancelled"]


def test_a_distant_ship_changes_nothing_of_a_voyage(sail):
    weather = {"variability": 1, "wind": {"speed": "25 kn", "from": 10}}
    alone, accompanied = (sail(NORTH, weather, others) for others in ([], [eastbound(late=3000)]))
    assert alone.track.equals(accompanied.track.query("vessel == 'ship'"))


def test_ships_cannot_start_in_collision(simulate):
    with pytest.raises(InputError, match="starts in collision"):
        simulate(NORTH, others=[{"route": [(50, 0), (9000, 0)]}])
