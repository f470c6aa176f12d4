"""The fit, on weather whose statistics are known. Its simulations are cut short, to keep the tests quick."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.signal import lfilter

from offing.scenarios import load_scenario, weather_at
from offing.scenarios.calibration import statistics
from offing.scenarios.calibration.fitting import climate, fit_climate
from offing.scenarios.calibration.record import Record, read_record

PLACE = {"lat": -41.3, "lon": 174.8}
TIMES = pd.date_range("2015-01-01", periods=4 * 8766, freq="h", tz="UTC")


@pytest.fixture(autouse=True)
def briefly(monkeypatch):
    def shorter(rounds):
        return [one._replace(surveyed=1, matched=one.matched // 8 + 1) for one in rounds]

    monkeypatch.setattr(climate, "_EASY", shorter(climate._EASY))
    monkeypatch.setattr(climate, "_HARD", shorter(climate._HARD[::2] + climate._HARD[-1:]))


def simulated(fitted, folder, times):
    place = fitted.section["position"]
    scenario = {"start": "2020-01-01", "duration": "1 h", "land": "none", "vessels": [{"route": [place]}]}
    (folder / "fitted.yaml").write_text(json.dumps(scenario | {"weather": {"climate": fitted.section}}))
    points = pd.DataFrame({"time": times, **place})
    return pd.concat(weather_at(folder / "fitted.yaml", points, seed=seed) for seed in range(5)).set_index(
        "time"
    )


def autoregression(memory, seed):
    noise = np.random.default_rng(seed).normal(size=len(TIMES))
    return lfilter([(1 - memory**2) ** 0.5], [1, -memory], noise)


def test_it_learns_a_southern_year_of_temperature_and_a_trade_wind_and_says_what_it_assumed(tmp_path):
    summer = np.cos(2 * np.pi * (TIMES.day_of_year - 30) / 365.25)
    wind = -6 + 3j + 2 * (autoregression(0.95, 1) + 1j * autoregression(0.95, 2))
    table = {"air_temperature": 295 + 5 * summer + 2 * autoregression(0.98, 3), "wind_speed": abs(wind)}
    table["wind_from"] = np.degrees(np.arctan2(-wind.real, -wind.imag)) % 360
    record = Record(
        "pier", **PLACE, interval=3600, table=pd.DataFrame({k: np.array(v) for k, v in table.items()}, TIMES)
    )
    record.table.iloc[5000:7000] = np.nan

    fitted = fit_climate(record)
    weather = simulated(fitted, tmp_path, TIMES)
    months = weather["air_temperature_k"].groupby(weather.index.month).mean()
    errors = months - (295 + 5 * np.cos(2 * np.pi * (np.arange(12) - 0.5) / 12))
    assert np.sqrt(np.mean(errors**2)) < 0.6  # the record's own months are off by 0.4 K
    blowing = -weather["wind_speed_ms"] * np.exp(1j * np.radians(90 - weather["wind_from_deg"]))
    assert blowing.mean() == approx(-6 + 3j, abs=0.4)
    assert weather["wind_speed_ms"].std() == approx(abs(wind).std(), rel=0.1)
    assert weather["wind_speed_ms"].reset_index(drop=True).autocorr(12) == approx(0.95**12, abs=0.08)
    assert "no pressure, cloud, rain, humidity, visibility" in fitted.notes[0]
    made = load_scenario(tmp_path / "fitted.yaml").weather.climate
    assert made.sea_temperature.usual[0] == approx(299, abs=2)
    # A west wind is too rare here to tell anything, and the temperature did not depend on it.
    assert np.abs(made.air_temperature.winter_compass).max() < 2


@pytest.mark.realdata
def test_it_has_the_fog_of_a_real_station(shared, tmp_path):
    record = read_record(shared / "data" / "stations" / "010010-99999-1988.txt")
    weather = simulated(fit_climate(record), tmp_path, record.times)
    real, made = record.table["visibility"], weather["visibility_m"].clip(50, record.ceiling)
    assert statistics.share_under(made) == approx(statistics.share_under(real), rel=0.25)
    for lag in (1, 4):
        assert np.log(made.reset_index(drop=True)).autocorr(lag) == approx(
            np.log(real).autocorr(lag), abs=0.1
        )
    fog = (made < 1000).groupby(made.index.month).mean()
    assert fog.loc[5:7].mean() > 1.5 * fog.loc[9:11].mean()  # Jan Mayen's summer fog
