"""Lengths of routes, and the files that Offing writes read back."""

import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod, Proj

from offing.sim.data.routes import Route, read_route, rtz_text, tracks_geojson
from offing.sim.data.tables import write_csv

positions = st.tuples(st.floats(-85, 85), st.floats(-179.9, 179.9))


def route(points, *, rhumb=False, speed=np.nan, name="Passage"):
    lat, lon = np.array(points, dtype=float).T
    rhumbs, speeds = np.full(len(lat), rhumb), np.full(len(lat), speed, dtype=float)
    return Route(name, "RTZ", lat, lon, (name,) * len(lat), rhumbs, speeds)


@pytest.fixture(scope="module")
def reread(tmp_path_factory):
    path = tmp_path_factory.mktemp("routes") / "written"

    def reread(text, **options):
        path.write_text(text, encoding="utf-8")
        return read_route(path, **options)

    return reread


@given(positions, positions)
def test_a_rhumb_line_is_as_long_as_its_straight_line_on_the_mercator_chart(start, end):
    mercator = Proj(proj="merc", ellps="WGS84", lon_0=start[1])
    x, y = mercator([start[1], end[1]], [start[0], end[0]])
    lon, lat = mercator(np.linspace(x[0], x[1], 2000), np.linspace(y[0], y[1], 2000), inverse=True)
    expected = Geod(ellps="WGS84").line_length(lon, lat)
    assert route([start, end], rhumb=True).length_m == pytest.approx(expected, rel=1e-6, abs=0.01)


@pytest.mark.parametrize("rhumb", [False, True])
def test_lengths_hold_across_180_and_at_the_pole(rhumb):
    assert route([(0, 179.9), (0, -179.9)], rhumb=rhumb).length_m == pytest.approx(
        6_378_137 * np.radians(0.2)
    )
    assert route([(0, 10), (90, 120)], rhumb=rhumb).length_m == pytest.approx(10_001_965.729)
    assert route([(5, 5)], rhumb=rhumb).length_m == 0


MIXED = route(
    [(1e-7, 179.5), (10.123456789, -170), (-5, -160.25)],
    rhumb=[False, True, False],
    speed=[np.nan, 6.5, np.nan],
    name="=Å <b>&",
)


def assert_same(actual, expected):
    for field in ("lat", "lon", "rhumb", "speed"):
        np.testing.assert_allclose(getattr(actual, field), getattr(expected, field), rtol=0, atol=1e-9)
    assert actual.names == expected.names


@pytest.mark.parametrize("original", [MIXED, route([(52, 4)])])
def test_rtz_reads_back_the_same(reread, original):
    again = reread(rtz_text(original))
    assert_same(again, original)
    assert again.name == original.name


def test_a_routes_table_reads_back_the_same(tmp_path):
    write_csv(MIXED.table(), tmp_path / "route.csv")
    assert_same(read_route(tmp_path / "route.csv"), MIXED)
    assert MIXED.table()["distance_m"].iloc[-1] == pytest.approx(MIXED.length_m)


def test_rtz_keeps_to_the_schemas_order_and_number_forms():
    root = ElementTree.fromstring(rtz_text(route([(1e-7, 180), (-90, 0)], speed=5)))
    assert root.tag == "{http://www.cirm.org/RTZ/1/2}route" and root.get("version") == "1.2"
    assert " ".join(element.tag.partition("}")[2] for element in root.iter()) == (
        "route routeInfo waypoints waypoint position waypoint position leg "
        "schedules schedule manual scheduleElement"
    )
    assert root.find(".//{*}position").attrib == {"lat": "0.0000001", "lon": "-180"}
    assert re.fullmatch(r"9\.7192\d+", root.find(".//{*}scheduleElement").get("speed"))


@given(st.text(st.characters() | st.sampled_from('<>&"\0\x1b\uffff')))
def test_any_name_stays_text_in_rtz(name):
    root = ElementTree.fromstring(rtz_text(route([(0, 0), (1, 1)], name=name)).encode())
    assert len(list(root.iter())) == 8


@given(st.lists(positions, min_size=2, max_size=8))
def test_a_geojson_track_never_spans_180_and_reads_back(reread, points):
    lat, lon = np.array(points).T
    text = tracks_geojson([({"name": "aurora"}, lat, lon)])
    geometry = json.loads(text)["features"][0]["geometry"]
    parts = {"Point": [], "LineString": [geometry["coordinates"]]}.get(
        geometry["type"], geometry["coordinates"]
    )
    assert all(np.abs(np.diff(np.array(part)[:, 0])).max() <= 180 for part in parts)
    again = reread(text)
    assert again.name == "aurora"
    assert again.length_m == pytest.approx(route(points).length_m, abs=0.2)


@pytest.mark.parametrize(
    ("lon", "parts"),
    [
        ([179, -177], [[[179, 0], [180, 1]], [[-180, 1], [-177, 4]]]),
        ([179, 180, -179], [[[179, 0], [180, 4]], [[-180, 4], [-179, 8]]]),
        ([179, -180, -179], [[[179, 0], [180, 4]], [[-180, 4], [-179, 8]]]),
        ([180, -179], [[-180, 0], [-179, 4]]),
    ],
)
def test_a_track_is_cut_where_it_meets_180(lon, parts):
    text = tracks_geojson([({}, 4.0 * np.arange(len(lon)), lon)])
    assert json.loads(text)["features"][0]["geometry"]["coordinates"] == parts


def test_a_station_is_a_point_that_reads_back_by_name(reread):
    properties = {"name": "buoy", "fuel_kg": np.float32(1.5), "delay_s": np.nan, "runs": np.int64(2)}
    text = tracks_geojson([({"name": "ship"}, [0, 1], [0, 1]), (properties, [52, 52], [4, 4])])
    assert json.loads(text)["features"][1] == {
        "type": "Feature",
        "properties": {"name": "buoy", "fuel_kg": 1.5, "delay_s": None, "runs": 2},
        "geometry": {"type": "Point", "coordinates": [4, 52]},
    }
    assert reread(text, name="buoy").lat.tolist() == [52]
    assert reread(text, name="ship").lat.tolist() == [0, 1]
