import json
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from offing.sim.data.routes import read_route, read_routes
from offing.sim.errors import InputError

KNOT = 1852 / 3600
POINTS = [(52.5, -4.25), (53.0, -5.0), (53.5, 6.0)]


def rtz(name="North", default="", legs=("", "", ""), schedules="", namespace="http://www.cirm.org/RTZ/1/1"):
    waypoints = "".join(
        f'<waypoint id="{9 - i}" name="P{i}"><position lat="{lat}" lon="{lon}"/><leg {legs[i]}/></waypoint>'
        for i, (lat, lon) in enumerate(POINTS)
    )
    return (
        f'<?xml version="1.0"?><route xmlns="{namespace}"><routeInfo routeName="{name}"/>'
        f"<waypoints><defaultWaypoint><leg {default}/></defaultWaypoint>{waypoints}</waypoints>"
        f"<schedules>{schedules}</schedules></route>"
    )


def each(template, separator=""):
    return separator.join(template.format(lat=lat, lon=lon, i=i) for i, (lat, lon) in enumerate(POINTS))


def gpx(body):
    return f'<gpx version="1.1" xmlns="http://www.topografix.com/GPX/1/1" xmlns:o="urn:o">{body}</gpx>'


def kml(body):
    return f'<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="urn:gx"><Document>{body}</Document></kml>'


def geojson(*features):
    features = [
        {"type": "Feature", "geometry": {"type": kind, "coordinates": coordinates}, "properties": properties}
        for kind, coordinates, properties in features
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


GPX_ROUTE = "<rte>" + each('<rtept lat="{lat}" lon="{lon}"><ele>n/a</ele></rtept>') + "</rte>"
GPX_TRACK = (
    "<trk>"
    + each('<trkseg><trkpt lat="{lat}" lon="{lon}"><time>2024-03-15T1{i}:00:00+01:00</time></trkpt></trkseg>')
    + "</trk>"
)
KML_LINE = (
    "<Placemark><LineString><coordinates>"
    + each("{lon}, {lat},0\n")
    + "</coordinates></LineString></Placemark>"
)
KML_TRACK = (
    "<Placemark><gx:Track>"
    + each("<when>2024-03-15T1{i}:00:00+01:00</when>")
    + each("<gx:coord>{lon} {lat} 0</gx:coord>")
    + "</gx:Track></Placemark>"
)
KML_MARK = "<Placemark><Point><coordinates>0,0</coordinates></Point></Placemark>"
LINE = [[lon, lat] for lat, lon in POINTS]
FILES = {
    "RTZ": rtz(),
    "RTZ of another namespace": rtz(namespace="urn:other"),
    "GPX route": gpx(
        '<wpt lat="0" lon="0"/><trk><trkseg><trkpt lat="0" lon="0"/></trkseg></trk>' + GPX_ROUTE
    ),
    "GPX track": gpx('<wpt lat="0" lon="0"/><rte/>' + GPX_TRACK),
    "GPX waypoints": gpx(each('<wpt lat="{lat}" lon="{lon}"/>')),
    "KML line": kml(f"{KML_MARK}<Folder>{KML_LINE}</Folder>"),
    "KML track": kml(KML_TRACK),
    "KML points": kml(each("<Placemark><Point><coordinates>{lon},{lat}</coordinates></Point></Placemark>")),
    "GeoJSON line": geojson(("Point", [0, 0], {}), ("LineString", LINE, None)),
    "GeoJSON parts": geojson(("MultiLineString", [LINE[:2], LINE[1:]], {})),
    "GeoJSON points": geojson(*[("Point", [str(lon), str(lat), 0], {}) for lon, lat in LINE]),
    "CSV": "Passage plan\n\nLAT;Long\n52°30'N;4°15'W\n;\nN53;355\n53,5;6\n",
}


@pytest.fixture
def save(tmp_path):
    def save(content, encoding="utf-8"):
        path = tmp_path / "passage.dat"
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w") as archive:
                for name, text in content.items():
                    archive.writestr(name, text)
        else:
            path.write_bytes(content.encode(encoding))
        return path

    return save


def points(route):
    return list(zip(route.lat, route.lon, strict=True))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("kind", FILES)
def test_each_format_is_known_by_content(save, kind, encoding):
    route = read_route(save(FILES[kind], encoding))
    assert (route.format, points(route), len(route.names)) == (kind.split()[0], POINTS, 3)
    assert route.name == ("North" if route.format == "RTZ" else "passage")
    assert not route.rhumb.any() and np.isnan(route.speed).all()


@pytest.mark.parametrize("kind", ["RTZ", "KML line"])
def test_an_archive_is_read_past_its_attachments(save, kind):
    files = {"notes.csv": "a,b", "page.html": "<html><br>", "icon.png": b"\x89PNG", "in/doc": FILES[kind]}
    assert points(read_route(save(files))) == POINTS


def test_several_routes_ask_which_and_list_them(save):
    path = save({"a.rtz": rtz("East"), "b.rtz": rtz("West"), "c.rtz": rtz("West")})
    with pytest.raises(InputError, match=r"'East', 'West', 'West \(2\)'.*route: \{file: passage.dat, name: "):
        read_route(path)
    with pytest.raises(InputError, match=r"no route is named 'South'.*'East'"):
        read_route(path, name="South")
    assert [read_route(path, name=name).name for name in ("west", "West (2)")] == ["West", "West (2)"]


def test_a_leg_has_its_own_geometry_or_else_the_files_default(save):
    path = save(rtz(default='geometryType="Loxodrome"', legs=("", 'geometryType="Orthodrome"', "")))
    assert read_route(path).rhumb.tolist() == [False, False, True]


def test_manual_speeds_override_calculated_ones_by_waypoint_id(save):
    schedules = (
        '<schedule><manual><scheduleElement waypointId="9" etd="2024-01-01T00:00:00Z"/></manual></schedule>'
        '<schedule><manual><sheduleElement waypointId="7" speed="12"/></manual><calculated>'
        '<scheduleElement waypointId="7" speed="9"/><scheduleElement waypointId="8" speed="10"/>'
        "</calculated></schedule>"
    )
    np.testing.assert_allclose(read_route(save(rtz(schedules=schedules))).speed / KNOT, [np.nan, 10, 12])


def test_opencpn_speeds_apply_to_the_route_and_to_single_legs(save):
    body = each(
        '<rtept lat="{lat}" lon="{lon}"><extensions><o:rte_properties planned_speed="{i}"/></extensions>'
        "</rtept>"
    )
    body = "<extensions><o:planned_speed>6</o:planned_speed></extensions>" + body.replace('d="1"', 'd="0"')
    np.testing.assert_allclose(read_route(save(gpx(f"<rte>{body}</rte>"))).speed / KNOT, [np.nan, 6, 2])


@pytest.mark.parametrize("kind", ["GPX track", "KML track"])
def test_a_track_keeps_its_times_in_utc(save, kind):
    assert read_route(save(FILES[kind])).table()["time"].dt.hour.tolist() == [9, 10, 11]


def test_geojson_points_give_speeds_only_with_a_unit(save):
    speeds = [{"speed": 3}, {"speed": {"value": 5, "unit": "m/s"}}, {"speed_kmh": 36}]
    path = save(geojson(*[("Point", point, speed) for point, speed in zip(LINE, speeds, strict=True)]))
    np.testing.assert_allclose(read_route(path).speed, [np.nan, 5, 10])


def test_a_line_cut_at_180_is_one_route_and_a_bend_there_is_kept(save):
    def read(lat):
        parts = [[[179, 0], [180, lat]], [[-180, lat], [-179, 2]]]
        return points(read_route(save(geojson(("MultiLineString", parts, {})))))

    assert read(1) == [(0, 179), (2, -179)]
    assert read(5) == [(0, 179), (5, 180), (2, -179)]


def test_parts_that_do_not_touch_are_separate_routes(save):
    path = save(geojson(("MultiLineString", [LINE, LINE], {"Name": "Ferry"})))
    assert [route.name for route in read_routes(path)] == ["Ferry", "Ferry (2)"]


@pytest.mark.parametrize(
    ("heading", "cells", "columns"),
    [
        ("Speed (kts)", ["", "10", "12"], None),
        ("speed_kn", ["10", "12", ""], None),
        ("Speed [km/h]", ["0", "18.52", "22.224"], None),
        ("Speed", ["-", "10 kn", "12kts"], None),
        ("Fart", ["", "10", "12"], {"speed_kn": "Fart"}),
        ("Speed", ["", "10", "12"], {"speed_kn": "Speed"}),
    ],
)
def test_table_speeds_are_read_in_their_stated_unit(save, heading, cells, columns):
    path = save(f"lat,lon,{heading}\n" + each("{lat},{lon},{{}}\n").format(*cells))
    np.testing.assert_allclose(read_route(path, columns=columns).speed / KNOT, [np.nan, 10, 12])


def test_a_speed_with_no_unit_is_not_guessed(save):
    path = save("lat,lon,Speed\n" + each("{lat},{lon},12\n"))
    with pytest.raises(InputError, match=r"line 2.*no known unit.*--columns speed_kn=Speed"):
        read_route(path)
    assert np.isnan(read_route(path, columns={"speed": ""}).speed).all()


def test_a_column_of_vessels_splits_a_table(save):
    routes = read_routes(save("vessel,lat,lon\na,1,1\nb,2,2\na,3,3\n"))
    assert {route.name: route.lat.tolist() for route in routes} == {"a": [1, 3], "b": [2]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_accents_in_names_survive(save, encoding):
    assert read_route(save("name,lat,lon\nÅlesund,62°N,6°E\nMåløy,61,5\n", encoding)).names == (
        "Ålesund",
        "Måløy",
    )


BAD = {
    "empty": "",
    "binary": "\x89HDF\r\n\x1a\n\0\0\0\x02",
    "not well-formed": rtz()[:-20],
    "entities": '<!DOCTYPE gpx [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><gpx>&b;</gpx>',
    "<html> is not a route": "<html></html>",
    "no route": gpx(""),
    "Loxodrome or Orthodrome": rtz(default='geometryType="Straight"'),
    "waypoint 2: the latitude 153.0": rtz().replace('"53.0"', '"153.0"'),
    "waypoint 1: the longitude '' is empty": rtz().replace('lon="-4.25"', ""),
    "not a number of knots": rtz(schedules='<schedule><manual><e speed="fast"/></manual></schedule>'),
    "not valid GPX": gpx('<wpt lat="north" lon="4"/>'),
    "waypoint 1 needs": geojson(("LineString", [4, 52], {})),
    "waypoint 1: the latitude": geojson(("Point", [4, True], {})),
    "--columns lat=HEADING,lon=HEADING.*columns: {lat: HEADING": "52,4\n53,5\n",
    "100,000 waypoints": gpx('<wpt lat="1" lon="1"/>' * 100_001),
    "100,000 rows": "lat,lon\n" + "1,1\n" * 100_001,
    "Save the sheet as CSV": {"xl/workbook.xml": "<workbook/>"},
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_file_is_refused_with_its_name_and_cause(save, cause):
    with pytest.raises(InputError, match=rf"passage\.dat.*{cause}"):
        read_route(save(BAD[cause]))


@pytest.mark.parametrize("kind", FILES)
def test_a_damaged_file_reads_or_is_bad_input(save, kind):
    rng, text = np.random.default_rng(0), FILES[kind]
    for start in rng.integers(0, len(text), 100):
        damaged = (
            text[:start] + rng.choice(["", '"', "-", ",", "[]", "e9", "\n"]) + text[start + rng.integers(4) :]
        )
        try:
            routes = read_routes(save(damaged))
        except InputError as error:
            assert "passage.dat" in str(error)
        else:
            assert all(np.isfinite(route.length_m) for route in routes)


def test_reading_a_route_loads_no_heavy_library(save):
    script = (
        "import sys; from offing.sim.data.routes import read_route; read_route(sys.argv[1]).length_m;"
        "print(*{'pandas', 'pyarrow', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, save(FILES["CSV"])]).strip() == b""


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("file", "count", "first", "rhumb_legs", "knots"),
    [
        ("NCA_9m_AlesundN_Stad_In_20250731.rtz", 29, (62.23332712, 5.17768582), 28, np.nan),
        ("RTZ1.0MandatoryElementsAndAttributes.rtz", 6, (34.25855, 137.17881667), 0, np.nan),
        ("RTZ1.1AllOptionalElementsAndAttributes.rtz", 6, (36.4846, 140.6296666667), 3, 20),
        ("RTZ1.2AllOptionalElementsAndAttributes.rtz", 6, (36.4846, 140.6296666667), 3, 20),
        ("defaultwaypoint.rtzp", 12, (47.5666666667, -52.6916666667), 10, np.nan),
        ("epd_route.kml", 37, (34.78885, 126.3571666667), 0, np.nan),
        ("navtools_TRACK_041812.gpx", 26, (37.549225, -76.330536), 0, np.nan),
        ("navtools_schedule.csv", 7, (34 + 34.81 / 60, -76 - 41.357 / 60), 0, np.nan),
        ("opencpn_beaufort_st_marys.gpx", 7, (34.580163333, -76.689278333), 0, 6),
        ("wrt_min_fuel_route.geojson", 4, (40, 4), 0, np.nan),
    ],
)
def test_real_files_read_with_their_values(shared, file, count, first, rhumb_legs, knots):
    route = read_route(shared / "data/routes" / file)
    assert (len(route.lat), route.rhumb.sum()) == (count, rhumb_legs)
    assert points(route)[0] == pytest.approx(first, abs=1e-9)
    np.testing.assert_allclose(route.speed[1:] / KNOT, knots)


@pytest.mark.realdata
@pytest.mark.parametrize("file", ["opencpn_beaufort_st_marys.gpx", "navtools_schedule.csv"])
def test_a_real_passage_has_its_known_length_in_two_formats(shared, file):
    assert read_route(shared / "data/routes" / file).length_m == pytest.approx(637_855, abs=1)


@pytest.mark.realdata
def test_a_real_archive_named_rtz_lists_its_routes(shared):
    with pytest.raises(InputError, match=r"NCA_OsloEast.*NCA_OsloWest"):
        read_route(shared / "data/routes/nca_oslo_routes_zip_named_rtz.rtz")
