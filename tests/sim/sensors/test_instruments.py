"""When and where readings are taken, and the statistics of their errors."""

import numpy as np
import pytest
from pytest import approx

from offing.agents import Agent, Order
from offing.sim.variables import SENSED, VARIABLES

LIVELY = {"variability": 1, "wind": {"speed": "8 m/s", "from": 200}}
NORTH = {"route": [(0, 0), (0, 90_000)], "speed": "5 m/s"}


@pytest.fixture
def read(sail):
    """14,401 readings of steady weather, through instruments that have only the stated errors."""

    def readings(weather=None, **sensors):
        ship = {"sensors": {"ideal": True, "interval": "1 min"} | sensors}
        return sail(ship, weather, duration="10 d").readings

    return readings


@pytest.mark.parametrize("interval", [7, 300, 420, 2000])
@pytest.mark.parametrize("step", ["1 min", "25 min"])
def test_ideal_readings_are_the_truth_at_their_exact_time_and_place(sail, interval, step):
    result = sail(NORTH | {"sensors": {"ideal": True, "interval": f"{interval} s"}}, LIVELY, step=step)
    readings = result.readings
    assert readings["elapsed_s"].tolist() == list(range(0, 7201, interval))
    assert readings["lat"].to_numpy() * 110_574.3 == approx(5 * readings["elapsed_s"].to_numpy(), abs=2)
    truth = result.weather.at(readings["elapsed_s"], readings["lat"], readings["lon"])
    for name in SENSED:
        assert readings[VARIABLES[name].column].to_numpy() == approx(truth[name], rel=1e-5)


def test_more_sites_than_lanes_each_read_their_own_place_on_their_own_schedule(sail, position):
    stations = [
        {
            "name": f"s{n}",
            "position": (3000 * n, 500),
            "sensors": {"ideal": True, "interval": f"{40 + 31 * n} s"},
        }
        for n in range(25)
    ]
    drones = {"bearings": list(range(0, 360, 18)), "ideal": True}
    result = sail({"stations": stations, "drones": drones, "sensors": {"ideal": True}}, LIVELY)
    readings = result.readings
    truth = result.weather.at(readings["elapsed_s"], readings["lat"], readings["lon"])
    assert readings["visibility_m"].to_numpy() == approx(truth["visibility"], rel=1e-5)
    assert readings["site"].nunique() == 46
    for n in range(25):
        own = readings[readings["site"] == f"s{n}"]
        assert own["elapsed_s"].tolist() == list(range(0, 7201, 40 + 31 * n))
        assert own["lon"].to_numpy() == approx(position(3000 * n, 500)["lon"])


def test_noise_is_normal_white_and_independent_between_instruments(read):
    from scipy.stats import kstest

    readings = read(visibility={"noise": "10 %"}, pressure={"noise": "2 hPa"})
    seen, pressure = (readings["visibility_m"] / 20_000 - 1) / 0.1, (readings["pressure_pa"] - 101_325) / 200
    assert min(kstest(seen, "norm").pvalue, kstest(pressure, "norm").pvalue) > 0.001
    assert max(abs(seen.autocorr()), abs(seen.corr(pressure))) < 0.03


def test_default_instruments_have_the_documented_errors(sail):
    readings = sail({"sensors": {"interval": "1 min"}}, {"wind": {"speed": "8 m/s", "from": 0}}).readings
    assert readings["wind_speed_ms"].std() == approx(0.3, rel=0.2)
    assert readings["visibility_m"].std() == approx(1000, rel=0.2)
    assert readings["wind_from_deg"].between(0, 359).all()
    assert ((readings["wind_from_deg"] + 180) % 360).std() == approx(3, rel=0.2)


def test_drift_has_its_sd_and_wanders_slowly(read):
    bias = read(pressure={"drift": "1 hPa", "drift_time": "30 min"})["pressure_pa"].astype(float) - 101_325
    assert (bias.mean(), bias.std()) == approx((0, 100), abs=15)
    assert bias.autocorr(1) > 0.98 and abs(bias.autocorr(90)) < 0.15


def test_readings_are_capped_rounded_and_physical(read):
    readings = read(
        visibility={"noise": "60 %", "cap": "25 km", "rounding": "100 m"},
        wind_speed={"noise": "1 m/s"},
        cloud={"noise": 0.5},
        dew_point={"noise": "5 K"},
    )
    assert readings["visibility_m"].max() == 25_000 and readings["visibility_m"].min() == 0
    assert not (readings["visibility_m"] % 100).any()
    assert readings["wind_speed_ms"].min() == 0 and readings["cloud_fraction"].between(0, 1).all()
    assert (readings["dew_point_k"] <= readings["air_temperature_k"]).all()


def test_dropouts_are_nan_at_their_rate(read):
    missing = read(dropout=0.1, visibility={"dropout": 0.4}).isna()
    assert (missing["visibility_m"].mean(), missing["pressure_pa"].mean()) == approx((0.4, 0.1), abs=0.015)
    assert (missing["visibility_m"] & missing["pressure_pa"]).mean() == approx(0.04, abs=0.01)


def test_a_sensor_sticks_as_often_and_as_long_as_stated(read):
    seen = read(visibility={"noise": "5 %", "stuck": {"every": "100 min", "for": "5 min"}})["visibility_m"]
    lengths = seen.groupby((seen.diff() != 0).cumsum()).size()
    assert (lengths > 1).sum() == approx(144, rel=0.25)
    assert lengths[lengths > 1].median() == 6


def test_scripted_faults_hit_their_sensor_for_their_time(sail):
    faults = [
        {"at": "20 min", "fault": "stuck", "sensor": "visibility", "for": "20 min"},
        {"at": "31 min", "fault": "biased", "sensor": "pressure", "bias": "-2 hPa", "site": "buoy"},
        {"at": "50 min", "fault": "biased", "sensor": "wind_speed", "bias": "10 %", "for": "6 min"},
        {"at": "90 min", "fault": "dead", "for": "10 min"},
    ]
    ship = {"sensors": {"ideal": True}, "stations": [{"name": "buoy", "position": (0, 900)}]}
    result = sail(ship | {"faults": faults}, LIVELY)
    faulty, sound = (
        r.readings.set_index(["site", "elapsed_s"]).sort_index() for r in (result, sail(ship, LIVELY))
    )
    sound.loc[("ship", slice(1200, 2399)), "visibility_m"] = sound.loc[("ship", 900), "visibility_m"]
    sound.loc[("buoy", slice(1860, None)), "pressure_pa"] -= 200
    sound.loc[("ship", slice(3000, 3359)), "wind_speed_ms"] *= 1.1
    columns = [VARIABLES[name].column for name in SENSED]
    sound.loc[("ship", slice(5400, 5999)), columns] = np.nan
    np.testing.assert_allclose(faulty[columns], sound[columns], rtol=1e-6)
    assert result.events["elapsed_s"].tolist() == [1200, 1860, 2400, 3000, 3360, 5400, 6000, 7200]


@pytest.fixture
def shown(sail):
    """The result of a run, and the readings that its agent was shown at each step."""

    def run(ship, **keys):
        seen = []

        class Reader(Agent):
            name, history = "reader", 1800.0

            def act(self, view):
                seen.append(view.readings)
                return Order()

        return sail(ship | {"agent": "reader"}, LIVELY, plugins=[Reader], **keys), seen

    return run


@pytest.mark.parametrize(("interval", "latency"), [(60, 0), (45, 400), (300, 300), (900, 1), (600, 4000)])
def test_a_plug_in_sees_exactly_what_has_been_delivered(shown, interval, latency):
    result, seen = shown({"sensors": {"interval": f"{interval} s", "latency": f"{latency} s"}})
    logged = result.readings.set_index("elapsed_s")
    assert ((logged["delivered"] - logged["time"]).dt.total_seconds() == latency).all()
    for readings in seen:
        last = (readings.time - latency) // interval * interval
        times = np.arange(last - 1800 // interval * interval, last + 1, interval)
        assert readings.age("visibility")[0] == readings.time - last
        assert readings.times[0].tolist() == times.tolist()
        assert readings.history("visibility")[0].tolist() == logged["visibility_m"][times].tolist()


def test_without_a_spin_up_history_is_padded_and_nothing_comes_early(shown):
    _, seen = shown({"sensors": {"latency": "6 min"}}, spin_up="0 s")
    assert [np.isfinite(readings.history("visibility")).sum() for readings in seen[:4]] == [0, 0, 1, 2]
    assert np.isnan(seen[1].latest("visibility")).all()


def test_a_dead_sensors_last_value_is_not_held_for_ever(shown):
    _, seen = shown({"faults": [{"at": "1 min", "fault": "dead", "sensor": "visibility"}]})
    assert seen[1].age("visibility")[0] == 300
    assert np.isnan(seen[6].latest("visibility")[0]) and seen[6].age("pressure")[0] == 0
