"""No forecast depends on what follows its issue time, in scaling, filling, resampling or online labels."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr

from offing.forecasters import BUNDLED, BatchForecaster, MapForecaster, Nwp, Oracle
from offing.scenarios import backtest, run

NAMES = [one.name for one in BUNDLED if "visibility" in one.gives and one not in (Nwp, Oracle)]
OF_MAPS = [*(one.name for one in BUNDLED if issubclass(one, MapForecaster)), "published", "stencil"]
QUICK = {
    "nowcast": "nowcast:epochs=1,members=1",
    "seadl": "seadl:epochs=1",
    "low-vis-lstm": "low-vis-lstm:epochs=1",
    "wind-unet": "wind-unet:steps=3,width=4",
    "published": "wind-unet:config=published,steps=1,width=4",  # the other networks share its inputs
}
EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("my_[flm]*.py"))

TEST_FROM, CUT = pd.Timestamp("2020-01-18"), pd.Timestamp("2020-01-20 12:00")


def untidy(table, seed):
    """With holes in single variables, a gap just before the cut, and special reports."""
    rng, table = np.random.default_rng(seed), table.copy()
    for column in ("visibility_m", "dew_point_k", "wind_speed_ms"):
        table.loc[rng.random(len(table)) < 0.04, column] = np.nan
    table.loc[table["time"].between(CUT - pd.Timedelta("1h"), CUT), "air_temperature_k"] = np.nan
    specials = table.sample(30, random_state=seed).assign(
        time=lambda rows: rows["time"] + pd.Timedelta("20min")
    )
    table = table[~table["time"].between(CUT - pd.Timedelta("7h"), CUT - pd.Timedelta("4h"))]
    return pd.concat([table, specials]).sort_values("time")


def altered(table):
    """After the cut: new extremes of every variable, a new variable, another place and twice the cadence."""
    later = table[table["time"] > CUT].assign(
        visibility_m=90_000.0, air_temperature_k=310.0, dew_point_k=250.0
    )
    later = later.assign(wind_speed_ms=40.0, pressure_pa=95_000.0, lat=10.0)
    halves = later.assign(time=later["time"] - pd.Timedelta("10min"), visibility_m=10.0)
    return pd.concat([table[table["time"] <= CUT], later, halves[halves["time"] > CUT]]).sort_values("time")


@pytest.fixture(scope="module")
def backtests(foggy_record, tmp_path_factory):
    """Each is fitted afresh, on the whole files, on altered ones and on ones that were cut off."""
    own, beside = (untidy(foggy_record(520, seed), seed) for seed in (1, 2))
    beside["lat"] += 0.1
    labels, tables = [*(QUICK.get(name, name) for name in NAMES), "trend", "linear"], []
    for change in (lambda table: table, altered, lambda table: table[table["time"] <= CUT]):
        folder = tmp_path_factory.mktemp("causality")
        change(own).to_csv(folder / "pier.csv", index=False)
        change(beside).to_csv(folder / "mast.csv", index=False)
        options = {"test_from": str(TEST_FROM), "leads": ["2 h"], "cap": "10 km", "plugins": EXAMPLES}
        done = backtest(
            folder / "pier.csv", labels, neighbours=[folder / "mast.csv"], out=folder / "out", **options
        )
        assert not done.summary["failures"]
        tables.append(done.forecasts.drop(columns=["observed_m", "observed_capped"]))
    return tables


@pytest.mark.parametrize("name", [*NAMES, "trend", "linear"])
def test_later_data_changes_no_forecast_of_a_backtest(backtests, name):
    whole, changed, cut = (table[table["forecaster"] == QUICK.get(name, name)] for table in backtests)
    early = [
        one[one["issued"] <= CUT.tz_localize("UTC")].reset_index(drop=True) for one in (whole, changed, cut)
    ]
    assert len(early[0]) > 40 and early[0]["issued"].max() >= CUT.tz_localize("UTC") - pd.Timedelta("2h")
    pd.testing.assert_frame_equal(early[0], early[1], check_exact=True)
    pd.testing.assert_frame_equal(early[0], early[2], check_exact=True)
    if name != "climatology":
        assert whole["forecast_m"].iloc[-10:].tolist() != changed["forecast_m"].iloc[-10:].tolist()


@pytest.mark.parametrize("name", [name for name in NAMES if name != "climatology"])
def test_later_readings_change_no_forecast_of_a_voyage(name):
    sites = ["ship", *(f"drone-{number}" for number in range(1, 5))]
    faults = [
        {"at": "41 min", "site": site, "fault": "biased", "sensor": "visibility", "bias": "-80 %"}
        for site in sites
    ]
    changes = (
        {"duration": "70 min"},
        {"duration": "70 min", "vessels.0.faults": faults},
        {"duration": "44 min"},
    )
    tables = [run("storm-at-station", forecasters=[name], overrides=one).forecasts for one in changes]
    whole, changed, cut = (table.drop(columns=table.filter(like="true_").columns) for table in tables)
    early = [
        one[one["issued"] <= "2019-04-15T13:40Z"].reset_index(drop=True) for one in (whole, changed, cut)
    ]
    assert early[0]["issued"].nunique() == 9 and early[0]["site"].nunique() == 5
    pd.testing.assert_frame_equal(early[0], early[1], check_exact=True)
    pd.testing.assert_frame_equal(early[0], early[2], check_exact=True)
    assert not whole["visibility_m"].equals(changed["visibility_m"])


OF_CLEARING = ["fog-dissipation", "fog-dissipation:method=svm", "fog-dissipation:method=bagging,estimators=3"]


@pytest.fixture(scope="module")
def clearing_backtests(foggy_record, tmp_path_factory):
    """Fog lifts at the cut. It then comes straight back, or stays away, or the record ends."""
    table, tables = untidy(foggy_record(520, 1), 1), []
    table.loc[table["time"].between(CUT - pd.Timedelta("2h"), CUT + pd.Timedelta("3h")), "visibility_m"] = 300
    table.loc[table["time"].between(CUT - pd.Timedelta("50min"), CUT), "visibility_m"] = 9000
    for changed in (table, altered(table), table[table["time"] <= CUT]):
        changed.to_csv((folder := tmp_path_factory.mktemp("clearing")) / "pier.csv", index=False)
        options = {"test_from": str(TEST_FROM), "thresholds": "5 km", "out": folder / "out"}
        done = backtest(folder / "pier.csv", OF_CLEARING, **options)
        assert not done.summary["failures"]
        tables.append(done.forecasts[done.forecasts["issued"] <= CUT.tz_localize("UTC")])
    return tables


@pytest.mark.parametrize("label", [*OF_CLEARING, "age-alone", "climatology"])
def test_later_data_changes_neither_a_chance_of_clearing_nor_which_rows_get_one(clearing_backtests, label):
    own = [table[table["forecaster"] == label].reset_index(drop=True) for table in clearing_backtests]
    whole, changed, cut = (table.drop(columns=["cleared", "observed_s"]) for table in own)
    assert len(whole) > 20 and whole["issued"].max() == CUT.tz_localize("UTC") - pd.Timedelta("1h")
    pd.testing.assert_frame_equal(whole, changed, check_exact=True)
    pd.testing.assert_frame_equal(whole, cut, check_exact=True)
    np.testing.assert_array_equal([table["cleared"].iloc[-1] for table in own], [0, 1, np.nan])


@pytest.fixture(scope="module")
def map_backtests(drifting_wind, tmp_path_factory):
    """Each is fitted afresh: on a file with land and a gap, and on one altered and cut short."""
    whole = (
        drifting_wind(90)
        .where(lambda d: (d.lat > 41) | (d.lon > -28))
        .drop_sel(time=CUT - pd.Timedelta("6h"))
    )
    later = (3 * whole.sel(time=slice(CUT + pd.Timedelta("7h"), None)).fillna(9) + 20).isel(time=slice(6))
    between = later.assign_coords(time=later.time + pd.Timedelta("3h"))
    changed = xr.concat([whole.sel(time=slice(CUT)), later, between], "time").sortby("time")
    options = {
        "test_from": str(TEST_FROM),
        "leads": ["12 h"],
        "regions": "41,46,-29,-22",
        "plugins": EXAMPLES,
    }
    made = []
    for wind in (whole, changed):
        wind.to_netcdf((folder := tmp_path_factory.mktemp("maps")) / "wind.nc")
        done = backtest(
            folder / "wind.nc", [QUICK.get(name, name) for name in OF_MAPS], out=folder / "out", **options
        )
        assert not done.summary["failures"]
        files = done.summary["regions"][0]["forecasts"]
        made.append({label: xr.load_dataset(done.folder / own[0]) for label, own in files.items()})
    return made


@pytest.mark.parametrize("name", [*OF_MAPS, "persistence", "climatology"])
def test_later_maps_change_no_forecast_of_a_backtest(map_backtests, name):
    whole, changed = (made[QUICK.get(name, name)] for made in map_backtests)
    early = [one.sel(forecast_reference_time=slice(CUT)) for one in (whole, changed)]
    assert early[0]["eastward_wind"].count() == 10 * (6 * 8 - 2)
    xr.testing.assert_equal(*early)
    if name != "climatology":
        assert abs(whole - changed)["eastward_wind"].max() > 1


class Peeking(BatchForecaster):
    name = "peeking"

    def predict(self, readings):
        following = np.roll(np.nan_to_num(readings.latest("visibility")), -1, axis=0)
        return {"visibility": following[..., None].repeat(len(self.leads), -1)}


def test_a_batch_that_reads_its_later_times_is_refused(foggy_record, station_csv, tmp_path):
    record = station_csv(foggy_record(500))
    done = backtest(record, "peeking", test_from="2020-01-10", plugins=[Peeking], out=tmp_path / "out")
    assert "must treat each world by itself" in done.summary["failures"][0]
    assert set(done.forecasts["forecaster"]) == {"persistence", "climatology"}
