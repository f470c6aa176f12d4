import numpy as np
import pandas as pd
import pytest

from offing.scenarios import InputError
from offing.scenarios.calibration.comparison import yearly_fog_spread
from offing.scenarios.calibration.record import Record, as_reported, read_record, shortcomings

HOUR = 3600.0


def reports(count=200, every="h", start="2020-01-01", **columns):
    times = pd.date_range(start, periods=count, freq=every)
    return pd.DataFrame(
        {"time": times, "lat": 53.0, "lon": 4.8, "visibility_m": 1000.0 + np.arange(count)} | columns
    )


def test_each_hour_takes_the_latest_report_of_each_variable_and_never_a_mean(station_csv):
    wind = np.where(np.arange(1200) % 6 == 2, np.arange(1200) / 100, np.nan)
    table = reports(1200, "10min", "2020-01-01 00:05", wind_speed_ms=wind).drop(range(12, 24))
    record = read_record(station_csv(table))
    assert (record.interval, record.lat, record.lon, record.ceiling) == (HOUR, 53, 4.8, np.inf)
    assert record.times[0] == pd.Timestamp("2020-01-01 01:00Z") and list(record.table) == [
        "visibility",
        "wind_speed",
    ]
    expected = [[1005, 0.02], [1011, 0.08], [np.nan] * 2, [np.nan] * 2, [1029, 0.26]]
    np.testing.assert_array_equal(record.table[:5], expected)


def test_a_sparser_station_keeps_its_own_times_and_humidity_gives_a_dew_point(station_csv):
    humid = {"air_temperature_k": 293.15, "relative_humidity_fraction": 0.5}
    record = read_record(station_csv(reports(200, "3h", "2020-01-01 01:00", **humid)))
    assert record.interval == 3 * HOUR and set(record.times.hour) == set(range(1, 24, 3))
    assert record.table["dew_point"].to_numpy() == pytest.approx(273.15 + 9.3, abs=0.1)


@pytest.mark.parametrize(
    ("cells", "ceiling", "expected"),
    [
        (["0", "800", ">10000", "25000"], 10_000, [50, 800, 10_000, 10_000]),
        (["800", "6400", "48300", "48300"], 48_300, [800, 6400, 48_300, 48_300]),
        ([">2000", *map(str, range(3000, 3099))], np.inf, [np.nan, 3000, 3001, 3002]),
    ],
)
def test_a_usual_cap_is_the_ceiling_and_a_rare_one_is_missing(station_csv, cells, ceiling, expected):
    record = read_record(station_csv(reports(visibility_m=np.resize(cells, 200), wind_speed_ms=1.0)))
    assert record.ceiling == ceiling
    np.testing.assert_array_equal(record.table["visibility"][:4], expected)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (reports().drop(columns=["lat", "lon"]), "no position.*--position"),
        (reports(60), "too little"),
        (reports(400, "min"), "too little"),
        (reports(start="1790-01-01"), "from 1790-01-01.*a date is wrong"),
        (reports(wind_from_deg=90.0).drop(columns="visibility_m"), "too little"),
        (reports(every="D"), "every 24 h"),
        (reports(station="ship", lat=np.linspace(40, 60, 200)), "moves by"),
        (pd.concat([reports(station="a"), reports(station="b")]), "2 stations.*--station: a, b"),
    ],
)
def test_what_cannot_be_calibrated_is_refused_with_its_cause(station_csv, table, message):
    with pytest.raises(InputError, match=message):
        read_record(station_csv(table))


def test_one_of_several_stations_is_chosen_by_name(station_csv):
    both = pd.concat([reports(station="a"), reports(station="b", lat=-40.0)])
    assert read_record(station_csv(both), station="B").lat == -40


def test_simulated_weather_is_reported_in_the_stations_classes_with_its_gaps():
    times = pd.date_range("2020-01-01", periods=6, freq="h", tz="UTC")
    real = {
        "visibility": [100, 400, 1200, 8000, 16_000, np.nan],
        "wind_speed": [0, 1, 2, 3, 3, 3],
        "wind_from": [0, 10, 180, 350, 350, 350],
    }
    true = {
        "visibility": [20, 990, 1010, 5000, 90_000, 500],
        "wind_speed": [0.4, 0.6, 2.4, 9.3, 3, 3],
        "wind_from": [90, 357, 352, 6, 170, 0],
        "cloud": 0.5,
    }
    record = Record("pier", 0, 0, HOUR, pd.DataFrame(real, times, dtype=float), 16_000)
    expected = {
        "visibility": [100, 400, 1200, 8000, 16_000, np.nan],
        "wind_speed": [0, 1, 2, 9.3, 3, 3],
        "wind_from": [np.nan, 0, 350, 10, 180, 0],
    }
    pd.testing.assert_frame_equal(
        as_reported(pd.DataFrame(true, times), record), pd.DataFrame(expected, times)
    )


def test_the_yearly_spread_is_of_whole_years_and_a_short_record_says_what_it_lacks():
    times = pd.date_range("2001-01-01", "2004-02-10", freq="h", tz="UTC")
    fog = times.hour < times.year - 2000 + 15 * (times.year == 2004)
    record = Record("pier", 0, 0, HOUR, pd.DataFrame({"visibility": np.where(fog, 100.0, 5000)}, times))
    assert yearly_fog_spread(record) == pytest.approx(1 / 24) and not shortcomings(record)
    months, fog = shortcomings(record.between(pd.Timestamp("2004-01-25").timestamp()))
    assert "days of Mar, Apr" in months and "Dec." in months and "16 spells" in fog
    record.table.loc[times.hour < 8, "visibility"] = np.nan
    assert "seldom reports in 8 hours" in shortcomings(record)[0]


@pytest.mark.realdata
@pytest.mark.parametrize(
    ("file", "interval", "ceiling", "fog"),
    [
        ("uurgeg_235_2021-2030.zip", 1, np.inf, 692),
        ("010010-99999-1988.txt", 3, 75_000, 369),
        ("JFK_asos.txt", 1, 16_093.44, 212),
        ("pxsc1_2018-01.txt", 1, 10_000.8, 16),
    ],
)
def test_real_records(shared, file, interval, ceiling, fog):
    record = read_record(shared / "data/stations" / file, position=(40, -70))
    assert (record.interval, record.ceiling) == (interval * HOUR, ceiling)
    assert (record.table["visibility"] < 1000).sum() == fog
    pd.testing.assert_frame_equal(as_reported(record.table, record), record.table)
