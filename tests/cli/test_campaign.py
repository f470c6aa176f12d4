"""`offing campaign` and `offing falsify`, as a user runs them."""

import json
import shlex
import shutil
from xml.etree import ElementTree

import pandas as pd

from offing.agents.ppo.agent import SHIPPED


def test_the_allowed_probability_decides_the_status_and_junit(offing, storm_and_station, tmp_path):
    path = storm_and_station({"uniform": [0, 10 * storm_and_station.reach]})
    for allowed, status in (("20%", 0), ("2%", 1)):
        setting = f"requirements.clear.allowed_probability={allowed}"
        done = offing("campaign", path, "--set", setting, "--out", allowed, "--worst", 1, status=status)
        assert f"allowed {allowed}" in done.stdout and (tmp_path / allowed / "report.html").is_file()
        assert ElementTree.parse(tmp_path / allowed / "junit.xml").getroot().get("failures") == str(status)


def test_its_folder_repeats_it_and_replays_a_row_when_the_inputs_are_gone(offing, tmp_path):
    offing("new", "fog-departure", "--out", "mine")
    shutil.copytree(SHIPPED, tmp_path / "mine/policy")
    (tmp_path / "mine/short.csv").write_text("lat,lon\n52.975,4.79\n52.985,4.795\n")
    cases = [
        "--agent",
        "follow-route",
        "--agent",
        "mine/policy",
        "--sweep",
        "vessels.0.route=as-is,short.csv",
    ]
    offing(
        "campaign",
        "mine/fog-departure.yaml",
        "--runs",
        5,
        "--seed",
        3,
        *cases,
        "--out",
        "a",
        "--no-report",
        status=1,
    )
    shutil.rmtree(tmp_path / "mine")
    for entry in list((tmp_path / "a").iterdir()):
        entry.rename(tmp_path / entry.name)
    summary, first = (
        json.loads((tmp_path / "summary.json").read_text()),
        pd.read_parquet(tmp_path / "runs.parquet"),
    )

    offing(*shlex.split(summary["provenance"]["command"])[1:], "--out", "again", "--no-report", status=1)
    labels = ["agent", "sweep.vessels.0.route"]
    assert (
        pd.read_parquet(tmp_path / "again/runs.parquet")
        .drop(columns=labels)
        .equals(first.drop(columns=labels))
    )
    row = first.iloc[-1]
    offing(
        *shlex.split(summary["cases"][3]["replay"])[1:],
        row["seed"],
        "--out",
        "one",
        "--no-report",
        status=int(not row["passed"]),
    )
    assert (
        json.loads((tmp_path / "one/summary.json").read_text())["vessels"]["morning-ferry"]["fuel_kg"]
        == row["fuel_kg"]
    )


def test_a_plug_in_that_raises_gives_status_3_with_everything_written(offing, tmp_path):
    (tmp_path / "bad.py").write_text(
        "from offing.forecasters import Forecaster\n"
        "class Bad(Forecaster):\n name = 'bad'\n def predict(self, readings): return 1 / 0\n"
    )
    done = offing(
        "campaign",
        "first-voyage",
        "--runs",
        4,
        "--plugin",
        "bad.py",
        "--forecaster",
        "bad",
        "--out",
        "a",
        status=3,
    )
    assert "ZeroDivisionError" in done.stdout and "failed in 4 runs" in done.stderr
    assert pd.read_parquet(tmp_path / "a/runs.parquet")["outcome"].tolist() == ["error"] * 4
    assert "4 runs ended undecided" in (tmp_path / "a/report.html").read_text("utf-8")


def test_mistakes_give_status_2(offing):
    assert (
        "Expected KEY=A,B" in offing("campaign", "storm-field", "--sweep", "vessels.0.speed", status=2).stderr
    )
    assert "has no campaign" in offing("campaign", "storm-field", "--resume", status=2).stderr
    assert (
        "Cannot reach a Dask"
        in offing("campaign", "storm-field", "--cluster", "nonsense://", status=2).stderr
    )


def test_falsify_names_files_that_fail_when_they_are_run(offing, storm_and_station):
    done = offing(
        "falsify", storm_and_station({"uniform": [0, 1]}), "--budget", 300, "--out", "found", status=1
    )
    assert "found/violations/1-clear.yaml" in done.stdout and "FALSIFIED" in done.stdout
    offing("run", "found/violations/1-clear.yaml", "--no-report", status=1)
    assert "NO VIOLATION" in offing("falsify", storm_and_station({"uniform": [1, 2]}), "--budget", 100).stdout


def test_a_note_on_the_scenario_is_said_once_for_all_cases(offing, scenario_file):
    path = scenario_file({"route": [(0, 0), (0, 1000)], "speed": "40 kn"})
    done = offing("campaign", path, "--runs", 2, "--sweep", "duration=1 h,2 h", "--no-report")
    assert done.stderr.count("is ordered to make 40 kn") == 1
