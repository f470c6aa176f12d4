import logging
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import roaring_landmask
import shapely

from offing.sim.errors import InputError
from offing.sim.land import Area, coast

REGIONS = {
    "fjords": (59, 63, 4, 8),
    "Fiji": (-18, -16, 178, 182),
    "Chukotka": (64, 72, 176, 186),
    "Svalbard": (76, 81, 10, 28),
    "Antarctica": (-89, -62, 150, 310),
    "Sahara": (20, 22, 5, 7),
    "Baltic": (54, 60, 10, 22),
}


@pytest.fixture(scope="module")
def landmask():
    return roaring_landmask.RoaringLandmask.new()


@pytest.mark.parametrize("box", REGIONS.values(), ids=REGIONS)
def test_contains_sign_and_map_agree_with_each_other_and_with_roaring_landmask(box, landmask):
    world, random = Area.world(), np.random.default_rng(4)
    lat, lon = random.uniform(*box[:2], 25_000), random.uniform(*box[2:], 25_000)
    inside, distance = world.contains(lat, lon), world.distance(lat, lon)
    assert (inside == (distance < 0)).all()
    drawn = shapely.MultiPolygon(world.polygons(*box))
    assert drawn.is_valid
    shapely.prepare(drawn)
    assert (inside == shapely.contains_xy(drawn, lon, lat)).all()
    # It looks in a raster first, which can miss land by up to a cell.
    differ = inside != landmask.contains_many((lon + 180) % 360 - 180, lat)
    assert differ.mean() < 0.01
    assert (np.abs(distance[differ]) < 700).all()


def test_the_cuts_at_180_and_the_pole_are_not_coast():
    lat, lon = [67, 67, -85, -90], [180, -180, 180, 0]
    assert Area.world().contains(lat, lon).all()
    assert (Area.world().distance(lat, lon) < -50_000).all()


def test_lakes_and_ice_shelves_count_as_land():
    caspian, superior, ross_shelf, black_sea = Area.world().contains(
        [42, 47.5, -80, 43.5], [51, -87, 175, 34]
    )
    assert (caspian, superior, ross_shelf, black_sea) == (True, True, True, False)


def test_a_simplified_map_is_small_and_covers_the_same_land():
    exact, simple = (Area.world().polygons(50, 60, -10, 10, tolerance) for tolerance in (0, 0.02))
    assert shapely.get_num_coordinates(simple).sum() < shapely.get_num_coordinates(exact).sum() / 10
    assert shapely.area(simple).sum() == pytest.approx(shapely.area(exact).sum(), rel=0.01)


@pytest.mark.parametrize(("lat", "lon"), [(60.39, 5.33), (-16.85, 179.99), (23, 10), (-90, 0)])
def test_nearest_outside_is_water_just_beyond_the_coast(lat, lon):
    world = Area.world()
    distance, *water = world.nearest_outside(lat, lon)
    assert 40 < world.distance(*water) < 500
    assert distance == pytest.approx(-world.distance(lat, lon), abs=500)


def test_pickling_the_world_stores_no_arrays():
    assert len(Area.world().outline.vertices) > 1e6
    pickled = pickle.dumps(Area.world())
    assert len(pickled) < 200
    assert pickle.loads(pickled) is Area.world()


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads a world of one square island from a cache of its own."""
    points = np.array([[0, 0, 1, 1, 0], [0, 1, 1, 0, 0]], np.int32) * 1_000_000
    bounds = np.array([[0], [0], [1_000_000], [1_000_000]], np.int32)
    monkeypatch.setattr(coast, "_read_gshhg", lambda: coast.Rings(points, np.array([0, 5]), bounds))
    return lambda: [array.tobytes() for part in coast.load(tmp_path) for array in part]


def test_the_coast_is_prepared_once_and_says_so(load, caplog):
    with caplog.at_level(logging.INFO, "offing"):
        assert load() == load()
    assert caplog.text.count("Preparing the world's coastline") == 1


DAMAGE = {
    "missing": lambda file: file.unlink(),
    "cut short": lambda file: file.write_bytes(file.read_bytes()[:200]),
    "overwritten": lambda file: file.write_bytes(file.read_bytes()[:-40] + bytes(40)),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_cache_is_rebuilt(load, tmp_path, damage):
    clean = load()
    damage(next(tmp_path.rglob("vertices.npy")))
    assert load() == clean


def test_rivals_on_a_cold_cache_get_the_same_coast(load):
    with ThreadPoolExecutor(4) as pool:
        results = [future.result() for future in [pool.submit(load) for _ in range(4)]]
    assert results == [load()] * 4


def test_a_cache_that_cannot_be_written_names_the_setting(load, tmp_path):
    (tmp_path / "coast").write_text("in the way")
    with pytest.raises(InputError, match="OFFING_CACHE"):
        load()
