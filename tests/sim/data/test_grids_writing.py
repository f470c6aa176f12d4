import numpy as np
import pytest
import xarray as xr

from offing.sim.data.grids import open_fields, write_grid
from offing.sim.errors import InputError
from offing.sim.variables import VARIABLES

T0 = 1_709_251_200


def test_a_written_grid_opens_in_xarray_and_replays(tmp_path):
    random = np.random.default_rng(1)
    slices = [{name: random.uniform(0, 360, (2, 3)).astype("f4") for name in VARIABLES} for _ in range(2)]
    write_grid(
        path := tmp_path / "out.nc", [T0, T0 + 90], [1, 2], [179, 180, 181], iter(slices), {"title": "é"}
    )
    with xr.open_dataset(path) as dataset:
        assert (dataset.Conventions, dataset.title) == ("CF-1.8", "é")
        assert dataset.time[1] == np.datetime64("2024-03-01T00:01:30")
        for name, variable in VARIABLES.items():
            assert dataset[name].standard_name == variable.standard_name and dataset[name].encoding["zlib"]
            np.testing.assert_array_equal(dataset[name][1], slices[1][name])

    def vector(speed, bearing):
        angle = np.radians(slices[1][bearing])
        return np.stack([speed * np.sin(angle), speed * np.cos(angle)], -1)

    vectors = {
        "wind": vector(-slices[1]["wind_speed"], "wind_from"),
        "current": vector(slices[1]["current_speed"], "current_toward"),
        "wave_from": vector(-1, "wave_from"),
    }
    fields = open_fields([path])
    assert len(fields) == 11
    for name, field in fields.items():
        expected = vectors[name] if name in vectors else slices[1][name][..., None]
        np.testing.assert_allclose(field.load(T0 + 90, T0 + 90).values[0], expected, atol=1e-4)


def test_a_failed_write_leaves_no_file(tmp_path):
    with pytest.raises(ValueError, match="shorter"):
        write_grid(tmp_path / "out.nc", [0, 1], [1], [1], [{"cloud": [[1]]}])
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="cannot be written"):
        write_grid(tmp_path / "absent" / "out.nc", [0], [1], [1], [{"cloud": [[1]]}])
