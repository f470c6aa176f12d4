"""Go/no-go studies, and runs that share a finite record."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

START = pd.Timestamp("2021-03-20T12:00")
SHIP = {"route": [(0, 0), (0, 3000)], "speed": "5 m/s", "sensors": {"ideal": True}}
IN_SIGHT = {"in-sight": {"always": "visibility >= 1 km", "when": "underway"}}


@pytest.fixture
def record(netcdf, scenario_file):
    """A short passage through hourly visibility, which is 200 m where `foggy` says so of the times."""

    def write(days, foggy, ship=None, **start):
        times = START + pd.to_timedelta(np.arange(24 * days), "h")
        visibility = np.where(foggy(times), 200, 10_000)[:, None, None]
        replay = netcdf(hours=np.arange(24 * days), lat=(-1, 1), lon=(-1, 1), visibility_in_air=visibility)
        between = [str(times[24].date()), str(times[-48].date())]
        return scenario_file(
            SHIP | (ship or {}),
            {"replay": replay},
            start={"between": between, **start},
            duration="5 h",
            requirements=IN_SIGHT,
        )

    return write


def test_an_interval_is_as_wide_as_the_winters_differ(sail_campaign, record):
    shares = np.array([0.05, 0.3, 0.1, 0.2, 0.02, 0.15, 0.25, 0.08])

    def foggy(times):
        return times.day <= 31 * shares[np.clip(times.year - 2021 - (times.month < 7), 0, 7)]

    done = sail_campaign(record(8 * 365, foggy, months=[12, 1], times="12:00"), 20_000)
    [case] = done.summary["cases"]
    assert case["records"][0] | {"resampled": "years", "blocks": 8, "days": 8 * 62} == case["records"][0]
    yearly, found = np.floor(31 * shares) / 31, case["requirements"]["in-sight"]
    low, high = stats.ttest_1samp(yearly, 0).confidence_interval()
    assert found["probability"] == pytest.approx(yearly.mean(), abs=0.01)
    assert found["high"] - found["low"] == pytest.approx(high - low, rel=0.2)


def test_a_short_record_is_resampled_in_blocks_and_more_runs_add_nothing(sail_campaign, record):
    path = record(63, lambda times: times.day % 15 < 3)
    few, many = (sail_campaign(path, runs).summary["cases"][0] for runs in (2000, 20_000))
    assert (many["records"][0]["resampled"], many["records"][0]["blocks"]) == ("blocks", 12)
    widths = [
        case["requirements"]["in-sight"]["high"] - case["requirements"]["in-sight"]["low"]
        for case in (few, many)
    ]
    assert widths[1] > 0.9 * widths[0] > 0.15


def test_a_fixed_start_is_one_stretch_of_the_record(sail_campaign, record):
    done = sail_campaign(record(5, lambda times: times.day < 0), 100, overrides={"start": "2021-03-22"})
    assert [(one["resampled"], one["days"]) for one in done.summary["cases"][0]["records"]] == [(None, 1)]


def test_a_departure_rule_trades_risk_for_delay_and_cancellations_by_local_month_and_hour(
    sail_campaign, record
):
    def foggy(times):  # all day in July, and otherwise until 07:00 UTC
        return (times.month == 7) | (times.hour <= 7)

    ship = {"depart": {"when": "visibility >= 1 km", "wait": "3 h"}}
    path = record(200, foggy, ship, months=[6, 7], times=["08:00", "16:00"], zone="Europe/Amsterdam")
    rules = {"vessels.0.depart.when": ["visibility >= 100 m", "visibility >= 9 km"]}
    lax, strict = sail_campaign(path, 1500, sweeps=rules).summary["cases"]
    july = 31 / 61
    assert (
        lax["departure"]["cancelled"]["probability"] == strict["requirements"]["in-sight"]["probability"] == 0
    )
    assert [part["requirements"]["in-sight"]["probability"] for part in lax["by_hour"]] == pytest.approx(
        [1, july], abs=0.05
    )
    assert [(part["month"], part["cancelled"]["probability"]) for part in strict["by_month"]] == [
        (6, 0),
        (7, 1),
    ]
    assert [(part["hour"], part["delay_s"]["mean"]) for part in strict["by_hour"]] == [(8, 7200), (16, 0)]


def test_recorded_traffic_is_resampled_too(sail_campaign):
    [case] = sail_campaign("fog-traffic", 2000).summary["cases"]
    found = case["requirements"]["passes-clear"]
    independent = stats.binomtest(found["violations"], 2000).proportion_ci()
    assert case["records"][0]["of"] == "traffic" and case["wrecks"]["violations"] > 0
    assert found["high"] - found["low"] > 2 * (independent.high - independent.low)
    assert (
        case["requirements"]["arrives"]["high"] < case["records"][0]["least_bound"] <= case["wrecks"]["high"]
    )


def test_a_run_that_sails_off_the_record_is_undecided_and_named(sail_campaign, record):
    eastward = lambda observation: [0.5, 1]  # noqa: E731
    path = record(
        5, lambda times: times.day < 0, {"route": [{"lat": 0, "lon": 0.99}, {"lat": 0.1, "lon": 0.99}]}
    )
    done = sail_campaign(path, 3, agents=eastward)
    [case] = done.summary["cases"]
    assert (done.passed, done.errors, case["requirements"]["in-sight"]["undecided"]) == (False, 0, 3)
    assert case["first_undecided"][1]["why"] == "A vessel sailed off the replayed weather on seed 1."
