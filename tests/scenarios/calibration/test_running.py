"""The fit has tests of its own. Here it gives a known climate, so that the verdicts have a right answer."""

import json
import re
import shutil
from dataclasses import replace

import pandas as pd
import pytest

from offing.reports import write_calibration_report
from offing.reports.calibration.words import calibration_lines
from offing.reports.palette import READINGS
from offing.scenarios import InputError, backtest, calibrate, load_scenario, run, weather_at
from offing.scenarios.calibration import running
from offing.scenarios.calibration.fitting import FittedClimate

PLACE = {"lat": -41.3, "lon": 174.8}
CLIMATE = {"position": PLACE, "air_temperature": {"usual": "12 degC", "shade": 0.4}}
HOSTILE = '<script>x</script>" #\u2028land: world'
REPORTED = ["visibility_m", "wind_speed_ms", "wind_from_deg", "air_temperature_k", "dew_point_k"]


@pytest.fixture(scope="module")
def calibrated(tmp_path_factory):
    """On a year of that climate up to 10 km, and then 60 days that are 5 K warmer. The record is deleted."""
    folder, fitted_on = tmp_path_factory.mktemp("calibration"), []
    truth = {"start": "2020-01-01", "duration": "1 h", "land": "none", "vessels": [{"route": [PLACE]}]}
    (folder / "truth.yaml").write_text(json.dumps(truth | {"weather": {"climate": CLIMATE}}))
    points = pd.DataFrame({"time": pd.date_range("2020-01-01", "2021-03-01", freq="h"), **PLACE})
    table = weather_at(folder / "truth.yaml", points)[[*points, *REPORTED]].assign(station=HOSTILE)
    table["visibility_m"] = table["visibility_m"].clip(upper=10_000)
    table.loc[table["time"] >= "2021-01-01", ["air_temperature_k", "dew_point_k"]] += 5
    table.to_csv(record := folder / "pier.csv", index=False)

    def fit(record, progress):
        fitted_on.append(record)
        return FittedClimate(CLIMATE, ["It is <b>assumed</b>."])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(running, "fit_climate", fit)
        done = calibrate(record, test_from="2021-01-01", runs=30, out=folder / "out")
    assert fitted_on[0].times[-1] == pd.Timestamp("2020-12-31 23:00Z")
    record.unlink()
    return done


def test_a_climate_is_like_its_own_weather_and_unlike_a_warmer_one(calibrated):
    figures = calibrated.figures.set_index(["period", "key"])
    assert figures.loc["fitted", "verdict"].isin(["close", "within chance"]).mean() > 0.85
    warmer = figures.loc["later", "mean_temperature"]
    assert warmer["verdict"] == "too low" and 3 < warmer["record"] - warmer["simulated"] < 7
    assert "mean_cloud" not in figures.index.get_level_values("key")
    curves = calibrated.curves.query("period == 'fitted'").dropna()
    assert curves.eval("low - 1e-9 <= record <= high + 1e-9").mean() > 0.7
    assert re.search(r"\n  Mean temperature .* too low", "\n".join(calibration_lines(calibrated.summary)))


def test_the_folder_has_what_was_found_and_is_never_written_over(calibrated):
    summary = json.loads((calibrated.folder / "summary.json").read_text(encoding="utf-8"))
    assert (
        summary == calibrated.summary and summary["version"] == 1 and list(summary["sha256"]) == ["pier.csv"]
    )
    assert summary["command"].endswith("pier.csv --test-from 2021-01-01 --runs 30")
    pd.testing.assert_frame_equal(pd.read_parquet(calibrated.folder / "curves.parquet"), calibrated.curves)
    with pytest.raises(InputError, match="already holds results"):
        calibrate("pier.csv", out=calibrated.folder)


def test_the_scenario_is_explained_and_reads_as_the_station_does_with_new_weather_for_each_seed(calibrated):
    text, scenario = calibrated.scenario.read_text(encoding="utf-8"), load_scenario(calibrated.scenario)
    assert re.search(r"\n      shade: 0.4 +# The share", text) and "2020-01-01 to 2020-12-31" in text
    assert scenario.name.startswith("<script>") and scenario.land == "none" and not scenario.files()
    first, second = (
        run(calibrated.scenario, seed=seed, overrides={"start": "2020-06-01"}) for seed in (1, 2)
    )
    assert (first.track["wind_speed_ms"] != second.track["wind_speed_ms"]).all()
    read = first.readings.dropna(axis=1, how="all")
    assert read.columns[-5:].tolist() == REPORTED and read["visibility_m"].max() == 10_000
    assert set(read["time"].diff()[1:]) == {pd.Timedelta("1h")}


def test_the_report_shows_the_weather_that_the_written_scenario_gives(calibrated):
    shown = calibrated.samples["simulated"]
    points = pd.DataFrame({"time": shown.index, **PLACE})
    true = weather_at(calibrated.scenario, points, seed=calibrated.summary["first_seed"])
    assert shown["air_temperature"].to_numpy() == pytest.approx(true["air_temperature_k"], abs=0.1)


def test_a_backtest_takes_the_scenario_as_it_is(calibrated, tmp_path):
    done = backtest(calibrated.scenario, "persistence", leads="1 h", runs=2, training_runs=2, out=tmp_path)
    assert done.scores["count"].min() > 600


def test_the_page_has_plots_of_what_the_station_reports_and_its_name_stays_text(calibrated):
    page = write_calibration_report(calibrated).read_text(encoding="utf-8")
    plots = {file.stem for file in calibrated.folder.glob("figures/*.svg")}
    assert {"fog-by-month", "fog-by-hour", "gales-by-month", "sample-visibility-simulated"} <= plots
    assert not {"cloud-by-month", "coming-fog-by-cloud"} & plots and page.count("<img") == len(plots)
    assert (
        "<script>x" not in page and "<b>assumed" not in page and "The size and motion of a fog bank" in page
    )


def test_a_single_month_still_shows_its_simulation(calibrated, tmp_path):
    curves = calibrated.curves.query("curve == 'gales_by_month'").groupby("period").head(1)
    shutil.copy(calibrated.scenario, tmp_path)
    write_calibration_report(replace(calibrated, folder=tmp_path, curves=curves))
    svg = (tmp_path / "figures" / "gales-by-month.svg").read_text(encoding="utf-8")
    lines = re.findall(rf'd="M ?([\d.]+) [\d.]+\s*L ?([\d.]+) [\d.]+\s*"[^>]*clip-path[^>]*{READINGS}', svg)
    assert len(lines) == 1 and float(lines[0][1]) - float(lines[0][0]) > 5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test_from": "2020-01-02"}, "under 100 reports before"),
        ({"test_from": "2030-01-01"}, "under 100 reports from"),
        ({"test_from": "spring"}, "--test-from: Cannot read"),
        ({"runs": 1}, "--runs must be"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(
    foggy_record, station_csv, tmp_path, options, message
):
    with pytest.raises(InputError, match=message):
        calibrate(station_csv(foggy_record(300)), out=tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()
