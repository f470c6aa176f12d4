import numba
import numpy as np
import pytest
import shapely
from pyproj import Geod, Proj
from shapely.affinity import rotate

from offing.sim.earth import to_normal
from offing.sim.land import Area, stack_outlines
from offing.sim.land.distance import signed_distances

GEOD = Geod(ellps="WGS84")


def search(outline, layer, lat, lon, limit=np.inf):
    out = np.empty(1)
    signed_distances(outline, layer, to_normal([lat], [lon]), float(limit), out)
    return out[0]


def projected_distance(polygons, lat, lon):
    """The signed distance in a projection that keeps distances from this position true."""
    project = Proj(proj="aeqd", lat_0=lat, lon_0=lon, ellps="WGS84")
    edges = shapely.segmentize(shapely.boundary(polygons), 0.005)
    flat = shapely.transform(edges, project, interleaved=False)
    sign = -1 if shapely.contains_xy(polygons, lon, lat).any() else 1
    return sign * shapely.distance(flat, shapely.Point(0, 0)).min()


@pytest.mark.parametrize(("lat", "lon"), [(0, 0), (45, 30), (80, 180), (-60, -179.9), (88.5, 100)])
def test_distance_to_a_jagged_island_matches_a_local_projection(lat, lon):
    random = np.random.default_rng(1)
    angle, radius = np.sort(random.uniform(0, 2 * np.pi, 60)), random.uniform(0.02, 0.4, 60)
    island = shapely.Polygon(np.column_stack([lon + radius * np.cos(angle), lat + radius * np.sin(angle)]))
    lats, lons = (random.normal(centre, 0.35, 40) for centre in (lat, lon))
    expected = [projected_distance([island], *position) for position in zip(lats, lons, strict=True)]
    for found, exact in zip(Area.from_geometry(island).distance(lats, lons), expected, strict=True):
        # Inland, the tip of a creek ends where it narrows to half a metre.
        assert found == pytest.approx(exact, abs=0.6, rel=2e-3 if exact < 0 else 0)


PLACES = {
    "Sognefjord": (61.1, 5.2),
    "Fiji": (-16.7, 180),
    "Chukotka": (65.05, 180),
    "Svalbard": (79, 11.5),
    "Ross Sea": (-78.2, 180),
}


@pytest.mark.parametrize(("lat", "lon"), PLACES.values(), ids=PLACES)
def test_distance_to_the_real_coast_matches_a_local_projection(lat, lon):
    world, random = Area.world(), np.random.default_rng(2)
    stretch = 1 / np.cos(np.radians(lat))
    land = world.polygons(lat - 0.5, lat + 0.5, lon - 0.5 * stretch, lon + 0.5 * stretch)
    lats, lons = lat + random.uniform(-0.1, 0.1, 12), lon + random.uniform(-0.1, 0.1, 12) * stretch
    expected = [projected_distance(land, *position) for position in zip(lats, lons, strict=True)]
    assert world.distance(lats, lons) == pytest.approx(expected, abs=0.3)


@pytest.mark.parametrize(("metres", "tolerance"), [(1e3, 1e-3), (1e5, 2e-5), (2e6, 2e-4), (1.5e7, 6e-3)])
@pytest.mark.parametrize("lat", [0, 50, 89.9])
def test_distance_to_a_rock_is_the_geodesic(lat, metres, tolerance):
    half = 2e-6 / np.cos(np.radians(lat))
    rock = Area.from_geometry(shapely.box(180 - half, lat - 2e-6, 180 + half, lat + 2e-6))
    lons, lats, _ = GEOD.fwd([180] * 12, [lat] * 12, np.arange(12) * 30, [metres] * 12)
    assert rock.distance(lats, lons) == pytest.approx(metres, rel=tolerance)


def test_the_far_side_of_the_earth_is_outside():
    lat, lon = np.meshgrid(np.linspace(-45.5, -44.5, 60), np.linspace(-170.5, -169.5, 60))
    assert (Area.from_geometry(shapely.box(10, 45, 10.01, 45.01)).distance(lat, lon) > 1.9e7).all()


TRICKY = {
    "needle": shapely.Polygon([(0, 0), (1, 1.00002), (1.00002, 1)]),
    "crack": shapely.box(0, 0, 1, 1) - shapely.Polygon([(0.5, 0.5), (1, 0.70002), (1, 0.7)]),
    "hole touching a corner": shapely.box(0, 0, 1, 1) - shapely.Polygon([(0, 0), (0.5, 0.2), (0.2, 0.5)]),
    "wedge in a notch": shapely.MultiPolygon(
        [
            shapely.Polygon([(0, 0), (0, 1), (1, 1), (0.5, 0.5), (1, 0)]),
            shapely.Polygon([(0.5, 0.5), (1, 0.6), (1, 0.4)]),
        ]
    ),
}


@pytest.mark.parametrize("geometry", TRICKY.values(), ids=TRICKY)
def test_the_sign_is_right_beyond_sharp_and_shared_corners(geometry):
    lat, lon = np.random.default_rng(3).uniform(-1, 2, (2, 20_000))
    inside = Area.from_geometry(geometry).distance(lat, lon) < 0
    assert (inside == shapely.contains_xy(geometry, lon, lat)).all()


def test_a_hair_thin_spike_does_not_turn_open_sea_into_land():
    random = np.random.default_rng(5)
    for turn in random.uniform(0, 360, 30):
        spiked = shapely.Polygon([(10, 78), (10.03, 78), (10.01, 78.000001), (10.01, 78.01), (10, 78.01)])
        area = Area.from_geometry(rotate(spiked, turn))
        bearing = random.uniform(0, 2 * np.pi, 200)
        assert (area.distance(78 + 0.1 * np.cos(bearing), 10 + 0.5 * np.sin(bearing)) > 0).all()


def test_stepping_by_the_clearance_cannot_jump_an_island_100_m_wide():
    island = Area.from_geometry(shapely.box(20, 59.9995, 20.0018, 60.0005))
    lon = 19.0
    for _ in range(5):
        lon += float(island.distance(60, lon)) / GEOD.inv(0, 60, 1e-3, 60)[2] * 1e-3
    assert lon == pytest.approx(20, abs=5e-6)


def test_with_no_edge_in_reach_the_kernel_gives_the_limit_and_an_area_signs_it():
    area = Area.from_geometry(shapely.box(0, 0, 1, 1))
    assert [search(area.outline, 0, lat, 0.5, limit=1000) for lat in (0.5, 2)] == [1000, 1000]
    assert area.distance([0.5, 2], 0.5, limit=1000).tolist() == [-1000, 1000]


def test_layers_do_not_see_each_other():
    areas = [
        Area.from_geometry(shapely.box(0, 0, 1, 1)),
        Area.empty(),
        Area.from_geometry(shapely.box(0, 0, 5, 3)),
    ]
    outline = stack_outlines(areas)
    found = [search(outline, layer, 0.5, 2) for layer in range(3)]
    assert found == [area.distance(0.5, 2) for area in areas]
    assert found[2] < 0 < found[0] < found[1] == np.inf


def test_every_outline_has_one_numba_type():
    areas = [Area.world(), Area.empty(), Area.from_geometry(shapely.box(0, 0, 1, 1))]
    outlines = [*(area.outline for area in areas), stack_outlines([]), stack_outlines(areas[1:])]
    assert len({numba.typeof(outline) for outline in outlines}) == 1
