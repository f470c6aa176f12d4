import numpy as np
import pandas as pd
import pytest
from scipy import stats

from offing.scenarios.calibration.course import Calendar, Course
from offing.scenarios.calibration.curves import curves_of
from offing.scenarios.calibration.figures import judge, measure
from offing.scenarios.calibration.record import Record
from offing.scenarios.calibration.statistics import (
    autocorrelation,
    mean_by,
    share_under,
    spell_quantiles,
    spell_survival,
    spells,
)

HOUR = 3600.0


def seen(text):
    """f is fog, a dot is clear and a space is a gap."""
    return np.array([{"f": 999.0, ".": 1000.0, " ": np.nan}[letter] for letter in text])


def test_a_spell_needs_its_start_seen_and_is_open_if_it_runs_into_a_gap():
    visibility = seen("ff.f..fff ff.ff.f")
    assert [part.tolist() for part in spells(visibility)] == [[1, 3, 2, 1], [True, False, True, False]]
    assert share_under(visibility) == 11 / 16
    assert spells([seen(".ff"), seen("f.f")])[0].tolist() == [2, 1]  # no spell runs from one row to the next


def test_without_gaps_the_quantiles_are_those_of_the_lengths():
    lengths = np.random.default_rng(0).geometric(0.2, 501)
    visibility = seen("." + "".join("f" * length + "." for length in lengths))
    expected = np.quantile(lengths, [0.5, 0.9], method="inverted_cdf")
    assert (spell_quantiles(visibility, 3 * HOUR) == 3 * HOUR * expected).all()
    assert np.isnan(spell_quantiles(seen("...."), HOUR)).all()


def test_gaps_do_not_shorten_spells():
    rng = np.random.default_rng(0)
    visibility = seen("".join("f" * length + ".." for length in rng.geometric(0.1, 20_000)))
    visibility[rng.random(len(visibility)) < 0.1] = np.nan
    assert spell_survival(visibility)[:20] == pytest.approx(0.9 ** np.arange(20), abs=0.015)
    lengths, ended = spells(visibility)
    reference = stats.ecdf(stats.CensoredData(lengths[ended], right=lengths[~ended] - 1)).sf
    assert spell_survival(visibility)[:20] == pytest.approx(reference.evaluate(np.arange(20)))


def test_autocorrelation_skips_gaps_and_has_no_lag_between_reports():
    rng = np.random.default_rng(0)
    values = pd.Series(rng.normal(size=2000).cumsum()).where(rng.random(2000) < 0.7)
    found = autocorrelation(values, 3 * HOUR, [0, HOUR, 3 * HOUR, 12 * HOUR, 9000 * HOUR])
    expected = [1, np.nan, values.autocorr(1), values.autocorr(4), np.nan]
    assert found == pytest.approx(expected, nan_ok=True)
    assert np.isnan(autocorrelation(np.ones(9), HOUR, [HOUR])).all()


def test_means_by_group_leave_out_gaps_strangers_and_small_groups():
    found = mean_by([1, 3, np.nan, 5, 7, 9], [0, 0, 0, 1, 3, np.nan], 3, fewest=2)
    assert found == pytest.approx([2, np.nan, np.nan], nan_ok=True)


@pytest.fixture(scope="module")
def dawn_fog():
    """At 150°E on the equator, fog from 03:00 to 06:00 local time in each March night, in light wind."""
    times = pd.date_range("2021-01-01", "2021-12-31 23:00", freq="h", tz="UTC")
    hour = (times.hour + 10) % 24
    fog = (times.month == 3) & (hour >= 3) & (hour <= 6)
    columns = {
        "visibility": np.where(fog, 300.0, 20e3),
        "wind_speed": np.where(fog, 1.0, 8),
        "wind_from": 350.0,
    }
    record = Record("atoll", 0, 150, HOUR, pd.DataFrame(columns, times))
    return Course(record.table, Calendar(record))


def test_curves_put_fog_at_its_month_local_hour_wind_and_time_from_sunrise(dawn_fog):
    curves = {name: pd.Series(values, at) for name, at, values in curves_of(dawn_fog, 10e3)}
    where = {name: curve[curve > 0].to_dict() for name, curve in curves.items()}
    assert where["fog_by_month"] == {3: pytest.approx(4 / 24)}
    assert where["fog_by_hour"] == pytest.approx(dict.fromkeys((3, 4, 5, 6), 31 / 365))
    assert where["fog_by_month_and_hour"] == pytest.approx({2 * 24 + 3: 1, 2 * 24 + 6: 1 / 3})
    assert where["fog_forms"] == {-3 * HOUR: 1} and where["fog_clears"] == {
        HOUR: 1
    }  # it rises at about 06:10
    assert where["fog_by_wind"] == {0.75: 1} and where["wind_by_direction"] == {0: 1}
    assert where["spells_lasting"] == {hours * HOUR: 1 for hours in (1, 2, 3, 4)}
    assert max(where["visibility_under"]) == 10e3 and curves["temperature_by_month"].isna().all()


@pytest.mark.parametrize(
    ("factors", "spread", "verdict"),
    [
        ([1.2, 1.24], None, "close"),
        ([1.26, 1.3], None, "too high"),
        ([0.5, 0.6], None, "too low"),
        ([0.9, 2.0], None, "within chance"),
        ([1.4, 1.5], 0.007, "close"),
        ([1.4, 1.5], 0.006, "too high"),
        ([1.2, 1.24], np.nan, "close"),
        ([np.nan, np.nan], None, "never simulated"),
    ],
)
@pytest.mark.filterwarnings("ignore:All-NaN")
def test_the_verdict_on_the_share_of_fog(dawn_fog, factors, spread, verdict):
    real = measure(dawn_fog)
    rows = {row["key"]: row for row in judge(real, [real * factor for factor in factors], spread)}
    assert rows["fog_share"]["record"] == pytest.approx(31 * 4 / 8760) and "mean_temperature" not in rows
    assert rows["fog_share"]["verdict"] == verdict
    assert rows["autocorrelation_3h"]["tolerance"] == (0.05 if spread is None else 0.1)
