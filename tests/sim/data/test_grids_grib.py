"""GRIB files, written here with ecCodes from a closed form that must come back."""

import sys

import numpy as np
import pytest

from offing.sim.data.grids import describe, is_grid, open_fields
from offing.sim.errors import InputError

eccodes = pytest.importorskip("eccodes")

T0 = 1_709_251_200
LAT, LON = np.arange(50.0, 54), np.arange(-2.0, 3)
TRUTH = 10 * (LAT[:, None] - 50) + LON + 5
MISSING = 9999
editions = pytest.mark.parametrize("edition", [1, 2])


def message(edition, code, level_type="surface", level=0, values=TRUTH, scanning=0, sample=None, **keys):
    """`code` is GRIB2's (discipline, category, number) or GRIB1's (table, number)."""
    handle = eccodes.codes_grib_new_from_samples(sample or f"regular_ll_sfc_grib{edition}")
    names = ("table2Version", "indicatorOfParameter")
    if edition == 2:
        names = ("discipline", "parameterCategory", "parameterNumber")
    settings = {"dataDate": 20240301, "dataTime": 0, **dict(zip(names, code, strict=True))}
    settings |= {"typeOfLevel": level_type} | ({"level": level} if level else {})
    if sample is None:
        east_first, south_first, by_column, alternates = (bool(scanning & bit) for bit in (128, 64, 32, 16))
        rows, columns = (
            slice(None, None, 1 if south_first else -1),
            slice(None, None, -1 if east_first else 1),
        )
        lines = np.array(np.broadcast_to(values, TRUTH.shape)[rows, columns], float)
        lines = lines.T if by_column else lines
        if alternates:
            lines[1::2] = lines[1::2, ::-1]
        settings |= {"Ni": len(LON), "Nj": len(LAT), "scanningMode": scanning, "bitsPerValue": 24}
        settings |= {"iDirectionIncrementInDegrees": 1.0, "jDirectionIncrementInDegrees": 1.0}
        for corner, at in (("First", 0), ("Last", -1)):
            settings[f"latitudeOf{corner}GridPointInDegrees"] = float(LAT[rows][at])
            settings[f"longitudeOf{corner}GridPointInDegrees"] = float(LON[columns][at])
    for key, value in (settings | keys).items():
        eccodes.codes_set(handle, key, value)
    if sample is None:
        eccodes.codes_set_values(handle, lines.ravel())
    encoded = eccodes.codes_get_message(handle)
    eccodes.codes_release(handle)
    return encoded


def visibility(edition=2, **keys):
    return message(edition, (0, 19, 0) if edition == 2 else (2, 20), **keys)


def wind(edition=2, level_type="heightAboveGround", level=10, values=TRUTH, **keys):
    codes = [(0, 2, 2), (0, 2, 3)] if edition == 2 else [(2, 33), (2, 34)]
    return [
        message(edition, code, level_type, level, sign * values, **keys)
        for code, sign in zip(codes, (1, -1), strict=True)
    ]


@pytest.fixture
def save(tmp_path):
    def save(*messages, name="weather.grb"):
        (tmp_path / name).write_bytes(b"".join(messages))
        return tmp_path / name

    return save


def load(*paths, name="visibility"):
    return open_fields(paths)[name].load(-np.inf, np.inf)


def assert_true(grid, expected=TRUTH):
    assert (grid.lat.tolist(), grid.lon.tolist()) == (LAT.tolist(), LON.tolist())
    for values in grid.values:
        np.testing.assert_allclose(values[..., 0], expected, atol=1e-4)


@pytest.mark.parametrize(
    ("edition", "scanning"),
    [(1, mode) for mode in range(0, 256, 32)] + [(2, mode) for mode in range(0, 256, 16)],
)
def test_every_scanning_mode_gives_the_same_grid(save, edition, scanning):
    assert_true(load(save(visibility(edition, scanning=scanning))))


@pytest.mark.parametrize(
    "packing", ["grid_jpeg", "grid_ccsds", "grid_complex_spatial_differencing", "grid_ieee"]
)
def test_every_packing_gives_the_same_grid(save, packing):
    assert_true(load(save(visibility(packingType=packing))))


def test_an_increment_with_its_sign_bit_set_does_not_move_the_latitudes(save):
    assert_true(load(save(visibility(1, jDirectionIncrement=0x8000 + 1000))))


@editions
def test_only_10_m_wind_is_taken_from_many_levels(save, edition):
    aloft = [*wind(edition, "isobaricInhPa", 10, TRUTH + 7), *wind(edition, level=100, values=TRUTH + 9)]
    grid = load(save(*aloft, *wind(edition), *aloft), name="wind")
    assert_true(grid)
    np.testing.assert_allclose(grid.values[0, ..., 1], -TRUTH, atol=1e-4)
    with pytest.raises(InputError, match=r"nothing to replay. It holds .*100.*isobaricInhPa"):
        open_fields([save(*aloft)])


@editions
def test_one_file_per_hour_is_joined_and_the_shorter_lead_wins(save, tmp_path, edition):
    paths = [save(visibility(edition, step=hour), name=f"f{hour:03}") for hour in (6, 0, 3)]
    paths.append(save(visibility(edition, dataDate=20240229, step=27, values=0), name="yesterday"))
    grid = load(*paths)
    assert grid.times.tolist() == [T0, T0 + 3 * 3600, T0 + 6 * 3600]
    assert_true(grid)
    assert set(tmp_path.iterdir()) == set(paths)


def test_steps_in_minutes_are_kept(save):
    assert load(save(visibility(indicatorOfUnitOfTimeRange=0, forecastTime=45))).times.tolist() == [T0 + 2700]


@pytest.mark.parametrize(
    ("code", "level", "stored", "name", "expected"),
    [
        ((0, 0, 0), ("heightAboveGround", 2), 280, "air_temperature", [280]),
        ((128, 167), ("surface", 0), 280, "air_temperature", [280]),
        ((0, 0, 6), ("heightAboveGround", 2), 275, "dew_point", [275]),
        ((0, 3, 0), ("meanSea", 0), 99_000, "pressure", [99_000]),
        ((128, 151), ("surface", 0), 99_000, "pressure", [99_000]),
        ((0, 1, 7), ("surface", 0), 2, "rain", [0.002]),
        ((0, 6, 1), ("entireAtmosphere", 0), 50, "cloud", [0.5]),
        ((128, 164), ("surface", 0), 0.5, "cloud", [0.5]),
        ((10, 0, 3), ("surface", 0), 3, "wave_height", [3]),
        ((140, 229), ("meanSea", 0), 3, "wave_height", [3]),
        ((10, 0, 10), ("surface", 0), 270, "wave_from", [1, 0]),
        ((10, 3, 0), ("surface", 0), 285, "sea_temperature", [285]),
    ],
)
def test_parameter_codes_give_si(save, code, level, stored, name, expected):
    path = save(message(len(code) - 1, code, *level, values=stored))
    assert load(path, name=name).values[0, 0, 0] == pytest.approx(expected, abs=1e-6)


def test_ground_temperature_station_pressure_and_accumulations_are_ignored(save):
    total = message(2, (0, 1, 52), productDefinitionTemplateNumber=8, typeOfStatisticalProcessing=1)
    probability = visibility(productDefinitionTemplateNumber=5)
    summary = describe(save(message(2, (0, 0, 0)), message(2, (0, 3, 0)), total, probability))
    assert (summary.format, summary.fields, summary.ignored[:3]) == ("GRIB2", (), ("t", "sp", "tp"))


def test_the_shallowest_current_is_taken(save):
    layers = [
        message(2, (10, 1, number), "depthBelowSea", depth, TRUTH + depth - 1)
        for depth in (50, 1, 10)
        for number in (2, 3)
    ]
    assert_true(load(save(*layers), name="current"))


@editions
def test_a_bitmap_marks_missing_values(save, edition):
    path = save(visibility(edition, values=np.where(TRUTH == 15, MISSING, TRUTH), bitmapPresent=1))
    assert_true(load(path), np.where(TRUTH == 15, np.nan, TRUTH))


def sections(encoded):
    found, at = {}, 16
    while at < len(encoded) - 4:
        length = int.from_bytes(encoded[at : at + 4])
        found[encoded[at + 4]] = encoded[at : at + length]
        at += length
    return found


def test_a_message_of_two_fields_with_a_shared_bitmap_gives_both(save):
    u, v = (
        message(
            2,
            (0, 2, number),
            "heightAboveGround",
            10,
            np.where(TRUTH == 15, MISSING, values),
            bitmapPresent=1,
        )
        for number, values in ((2, TRUTH), (3, -TRUTH))
    )
    bitmap_as_before = b"\0\0\0\x06\x06\xfe"
    body = u[16:-4] + sections(v)[4] + sections(v)[5] + bitmap_as_before + sections(v)[7] + b"7777"
    grid = load(save(u[:8] + (16 + len(body)).to_bytes(8) + body), name="wind")
    expected = np.where(TRUTH == 15, np.nan, TRUTH)
    np.testing.assert_allclose(grid.values[0], np.stack([expected, -expected], -1), atol=1e-4)


def test_bulletin_headers_and_padding_are_skipped(save):
    header = b"\x01\r\r\n123\r\r\nYUXA85 KWBC 010000\r\r\n"
    path = save(header, visibility(1), bytes(57), header, visibility(2, step=3), b"\r\r\n\x03")
    assert is_grid(path) and len(load(path).times) == 2


def test_a_regular_gaussian_grid_is_global(save):
    field = open_fields([save(visibility(sample="regular_gg_sfc_grib2"))])["visibility"]
    nodes = np.polynomial.legendre.leggauss(len(field.lat))[0]
    np.testing.assert_allclose(field.lat, np.degrees(np.arcsin(nodes)), atol=1e-6)
    assert field.is_global


@pytest.mark.parametrize(
    "sample", ["reduced_gg_pl_32_grib2", "rotated_ll_sfc_grib2", "polar_stereographic_sfc_grib2"]
)
def test_other_grids_are_refused_by_name(save, sample):
    with pytest.raises(InputError, match=f"weather.grb: vis is on a {sample[:10]}.* grid.*regrid"):
        open_fields([save(visibility(sample=sample))])


def test_an_ensemble_is_refused_but_one_member_is_read(save):
    members = [
        visibility(productDefinitionTemplateNumber=1, perturbationNumber=number) for number in range(3)
    ]
    assert_true(load(save(members[1])))
    with pytest.raises(InputError, match="ensemble of 3 members"):
        open_fields([save(*members)])


def test_a_time_with_only_one_component_is_refused(save):
    with pytest.raises(InputError, match="no northward component to go with it at 2024-03-01 03:00"):
        open_fields([save(*wind(), wind(step=3)[0])])


@editions
def test_a_file_cut_anywhere_in_a_message_is_refused(save, edition):
    whole = visibility(edition)
    for kept in range(1, len(whole)):
        with pytest.raises(InputError, match=f"weather.grb: is damaged or cut short .*byte {len(whole)}"):
            open_fields([save(whole, whole[:kept])])


def test_a_message_that_lost_its_start_is_not_skipped(save):
    with pytest.raises(InputError, match="damaged"):
        open_fields([save(visibility(), visibility(step=3)[4:], visibility(step=6))])


def test_without_eccodes_the_error_names_the_extra(save, monkeypatch):
    path = save(visibility())
    monkeypatch.setitem(sys.modules, "eccodes", None)
    with pytest.raises(InputError, match=r'pip install "offing\[grib\]"'):
        open_fields([path])


@pytest.mark.parametrize(("section", "octet"), [(3, 31), (4, 18), (5, 1), (5, 32), (5, 37), (5, 47)])
def test_a_corrupt_header_is_refused_before_it_can_crash_the_decoder(save, section, octet):
    whole = visibility(packingType="grid_complex_spatial_differencing")
    at = whole.index(sections(whole)[section]) + octet - 1
    with pytest.raises(InputError, match=r"weather\.grb"):
        load(save(whole[:at], b"\xff", whole[at + 1 :]))
