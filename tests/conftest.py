import gc
import json
import math
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings

gc.set_threshold(200_000)  # as the command does: searching what was imported took 8% of the time

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_runtest_setup(item):
    if item.get_closest_marker("realdata") and not (SHARED / "data").is_dir():
        pytest.skip("the folder of public data files is absent")


@pytest.fixture(scope="session")
def shared():
    """The folder with `data/` and `scenarios/`, for tests marked `realdata`."""
    return SHARED


START = "2021-03-20T12:00:00"


def _position(east, north):
    from pyproj import Geod

    lon, lat, _ = Geod(ellps="WGS84").fwd(
        0, 0, math.degrees(math.atan2(east, north)), math.hypot(east, north)
    )
    return {"lat": lat, "lon": lon}


def _plain(value):
    if isinstance(value, tuple):
        return _position(*value)
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_plain(item) for item in value]
    return str(value) if isinstance(value, Path) else value


@pytest.fixture(scope="session")
def position():
    """The `lat` and `lon` that lie so many metres east and north of 0°N 0°E."""
    return _position


@pytest.fixture
def scenario_file(tmp_path):
    """Write a scenario: by default, a station at 0°N 0°E for 2 h of steady calm, with no land.

    `ship` and `weather` add keys to the first vessel and the weather, and `others` are further vessels.
    A tuple anywhere is a position, in metres east and north.
    """
    numbers = count()

    def write(ship=None, weather=None, others=(), **keys):
        scenario = {
            "start": START,
            "duration": "2 h",
            "land": "none",
            "weather": {"variability": 0} | (weather or {}),
            "vessels": [{"route": [(0, 0)]} | (ship or {}), *others],
        }
        path = tmp_path / f"scenario-{next(numbers)}.yaml"
        path.write_text(json.dumps(_plain(scenario | keys)))
        return path

    return write


@pytest.fixture
def simulate(scenario_file):
    """A Simulation of `scenario_file`'s arguments."""
    from offing.scenarios import Simulation

    return lambda *parts, plugins=(), **keys: Simulation(scenario_file(*parts, **keys), plugins=plugins)


@pytest.fixture
def sail(simulate):
    """The result of running `scenario_file`'s arguments."""
    return lambda *parts, **keys: simulate(*parts, **keys).run()


@pytest.fixture
def rectangles(tmp_path):
    """Write GeoJSON of rectangles, each (west, south, east, north) in metres from 0°N 0°E."""

    def write(name, *boxes):
        rings = [[(w, s), (e, s), (e, n), (w, n), (w, s)] for w, s, e, n in boxes]
        polygons = [[[[point["lon"], point["lat"]] for point in _plain(ring)]] for ring in rings]
        path = tmp_path / f"{name}.geojson"
        path.write_text(json.dumps({"type": "MultiPolygon", "coordinates": polygons}))
        return path

    return write


@pytest.fixture
def netcdf(tmp_path):
    """Write CF NetCDF. Each field is a function of hours from the default start, latitude and longitude."""
    import netCDF4
    import numpy as np

    units = {"visibility_in_air": "m", "sea_surface_wave_significant_height": "m", "air_temperature": "K"}
    units |= {"dew_point_temperature": "K", "sea_surface_wave_from_direction": "degree"}
    numbers = count()

    def write(hours=(0, 3, 6), lat=(-1, 0, 1), lon=(-1, 0, 1), **fields):
        path = tmp_path / f"grid-{next(numbers)}.nc"
        axes = {"time": hours, "latitude": lat, "longitude": lon}
        mesh = np.meshgrid(*(np.array(axis, float) for axis in axes.values()), indexing="ij")
        with netCDF4.Dataset(path, "w") as file:
            for name, unit in zip(
                axes, (f"hours since {START}", "degrees_north", "degrees_east"), strict=True
            ):
                file.createDimension(name, len(axes[name]))
                axis = file.createVariable(name, "f8", name)
                axis[:], axis.units, axis.standard_name = axes[name], unit, name
            for name, field in fields.items():
                variable = file.createVariable(name, "f4", tuple(axes))
                variable.units, variable.standard_name = units.get(name, "m s-1"), name
                variable[:] = np.broadcast_to(field(*mesh) if callable(field) else field, mesh[0].shape)
        return path

    return write


@pytest.fixture
def make_env(scenario_file):
    """The environment of `scenario_file`'s arguments, by default for a passage 20 km north at 5 m/s."""
    import gymnasium

    import offing  # noqa: F401 (it registers the environment)

    def make(ship=None, weather=None, others=(), env=None, **keys):
        passage = {"route": [(0, 0), (0, 20_000)], "speed": "5 m/s", "sensors": {"ideal": True}}
        path = scenario_file(passage | (ship or {}), weather, others, **keys)
        return gymnasium.make("offing/Route-v0", scenario=path, **(env or {}))

    return make


@pytest.fixture
def ais(tmp_path):
    """Write AIS in MarineCadastre's layout. A ship is its `fixes` and any other cells, such as `Length`.

    A fix is seconds from the default start, and metres east and north. Ships are MMSI 367000001 and on.
    """
    import pandas as pd

    numbers = count()
    blank = {"SOG": 102.3, "COG": 360, "Heading": 511, "VesselName": "", "Length": 90, "Width": 14}

    def write(*ships):
        rows = [
            {"MMSI": 367000001 + number, "BaseDateTime": pd.Timestamp(START) + pd.Timedelta(seconds=time)}
            | {axis.upper(): degrees for axis, degrees in _position(east, north).items()}
            | blank
            | {name: cell for name, cell in ship.items() if name != "fixes"}
            for number, ship in enumerate(ships)
            for time, east, north in ship["fixes"]
        ]
        path = tmp_path / f"ais-{next(numbers)}.csv"
        pd.DataFrame(rows).sort_values("BaseDateTime", kind="stable").to_csv(path, index=False)
        return path

    return write


@pytest.fixture
def storm_and_station(scenario_file):
    """A station, and steady storms on its meridian at the latitudes given, which may be distributions.

    `clear` is violated exactly when one is within `reach` degrees of the station.
    """
    from pyproj import Geod

    def write(*latitudes, lon=0, requirement=None, ship=None, **keys):
        storm = {"core_radius": "2 km", "influence_radius": "20 km", "core_visibility": "500 m"}
        storms = [storm | {"position": {"lat": lat, "lon": lon}} for lat in latitudes]
        requirements = {"clear": {"always": "visibility >= 2 km"} | (requirement or {})}
        return scenario_file(
            ship, {"storms": storms}, **{"duration": "10 min", "requirements": requirements} | keys
        )

    distance = 2000 + 18_000 / math.log(20) * math.log((20_000 - 500) / (20_000 - 2000))
    write.reach = Geod(ellps="WGS84").fwd(0, 0, 0, distance)[1]
    return write


@pytest.fixture(scope="session")
def foggy_record():
    """Hourly weather from 2020 on, in which the dew-point spread closes an hour before fog comes."""
    import numpy as np
    import pandas as pd
    from scipy.signal import lfilter

    def make(hours=2400, seed=0):
        rng = np.random.default_rng(seed)
        dryness = lfilter([0.44], [1, -0.9], rng.normal(size=hours + 1))
        air = 283 + lfilter([0.5], [1, -0.97], rng.normal(size=hours))
        columns = {
            "time": pd.date_range("2020-01-01", periods=hours, freq="h"),
            "lat": 53.0,
            "lon": 4.8,
            "visibility_m": np.round(6000 * np.exp(dryness[:-1] + 0.05 * rng.normal(size=hours))).clip(
                50, 60_000
            ),
            "air_temperature_k": air.round(2),
            "dew_point_k": (air - 2 * np.exp(0.6 * dryness[1:])).round(2),
            "wind_speed_ms": rng.gamma(4, 1.5, hours).round(1),
        }
        return pd.DataFrame(columns)

    return make


@pytest.fixture
def station_csv(tmp_path):
    """Write a table as the record of a station of that name."""
    numbers = count()

    def write(table, name="pier"):
        (folder := tmp_path / f"record-{next(numbers)}").mkdir()
        table.to_csv(folder / f"{name}.csv", index=False)
        return folder / f"{name}.csv"

    return write


@pytest.fixture(scope="session")
def drifting_wind():
    """Six-hourly maps from 2020 on, as a Dataset: a random pattern that moves a cell east each step."""
    import numpy as np
    import pandas as pd
    import xarray as xr
    from scipy.ndimage import gaussian_filter

    def make(steps=40, lat=range(40, 48), lon=range(-30, -20), seed=0):
        rng, lat, lon = np.random.default_rng(seed), np.array(lat, float), np.array(lon, float)
        pattern = 35 * gaussian_filter(rng.normal(size=(2, len(lat), len(lon) + steps)), (0, 1, 1))
        wind = np.stack([pattern[..., steps - step :][..., : len(lon)] for step in range(steps)], axis=1)
        wind = (wind + rng.normal(0, 0.3, wind.shape)).astype(np.float32)
        axes = {"time": pd.date_range("2020-01-01", periods=steps, freq="6h"), "lat": lat, "lon": lon}
        parts = zip(("u10", "v10"), wind, strict=True)
        return xr.Dataset({name: (tuple(axes), part, {"units": "m s-1"}) for name, part in parts}, axes)

    return make


@pytest.fixture
def wind_file(tmp_path):
    """Write such a Dataset."""
    numbers = count()

    def write(dataset, name="wind"):
        (folder := tmp_path / f"maps-{next(numbers)}").mkdir()
        dataset.to_netcdf(folder / f"{name}.nc")
        return folder / f"{name}.nc"

    return write


@pytest.fixture
def reports_of(station_csv):
    """Weather from a station that reports each 10 min, from 2 days before the default start to 3 days after.

    The visibility is 20 km but for the spells, each of which is from and until so many hours, and metres.
    """
    import numpy as np
    import pandas as pd

    def weather(*spells):
        minutes = np.arange(-48 * 60, 72 * 60, 10)
        visibility = np.full(len(minutes), 20_000)
        for first, last, metres in spells:
            visibility[(minutes >= round(60 * first)) & (minutes < round(60 * last))] = metres
        times = pd.Timestamp(START) + pd.to_timedelta(minutes, "min")
        table = pd.DataFrame({"time": times, "lat": 0.0, "lon": 0.0, "visibility_m": visibility})
        return {"station": station_csv(table)}

    return weather


@pytest.fixture
def port_call(scenario_file, reports_of):
    """Write a scenario of 24 h in which a ship sails for 3 h at 6 m/s to a port with ideal sensors.

    `spells` are as for `reports_of`. `port` and `ship` add keys, and so does any other.
    """

    def write(*spells, port=None, ship=None, others=(), weather=None, **keys):
        harbour = {"name": "haven", "position": (0, 0), "sensors": {"ideal": True}} | (port or {})
        passage = {
            "route": [(0, -65_000), (0, 0)],
            "arrival_radius": "200 m",
            "speed": "6 m/s",
            "to": "haven",
        }
        keys = {"duration": "24 h", "ports": [harbour]} | keys
        return scenario_file(passage | (ship or {}), weather or reports_of(*spells), others, **keys)

    return write
