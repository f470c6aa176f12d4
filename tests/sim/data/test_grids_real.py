"""Providers' own files, against xarray and ecCodes."""

import zipfile

import numpy as np
import pytest
import xarray as xr

from offing.sim.data.grids import describe, is_grid, open_fields
from offing.sim.errors import InputError

pytestmark = pytest.mark.realdata

WIND = {"wind": ["u10", "v10"]}
NETCDF = {
    "cmems_currents_hourly_tunisia.nc": {"current": ["uo", "vo"]},
    "cmems_waves_north_sea.nc": {"wave_height": ["VHM0"], "wave_from": ["VMDR"]},
    "ecmwf_lon0-360_polynesia.nc": WIND | {"air_temperature": ["t2m"]},
    "era5_new_cds_hourly_germany.nc": WIND,
    "era5_new_cds_zip_named_nc.nc": {"sea_temperature": ["sst"]},
    "era5_old_cds_greenwich.nc": WIND | {"air_temperature": ["t2m"]},
    "era5_old_cds_waves_north_sea.nc": {"wave_height": ["swh"], "wave_from": ["mwd"]},
    "gfs_global_1deg_6h_2026.nc": WIND,
    "hrrr_ne_pacific_1h_2026-08.nc": WIND,
    "hrrr_us_atlantic_1h_2026-08.nc": WIND,
    "wrt_gfs_cmems_merged_baltic.nc": {
        "wind": [f"{letter}-component_of_wind_height_above_ground" for letter in "uv"],
        "current": ["utotal", "vtotal"],
        "wave_height": ["VHM0"],
        "wave_from": ["VMDR"],
        "sea_temperature": ["thetao"],
        "pressure": ["Pressure_reduced_to_MSL_msl"],
    },
}
GFS = {"wind": ["10u", "10v"], "air_temperature": ["2t"], "cloud": ["tcc"]}
GRIB = {
    "gfs_0p25_visibility_f00?.grib2": GFS
    | {"visibility": ["vis"], "dew_point": ["2d"], "pressure": ["prmsl"], "rain": ["prate"]},
    "gfs_1p00_global_wind.grib2": {"wind": ["10u", "10v"]},
    "zygrib_style_greenwich_20130214.grb": GFS | {"pressure": ["msl"]},
}


@pytest.fixture
def grids(shared):
    return shared / "data" / "grids"


def reference(variable, grid):
    variable = variable.rename({"valid_time": "time"} if "valid_time" in variable.dims else {})
    variable = variable.sel(time=grid.times.astype("datetime64[s]")).load()
    variable = variable.isel({name: 0 for name in variable.dims if name.startswith(("depth", "height"))})
    lon = grid.lon % 360 if variable.longitude.max() > 180 else grid.lon
    values = variable.sel(latitude=grid.lat, longitude=lon, method="nearest", tolerance=1e-4).values
    return values + 273.15 * (variable.units == "degrees_C")


@pytest.mark.parametrize("name", NETCDF)
def test_netcdf_files_match_xarray(grids, tmp_path, name):
    path = grids / name
    fields = open_fields([path])
    assert is_grid(path) and set(fields) == set(NETCDF[name])
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            path = archive.extract("data_stream-oper_stepType-instant.nc", tmp_path)
    with xr.open_dataset(path) as dataset:
        for quantity, variables in NETCDF[name].items():
            field = fields[quantity]
            grid = field.load(field.times[0], field.times[:70][-1])
            expected = np.stack([reference(dataset[variable], grid) for variable in variables], -1)
            if quantity == "wave_from":
                expected = -np.concatenate([np.sin(np.radians(expected)), np.cos(np.radians(expected))], -1)
            is_known = ~np.isnan(expected)
            assert (len(field.times), len(field.lat), len(field.lon)) == tuple(
                dataset.sizes.get(axis) or dataset.sizes["valid_time"]
                for axis in ("time", "latitude", "longitude")
            )
            np.testing.assert_allclose(grid.values[is_known], expected[is_known], rtol=1e-6, atol=2e-6)
            assert is_known.all() or np.isnan(grid.values).sum() < (~is_known).sum()


@pytest.mark.parametrize("pattern", GRIB)
def test_grib_files_match_eccodes(grids, pattern):
    eccodes = pytest.importorskip("eccodes")
    paths, expected = sorted(grids.glob(pattern)), {}
    wanted = {name for names in GRIB[pattern].values() for name in names}
    for path in paths:
        with path.open("rb") as file:
            while handle := eccodes.codes_grib_new_from_file(file):
                keys = ("shortName", "typeOfLevel", "stepType", "validityDate", "validityTime", "Nj")
                name, level, step, date, clock, rows = (eccodes.codes_get(handle, key) for key in keys)
                is_other = "tmosphere" not in level if name == "tcc" else step != "instant"
                if name in wanted and not is_other:
                    values = eccodes.codes_get_values(handle).reshape(rows, -1)
                    south_first = eccodes.codes_get(handle, "jScansPositively")
                    expected.setdefault(name, {})[f"{date}{clock:04}"] = (
                        values if south_first else values[::-1]
                    )
                eccodes.codes_release(handle)

    fields = open_fields(paths)
    assert set(fields) == set(GRIB[pattern])
    for quantity, names in GRIB[pattern].items():
        grid = fields[quantity].load(
            -np.inf, np.inf, (-90, 90, 0, 359) if fields[quantity].is_global else None
        )
        stamps = [f"{time:%Y%m%d%H%M}" for time in grid.times.astype("datetime64[s]").tolist()]
        assert stamps == sorted(expected[names[0]])
        values = np.stack([[expected[name][stamp] for stamp in stamps] for name in names], -1)
        np.testing.assert_allclose(
            grid.values, values * {"cloud": 0.01, "rain": 0.001}.get(quantity, 1), rtol=1e-6
        )


def test_zygrib_latitudes_run_from_25_to_48(grids):
    pytest.importorskip("eccodes")
    field = open_fields([grids / "zygrib_style_greenwich_20130214.grb"])["wind"]
    np.testing.assert_allclose(field.lat, np.arange(25, 48.1, 0.5))
    np.testing.assert_allclose(field.lon, np.arange(-30, 12.1, 0.5))


def test_100_m_wind_is_not_taken_for_10_m_wind(grids):
    path = grids / "era5_old_cds_expver_dim_u100_monthly.nc"
    with pytest.raises(InputError, match="It holds u100, v100"):
        open_fields([path])
    assert describe(path).ignored == ("u100", "v100")
