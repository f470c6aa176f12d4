import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
import shapely
from pyproj import Geod

from offing.sim.errors import InputError
from offing.sim.land import Area

GEOD = Geod(ellps="WGS84")


def ring(west, south, east, north):
    return [[west, south], [east, south], [east, north], [west, north], [west, south]]


def polygon(*rings):
    return {"type": "Polygon", "coordinates": list(rings)}


@pytest.fixture
def read(tmp_path):
    def read(*geometries):
        features = [{"type": "Feature", "properties": {}, "geometry": g} for g in geometries]
        path = tmp_path / "land.geojson"
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
        return Area.from_geojson(path)

    return read


def metres(lat, lon, to_lat, to_lon):
    return GEOD.inv(lon, lat, to_lon, to_lat)[2]


@pytest.mark.parametrize("shell_way", [1, -1])
@pytest.mark.parametrize("hole_way", [1, -1])
def test_holes_are_water_whatever_the_winding(read, shell_way, hole_way):
    area = read(polygon(ring(0, 0, 3, 3)[::shell_way], ring(1, 1, 2, 2)[::hole_way]))
    lon = [-0.5, 0.5, 1.5]
    assert area.contains(1.5, lon).tolist() == [False, True, False]
    assert np.sign(area.distance(1.5, lon)).tolist() == [1, -1, 1]


def test_overlapping_and_adjoining_features_have_no_inner_edges(read):
    area = read(polygon(ring(0, -1, 1, 1)), polygon(ring(0.5, -1, 2, 1)), polygon(ring(2, -1, 3, 1)))
    assert area.distance(0, [1.2, 2]) == pytest.approx(-metres(0, 0, 1, 0), abs=1)


def test_a_bow_tie_keeps_both_wings(read):
    area = read(polygon([[0, 0], [2, 2], [2, 0], [0, 2], [0, 0]]))
    assert area.contains([1, 1, 0.3], [0.3, 1.7, 1]).tolist() == [True, True, False]


def test_heights_open_rings_and_other_geometries_change_nothing(read):
    untidy = polygon([[*corner, 12.5] for corner in ring(0, 0, 1, 1)[:-1]])
    area = read({"type": "Point", "coordinates": [5, 5]}, untidy)
    assert area.distance(0.2, 1.3) == read(polygon(ring(0, 0, 1, 1))).distance(0.2, 1.3)


ACROSS_180 = {
    "past 180": [polygon(ring(179, -1, 181, 1))],
    "past -180": [polygon(ring(-181, -1, -179, 1))],
    "split": [polygon(ring(179, -1, 180, 1)), polygon(ring(-180, -1, -179, 1))],
    "jumping": [polygon(ring(179, -1, -179, 1))],
    "jumping at the seam": [
        polygon([[179, -1], [180, -1], [-180, -1], [-179, -1], [-179, 1], [-180, 1], [180, 1], [179, 1]])
    ],
}


@pytest.mark.parametrize("geometries", ACROSS_180.values(), ids=ACROSS_180)
def test_every_spelling_of_an_island_on_180_is_the_same_island(read, geometries):
    area = read(*geometries)
    assert area.contains(0, [179.5, 180, -180, -179.5, 180.5, 0, 178]).tolist() == [True] * 5 + [False] * 2
    assert area.distance(0, [180, -180]) == pytest.approx(-metres(0, 180, 1, 180), abs=1)
    (drawn,) = area.polygons(-5, 5, 175, 185)
    assert drawn.equals(shapely.box(179, -1, 181, 1))


def test_a_hole_can_cross_180(read):
    area = read(polygon(ring(178, -2, -178, 2), ring(-179, -1, 179, 1)))
    assert area.contains(0, [178.5, 179.5, -179.5, -178.5]).tolist() == [True, False, False, True]


def test_an_edge_along_180_counts_where_there_is_water_beyond_it(read):
    area = read(polygon(ring(179, -1, 180, 3)), polygon(ring(-180, 1, -179, 5)))
    expected = [metres(0, 180, 0, 180.1), -metres(0, 180, 0, 179.9), metres(4, 180, 4, 179.9)]
    assert area.distance([0, 0, 4], [-179.9, 179.9, 179.9]) == pytest.approx(expected, abs=0.5)
    assert area.distance(2, 180) < -100_000


@pytest.mark.parametrize("west", [-180, 0])
def test_a_band_round_the_earth_stays_a_band(read, west):
    area = read(polygon(ring(west, 10, west + 360, 12)))
    assert area.distance(10.5, [0, 90, 180]) == pytest.approx(-metres(10, 0, 10.5, 0), abs=0.5)


@pytest.mark.parametrize("pole", [90, -90])
def test_a_polar_cap_has_no_edge_at_the_pole(read, pole):
    rim = pole * 89 / 90
    area = read(polygon(ring(-180, rim, 180, pole)))
    assert area.contains(pole, 17)
    assert area.distance(pole, 17) == pytest.approx(-metres(pole, 0, rim, 0), abs=1)


def test_edges_follow_parallels_and_not_great_circles(read):
    area = read(polygon(ring(-40, 50, 40, 60)))
    assert area.distance(60.01, 0) == pytest.approx(metres(60, 0, 60.01, 0), abs=0.5)


@pytest.mark.parametrize(
    ("geometry", "cause"),
    [
        ({"type": "LineString", "coordinates": [[0, 0], [1, 1]]}, "no Polygon"),
        (polygon([[0, 0], [1, 1], [2, 2], [0, 0]]), "encloses an area"),
        (polygon(ring(500_000, 6_000_000, 510_000, 6_010_000)), "EPSG:4326"),
        (polygon(ring(33, -120, 34, -119)), "longitude first"),
        (polygon([[0, 0], [1, float("nan")], [1, 1], [0, 0]]), "nan"),
        (polygon(ring(-100, 0, 100, 1)), "either way round"),
        (polygon([[0, 80], [90, 81], [170, 80], [-170, 80], [-90, 81], [0, 80]]), "include the pole"),
        (polygon([[0, 0], [1, 1]]), "malformed"),
        (polygon([[0, 0], [1, "north"], [1, 1], [0, 0]]), "malformed"),
        (polygon([[0, 0], [1, None], [1, 1], [0, 0]]), "malformed"),
        (polygon([[0, 0], [1, 10**400], [1, 1], [0, 0]]), "malformed"),
        (polygon([[0, 0], [1], [1, 1], [0, 0]]), "malformed"),
        ({"type": "Polygon", "coordinates": ring(0, 0, 1, 1)}, "malformed"),
        ({"type": "MultiPolygon", "coordinates": [ring(0, 0, 1, 1)]}, "malformed"),
    ],
)
def test_bad_polygons_are_refused_with_the_file_and_the_cause(read, geometry, cause):
    with pytest.raises(InputError, match=rf"land\.geojson.*{cause}"):
        read(geometry)


def test_the_empty_area_covers_nothing():
    area = Area.empty()
    assert not area.contains([0, 50], [0, 10]).any()
    assert area.distance(0, 0, limit=5) == 5
    assert area.polygons(-90, 90, -180, 180) == []


def test_unknown_positions_are_not_inside_and_have_no_distance():
    area = Area.from_geometry(shapely.box(0, 0, 1, 1))
    assert area.contains([np.nan, 0.5], 0.5).tolist() == [False, True]
    assert np.isnan(area.distance(np.nan, 0.5))


def test_a_map_gets_the_part_within_its_box():
    lagoon = shapely.box(0, 0, 4, 4) - shapely.box(1, 1, 3, 3)
    drawn = shapely.union_all(Area.from_geometry(lagoon).polygons(1, 5, 2, 4))
    assert (drawn ^ (lagoon & shapely.box(2, 1, 4, 5))).area < 1e-6


def test_nearest_outside_is_a_little_off_the_nearest_edge():
    area = Area.from_geometry(shapely.box(179, 60, 180.01, 61))
    distance, lat, lon = area.nearest_outside(60.5, 179.999)
    assert distance == pytest.approx(metres(60.5, 179.999, lat, lon))
    assert 40 < area.distance(lat, lon) < 130
    assert distance < metres(60.5, 179.999, 60.5, 180.01) + 130
    assert area.nearest_outside(59, 179) == (0, 59, 179)


def test_an_area_survives_pickling():
    area = Area.from_geometry(shapely.box(0, 0, 1, 1))
    assert pickle.loads(pickle.dumps(area)).distance(2, 2) == area.distance(2, 2)
    assert pickle.loads(pickle.dumps(Area.empty())) is Area.empty()


def test_checking_a_route_does_not_load_numba():
    script = """
import sys
from offing.sim.land import Area, walled_off
land = Area.world()
assert not land.contains(56, 3) and walled_off(land, [], [56, 57], [3, 3]) is None
assert "shapely" not in sys.modules
import shapely
zone = Area.from_geometry(shapely.box(3, 55, 4, 55.5))
land.nearest_outside(60.39, 5.33), land.polygons(59, 60, 4, 6), walled_off(land, [zone], [56, 57], [3, 3])
assert "numba" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True)
