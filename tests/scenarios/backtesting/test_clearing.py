"""Training and backtests of when fog clears, with their report."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from offing import scenarios
from offing.forecasters import ClearingForecaster
from offing.reports import write_backtest_report, write_training_report
from offing.reports.backtest.console import backtest_lines
from offing.sim.errors import InputError

EXAMPLE = Path(__file__).parents[3] / "examples/my_clearing.py"
DEFAULT, TREE = "fog-dissipation", "fog-dissipation:method=tree,history=1h"
ASKED = {"test_from": "2020-03-01", "thresholds": "3 km"}
DATE = pd.Timestamp(ASKED["test_from"], tz="UTC")


@pytest.fixture(scope="module")
def contest(foggy_record, tmp_path_factory):
    """Fog lies over the date of the split, and again at the record's end."""
    table, folder = foggy_record(), tmp_path_factory.mktemp("clearing")
    table.loc[1430:1450, "visibility_m"] = 8000
    table.loc[[1438, 1439, 1441, 2398, 2399], "visibility_m"] = 200
    table.to_csv(folder / "pier.csv", index=False)
    labels = [DEFAULT, TREE, "by-depth"]
    return table, scenarios.backtest(
        folder / "pier.csv", labels, plugins=[EXAMPLE], out=folder / "out", **ASKED
    )


def test_each_later_reading_in_fog_is_forecast_but_for_the_event_that_the_date_cuts(contest):
    table, done = contest
    foggy = table.index[table["visibility_m"] <= 3000]
    for _, rows in done.forecasts.groupby(["forecaster", "lead_s"], observed=True):
        assert rows["issued"].dt.tz_localize(None).tolist() == table["time"][foggy[foggy > 1441]].tolist()
        assert rows["cleared"].isna().iloc[-1] and rows["observed_s"].isna().iloc[-2:].all()
    assert done.summary["events"]["straddling"] == 1 and not done.summary["failures"]
    training = json.loads((done.folder / "models" / DEFAULT / "model.json").read_text())["training"]
    assert pd.Timestamp(training["train_until"]) == DATE - pd.Timedelta("3h")

    rows = done.forecasts.query("forecaster == 'climatology' and lead_s == 3600").iloc[:-1]
    following = table["visibility_m"].shift(-1) > 3000
    assert rows["cleared"].tolist() == following[foggy[foggy > 1441]].tolist()[:-1]
    assert rows["probability"].unique() == pytest.approx([following[foggy[foggy < 1438]].mean()])


def test_the_scores_are_scikit_learns(contest):
    done = contest[1]
    for score in done.summary["scores"]:
        at_lead = done.forecasts[done.forecasts["lead_s"] == score["lead_s"]]
        own, usual = (at_lead[at_lead["forecaster"] == one] for one in (score["forecaster"], "climatology"))
        known, timed = own.dropna(subset="cleared"), own.dropna(subset=["observed_s", "forecast_s"])
        came, said = known["cleared"], known["probability"] >= 0.5
        brier = metrics.brier_score_loss(came, known["probability"])
        expected = {
            "brier": brier,
            "skill": 1 - brier / ((usual["probability"] - usual["cleared"]) ** 2).mean(),
            "csi": metrics.jaccard_score(came, said),
            "pod": metrics.recall_score(came, said),
            "f1": metrics.f1_score(came, said),
        }
        if said.any():
            expected["precision"] = metrics.precision_score(came, said)
        if len(timed):
            pair = timed["observed_s"], timed["forecast_s"]
            expected |= {"r2": metrics.r2_score(*pair), "mae": metrics.mean_absolute_error(*pair)}
        assert {key: score[key] for key in expected} == pytest.approx(expected)
        assert score["skill_low"] <= score["skill"] <= score["skill_high"]


def test_the_default_finds_the_precursor_of_clearing(contest):
    done = contest[1]
    skill = done.scores.pivot(index="forecaster", columns="lead_s", values="skill")
    assert skill.mean(axis=1).idxmax() == DEFAULT and skill.loc[DEFAULT, 3600] > 0.6
    leaned_on = [one["feature"] for one in done.summary["importance"] if one["forecaster"] == DEFAULT]
    assert set(leaned_on[:2]) == {"air_temperature", "dew_point"}


def test_the_report_names_what_was_dropped_and_has_every_plot(contest):
    done = contest[1]
    page = write_backtest_report(done).read_text("utf-8")
    assert done.summary["features"] == ["air_temp", "humidity", "vis", "DT", "T_DT"]
    for text in (page, "\n".join(backtest_lines(done.summary))):
        assert "sea_air_pre, sea_temp, u, v, ASTD and sst_DT are dropped" in text
        assert "age-alone" in text and "always-yes" in text and "That leaks" not in text
    drawn = {file.stem for file in (done.folder / "figures").iterdir()}
    assert drawn >= {"reliability-3600s", "reliability-10800s", "importance-2", "example-chances"}


def test_a_saved_model_forecasts_the_same_but_only_what_it_was_trained_for(contest, backtest):
    done = contest[1]
    record, model = done.folder.parent / "pier.csv", next((done.folder / "models").glob("*tree*"))
    again = backtest(record, model, **ASKED).forecasts
    own = done.forecasts[done.forecasts["forecaster"] == TREE]
    assert again["probability"].iloc[: len(own)].tolist() == own["probability"].tolist()
    with pytest.raises(InputError, match="trained for fog of 3000 m, and not of 2000 m"):
        backtest(record, model, **ASKED | {"thresholds": "2 km"})
    with pytest.raises(InputError, match="within the test period"):
        backtest(record, model, **ASKED | {"test_from": "2020-02-15"})


def test_a_random_split_of_rows_leaks_and_says_so(foggy_record, station_csv, backtest):
    """Each day's pressure marks it, and tells nothing of any other day."""
    table, rng = foggy_record(), np.random.default_rng(0)
    hours, lengths = np.arange(2400) % 24, np.repeat(rng.integers(4, 20, 100), 24)
    table["visibility_m"] = np.where(hours < lengths, 100 + 40 * hours, 9000)
    table["pressure_pa"] = np.repeat(rng.uniform(99e3, 103e3, 100), 24)
    record, label = station_csv(table[["time", "visibility_m", "pressure_pa"]]), TREE.replace("1h", "0h")
    honest, leaky = backtest(record, label, test_from="2020-03-10"), backtest(record, label, split="rows")
    assert leaky.scores["r2"][0] > 0.5 and honest.scores["r2"][0] < 0.2
    assert leaky.scores["count"][0] == pytest.approx(0.2 * (hours < lengths).sum(), rel=0.2)
    assert leaky.summary["split"] == "rows" and "That leaks" in backtest_lines(leaky.summary)[-1]
    assert "Not a fair test" in write_backtest_report(leaky).read_text("utf-8")


@pytest.mark.parametrize("minutes, label", [(1, "fog-dissipation:method=knn"), (6, DEFAULT), (10, TREE)])
def test_finer_records_with_a_ceiling_and_dropouts(minutes, label, foggy_record, station_csv, backtest):
    table = foggy_record(330).set_index("time").resample(f"{minutes}min").interpolate().reset_index()
    table["visibility_m"] = table["visibility_m"].clip(upper=5000)
    table = table[np.random.default_rng(0).random(len(table)) > 0.01]
    done = backtest(station_csv(table), label, test_from="2020-01-11", thresholds="4 km", leads="30 min")
    rows = done.forecasts[done.forecasts["forecaster"] == label]
    assert rows["issued"].diff().min() == pd.Timedelta(minutes=minutes)
    assert rows["cleared"].notna().mean() > 0.9 and rows["probability"].std() > 0.05


def test_all_eleven_features_run_at_each_site_of_a_simulation(backtest):
    overrides = {"duration": "20 h", "weather.fog.0.count": 40, "vessels.0.speed": "0.1 kn"}
    options = {"runs": 10, "training_runs": 20, "thresholds": "2 km", "lasting": "0 h"}
    done = backtest("mixed-weather", TREE, overrides=overrides, **options)
    assert len(done.summary["features"]) == 11 == len(done.summary["importance"])
    assert done.summary["against"] == "truth" and done.scores["count"].min() > 100
    assert len({one["site"] for one in done.summary["sites"]}) > 1


def test_a_scenario_with_a_port_is_read_at_the_port_for_its_whole_duration(scenario_file, backtest):
    bank = {"position": {"lat": 10, "lon": 10}, "core_radius": "3 km", "influence_radius": "9 km"}
    bank |= {"core_visibility": "100 m", "onset": "3 h", "lifetime": {"uniform": ["3 h", "8 h"]}}
    port = {"name": "haven", "position": bank["position"], "sensors": {"interval": "15 min"}}
    ship = {"route": [{"lat": 0, "lon": 0}, {"lat": 0, "lon": 0.1}], "to": "haven"}
    scenario = scenario_file(duration="15 h", weather={"fog": [bank]}, ports=[port], vessels=[ship])
    done = backtest(scenario, TREE, runs=3, training_runs=8)
    assert done.summary["events"]["test"] == 3 and done.forecasts["cleared"].notna().all()
    assert done.summary["sources"][0]["interval_s"] == 900 and len(done.summary["features"]) == 11


def test_training_keeps_the_forecasters_own_leads_beside_those_asked_for(record, train):
    trained = train("by-depth", record, plugins=[EXAMPLE], thresholds="3 km", leads="7 h", lasting="30 min")
    assert [lead / 3600 for lead in trained.summary["leads_s"]] == [1, 2, 3, 4, 5, 6, 7, 8, 12, 18, 24]
    assert "of 3,000 m or less" in write_training_report(trained).read_text("utf-8")


class Steady(ClearingForecaster):
    """It clears at an even rate, within 4 h."""

    name, leads = "steady", (7200.0, 14400.0)

    def __init__(self, fault: str = ""):
        self.fault = fault

    def predict(self, readings, over, lasting):
        chances = np.tile([0.5, 1], (*readings.intervals.shape, 1))
        following = np.roll(readings.latest("visibility"), -1, axis=0)[..., None] / 3000
        return {"": chances, "shape": chances[0], "range": 2 * chances, "peeks": chances * following}[
            self.fault
        ]


def test_a_plug_in_that_does_not_learn_is_interpolated_and_its_faults_are_named(record, backtest):
    labels = ["steady", *(f"steady:fault={fault}" for fault in ("shape", "range", "peeks"))]
    done = backtest(record, labels, plugins=[Steady], **ASKED)
    rows = done.forecasts[done.forecasts["forecaster"] == "steady"]
    assert set(zip(rows["lead_s"] / 3600, rows["probability"], strict=True)) == {
        (1, 0.25),
        (2, 0.5),
        (3, 0.75),
    }
    assert rows["forecast_s"].unique() == pytest.approx([2.5 * 3600])
    for failure, cause in zip(done.summary["failures"], ("shape", "from 0 to 1", "by itself"), strict=True):
        assert cause in failure


@pytest.mark.parametrize(
    "labels, options, message",
    [
        ([DEFAULT], {"thresholds": "300 m"}, "too little fog to learn from: 1 event of 300 m"),
        ([DEFAULT], {"test_from": "2019-01-01"}, "too little fog"),
        ([DEFAULT], {"thresholds": ["1 km", "2 km"]}, "clears at one visibility"),
        ([DEFAULT], {"cap": "10 km"}, "--cap is for"),
        ([DEFAULT], {"lasting": "2 d"}, "from 0 h to 12 h"),
        ([DEFAULT], {"split": "rows"}, "no --test-from"),
        ([DEFAULT], {"split": "days"}, "only `rows`"),
        ([DEFAULT], {"split": "rows", "test_from": None, "fit": False}, "is a trained model"),
        ([DEFAULT, "nowcast"], {}, "One command does one"),
        (["nowcast"], {"lasting": "1 h"}, "--lasting is for"),
    ],
)
def test_what_cannot_be_tested_is_refused_before_a_folder_is_made(
    labels, options, message, record, backtest, tmp_path
):
    with pytest.raises(InputError, match=message):
        backtest(record, labels, out=tmp_path / "out", **ASKED | options)
    assert not (tmp_path / "out").exists()


@pytest.mark.realdata
def test_the_default_beats_climatology_by_a_quarter_at_de_kooy(shared, backtest):
    done = backtest(sorted(shared.glob("data/stations/uurgeg_235_*.zip")), DEFAULT, test_from="2021-01-01")
    assert done.scores.query("forecaster == @DEFAULT")["skill"].mean() > 0.25
