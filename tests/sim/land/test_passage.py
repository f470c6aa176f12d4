import pytest
import shapely
from shapely import box

from offing.sim.land import Area, walled_off


def area(*geometries):
    return Area.from_geometry(shapely.GeometryCollection(geometries))


def moat(lon, lat):
    return area(box(lon - 2, lat - 2, lon + 2, lat + 2) - box(lon - 1, lat - 1, lon + 1, lat + 1))


def test_a_lagoon_is_cut_off_from_the_sea_either_way():
    assert walled_off(moat(0, 0), [], [5, 6, 0, 5], [0, 0, 0, 0]) == 2
    assert walled_off(moat(0, 0), [], [0, 0.5, 5], [0, 0, 0]) == 2
    assert walled_off(moat(0, 0), [], [0, 0.5], [0, 0]) is None


@pytest.mark.parametrize("land", [Area.empty(), Area.world()], ids=["no land", "world"])
def test_a_ring_of_zones_across_180_encloses_one_water(land):
    assert walled_off(land, [moat(180, 30)], [30, 30, 30], [179.5, -179.5, -175]) == 2
    assert walled_off(land, [moat(180, 30)], [30, 30], [175, -175]) is None


def test_zones_close_a_bay_only_together():
    bay = area(box(0, 0, 3, 3) - box(1, 1, 2, 4))
    west, east = area(box(0.9, 2, 1.6, 2.1)), area(box(1.5, 2, 2.1, 2.1))
    route = [5, 1.5], [1.5, 1.5]
    assert [walled_off(bay, zones, *route) for zones in ([], [west], [west, east])] == [None, None, 1]


def test_a_wall_from_pole_to_pole_can_be_sailed_round_but_a_band_cannot():
    assert walled_off(area(box(0, -90, 1, 90)), [], [0, 0], [-1, 2]) is None
    assert walled_off(area(box(-180, 0, 180, 1)), [], [-1, 2], [0, 0]) == 1


def test_waypoints_on_land_are_left_to_another_check():
    assert walled_off(moat(0, 0), [], [1.5, 5, 1.5, 0], [0, 0, 0, 0]) == 3


def test_a_bar_closes_a_real_fjord():
    route = [61, 61.13], [4, 6.2]
    assert not Area.world().contains(*route).any()
    assert walled_off(Area.world(), [], *route) is None
    assert walled_off(Area.world(), [area(box(5.4, 60.9, 5.45, 61.3))], *route) == 1


def test_closing_dover_leaves_the_way_round_britain_until_that_is_closed_too():
    dover, shetland = area(box(1, 50.9, 2.5, 51.2)), area(box(-3.5, 58.3, 7, 58.5))
    route = [50.3, 52], [0, 2.5]
    assert walled_off(Area.world(), [dover], *route) is None
    assert walled_off(Area.world(), [dover, shetland], *route) == 1


def test_closing_gibraltar_leaves_the_way_round_africa():
    assert walled_off(Area.world(), [area(box(-5.6, 35.7, -5.5, 36.3))], [36, 36], [-8, -3]) is None
