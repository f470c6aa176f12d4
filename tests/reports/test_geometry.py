import numpy as np
import pyproj
import pytest
import shapely

from offing.reports.graticule import graticule
from offing.reports.logbook import Logbook
from offing.reports.projection import View
from offing.scenarios import run
from offing.sim.earth import MEAN_RADIUS, to_lat_lon, to_normal
from offing.sim.land import Area

CENTRES = [(0, 180), (52, 4), (80, -179), (89.9, 30), (-60, -100)]


@pytest.mark.parametrize(("lat", "lon"), CENTRES)
def test_the_view_is_azimuthal_equidistant(lat, lon):
    lats, lons = np.random.default_rng(0).uniform([-90, -180], [90, 180], (200, 2)).T
    east, north = pyproj.Proj(proj="aeqd", lat_0=lat, lon_0=lon, R=MEAN_RADIUS)(lons, lats)
    view = View(to_normal(lat, lon))
    np.testing.assert_allclose(view.project(to_normal(lats, lons)), east + 1j * north, atol=0.01)
    np.testing.assert_allclose(view.normals(east + 1j * north), to_normal(lats, lons), atol=1e-9)


@pytest.mark.parametrize(
    ("lat", "lon", "radius"), [(-16.8, 180, 1e5), (80, 15, 3e5), (-89, 0, 3e6), (-40, -150, 1.3e7)]
)
def test_drawn_land_is_where_the_land_is(lat, lon, radius):
    view = View(to_normal(lat, lon))
    points = np.random.default_rng(1).uniform(-0.7, 0.7, (500, 2)) @ [radius, 1j * radius]
    winding = np.zeros(len(points), int)
    for ring in view.rings(Area.world(), radius, radius / 300):
        xy = view.project(to_normal(ring[:, 1], ring[:, 0]))
        polygon = shapely.Polygon(np.column_stack([xy.real, xy.imag]))
        winding += shapely.contains_xy(polygon, points.real, points.imag) * (
            1 if polygon.exterior.is_ccw else -1
        )
    land = Area.world().contains(*to_lat_lon(view.normals(points)))
    assert land.any()
    assert np.mean((winding != 0) == land) > 0.97


@pytest.mark.parametrize("half", [500, 1e5, 4e6])
@pytest.mark.parametrize(("lat", "lon"), CENTRES)
def test_every_map_has_a_few_labelled_grid_lines(lat, lon, half):
    lines = graticule(View(to_normal(lat, lon)), half)
    assert 2 <= sum(bool(line.edge) for line in lines) <= 12
    assert len(lines) < 30


def test_a_rhumb_leg_is_planned_where_the_ship_sails_it(tmp_path):
    (tmp_path / "route.rtz").write_text(
        '<route xmlns="http://www.cirm.org/RTZ/1/1" version="1.1"><routeInfo routeName="r"/><waypoints>'
        '<waypoint id="1"><position lat="55" lon="170"/></waypoint>'
        '<waypoint id="2"><position lat="55" lon="-170"/><leg geometryType="Loxodrome"/></waypoint>'
        "</waypoints></route>"
    )
    (tmp_path / "s.yaml").write_text(
        "{start: 2021-06-01, duration: 1 h, land: none, vessels: [{route: route.rtz}]}"
    )
    lat, lon = to_lat_lon(Logbook(run(tmp_path / "s.yaml"), 0).route)
    assert len(lat) > 10
    np.testing.assert_allclose(lat, 55)
    assert (abs(lon) >= 170 - 1e-9).all()


@pytest.mark.parametrize("case", ["date-line", "season", "harbour"])
def test_marked_violations_add_up_to_the_time_in_violation(report, case):
    result = report(case).result
    marked = sum(spell.ended - spell.began for spell in Logbook(result, 0).violations)
    assert marked == pytest.approx(sum(v["violated_for_s"] or 0 for v in result.requirements.values()))
    assert marked > 0
