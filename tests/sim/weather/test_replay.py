"""Replayed fields against SciPy's interpolation."""

import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import interpn

HOURS = [0, 1, 1.5, 4, 6]


def components(sky):
    toward = np.radians(sky["wind_from"].astype(float) + 180)
    return sky["wind_speed"] * np.sin(toward), sky["wind_speed"] * np.cos(toward)


@pytest.mark.parametrize(
    ("lat", "lon", "centre"),
    [
        (np.arange(48, 53.0), np.arange(-3, 4.0), (50, 0)),
        (np.arange(53, 47.0, -1), np.arange(0, 360.0), (50, 0)),
        (np.arange(-3, 4.0), np.arange(0, 360.0), (0, 180)),
        (np.arange(-3, 4.0), np.arange(-180, 180.0), (0, -179.9)),
        (np.array([-33, -31, -30.7, -30, -27]), np.arange(176, 185, 0.5), (-30, 180)),
        (np.arange(10, 15.0), np.arange(280, 290.0), (12, -75)),
        (np.arange(80, 91.0), np.arange(0, 360.0, 10), (88.9, 355)),
    ],
    ids=["Greenwich", "global at 0", "global at 180", "global from -180", "uneven at 180", "to 360", "polar"],
)
def test_wind_is_interpolated_by_component_and_visibility_as_extinction(simulate, netcdf, lat, lon, centre):
    rng = np.random.default_rng(0)
    u, v, seen = rng.uniform(
        [-15, -15, 100], [15, 15, 20_000], (len(HOURS), len(lat), len(lon), 3)
    ).transpose(3, 0, 1, 2)
    grid = netcdf(HOURS, lat, lon, eastward_wind=u, northward_wind=v, visibility_in_air=seen)
    ship = {"route": [{"lat": centre[0], "lon": centre[1]}]}
    weather = simulate(ship, {"replay": grid, "variability": 1}, duration="6 h").weather
    points = rng.uniform([0, -1, -1], [6, 1, 1], (300, 3)) + np.array([0, *centre])
    sky = weather.at(points[:, 0] * 3600, points[:, 1], points[:, 2])

    points[:, 2] = (points[:, 2] - lon[0]) % 360 + lon[0]
    axes = HOURS, lat, np.append(lon, lon[0] + 360)
    u, v, extinction = (interpn(axes, np.dstack([a, a[..., :1]]), points) for a in (u, v, 1 / seen))
    assert np.array(components(sky)) == approx(np.array([u, v]), abs=0.01)
    assert sky["visibility"] == approx(1 / extinction, rel=2e-3)


def test_wave_directions_either_side_of_north_average_to_north(simulate, netcdf):
    grid = netcdf(
        sea_surface_wave_significant_height=2,
        sea_surface_wave_from_direction=lambda hours, *_: np.where(hours == 0, 359, 1),
    )
    sky = simulate(weather={"replay": grid}).weather.at(5400, 0, 0)
    assert ((sky["wave_from"] + 180) % 360 - 180, sky["wave_height"]) == approx((0, 2), abs=1e-3)


def test_systems_lie_on_top_of_the_data_and_other_variables_are_generated(sail, netcdf):
    grid = netcdf(visibility_in_air=8000, eastward_wind=10, northward_wind=0)
    bank = {"position": (0, 0), "core_radius": "1 km", "influence_radius": "9 km", "core_visibility": "400 m"}
    result = sail(weather={"replay": grid, "fog": [bank], "pressure": "990 hPa"})
    sky = result.weather.at(0, [0, 9000 / 110_574.3], 0)
    assert sky["visibility"] == approx([400, 8000 - 0.05 * 7600], rel=1e-4)
    assert (sky["wind_from"][0], sky["pressure"][0], sky["wave_height"][0]) == approx(
        (270, 99_000, 2.141), rel=1e-3
    )
    assert grid.name in result.summary["sources"]["wind"]
    assert result.summary["sources"]["pressure"] == "generated"


@pytest.mark.parametrize("air", [{}, {"air_temperature": 290}])
def test_a_replayed_dew_point_never_exceeds_the_temperature(simulate, netcdf, air):
    grid = netcdf(dew_point_temperature=lambda hours, *_: 285 + 5 * hours, **air)
    sky = simulate(weather={"replay": grid}).weather.at(np.arange(0, 7200, 600), 0, 0)
    assert sky["dew_point"][0] == approx(285)
    assert (sky["dew_point"] <= sky["air_temperature"]).all()


def test_a_ship_near_a_coast_of_nan_takes_the_sea_cells_values(sail, netcdf):
    def sea(value):
        return lambda hours, lat, lon: np.where(lon > 0.01, np.nan, value)

    axis = np.arange(-1, 1.1, 0.25)
    grid = netcdf(
        lat=axis,
        lon=axis,
        sea_surface_wave_significant_height=sea(1.5),
        eastward_sea_water_velocity=sea(0),
        northward_sea_water_velocity=sea(1),
    )
    result = sail({"route": [(20_000, 0), (20_000, 15_000)]}, {"replay": grid})
    assert result.vessels["ship"]["outcome"] == "arrived"
    assert result.track[["wave_height_m", "current_speed_ms"]].to_numpy() / [1.5, 1] == approx(1, rel=1e-5)
    assert not result.track.isna().any(axis=None)


def test_off_the_data_the_truth_and_a_stations_readings_are_nan(sail, netcdf):
    grid = netcdf(visibility_in_air=8000, eastward_wind=10, northward_wind=0)
    drones = {"bearings": [0], "offset": "150 km", "ideal": True}
    result = sail({"drones": drones}, {"replay": grid})
    for sky in (result.weather.at(0, 1.5, 0), result.weather.at(7 * 3600, 0, 0)):
        assert np.isnan(
            [sky[name] for name in ("visibility", "wind_speed", "wind_from", "wave_height")]
        ).all()
    far = result.readings.query("site == 'drone-1'")
    assert far[["visibility_m", "wind_speed_ms", "wind_from_deg", "wave_height_m"]].isna().all(axis=None)
    assert far["pressure_pa"].notna().all()
