"""`offing run`: its exit status, its files, and what it leaves alone."""

import hashlib
import json
import shlex

import pandas as pd
import pytest
from pytest import approx

from offing.scenarios import bundled_scenarios, run
from offing.sim.data.routes import read_route

NORTH = {"route": [(0, 0), (0, 9000)], "speed": "5 m/s"}


def summary_in(folder):
    return json.loads((folder / "summary.json").read_text(encoding="utf-8"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_run_writes_every_promised_file_to_a_new_folder(offing, tmp_path):
    said = offing("run", "first-voyage").stdout
    (folder,) = (tmp_path / "runs").iterdir()
    assert "PASSED" in said and f"runs/{folder.name}/report.html" in said
    tables = {f"{name}.parquet" for name in ("track", "readings", "forecasts", "events")}
    others = {"summary.json", "report.html", "figures", "scenario.yaml", "track.geojson", "route.rtz"}
    assert {path.name for path in folder.iterdir()} == tables | others

    summary, track = summary_in(folder), pd.read_parquet(folder / "track.parquet")
    ship, last = summary["vessels"]["aurora"], track.iloc[-1]
    assert (summary["version"], ship["outcome"], str(track["time"].dt.tz)) == (1, "arrived", "UTC")
    assert (last["time"] - track["time"][0]).total_seconds() == approx(ship["elapsed_s"], abs=1e-5)
    assert (last["fuel_kg"], last["distance_m"]) == approx((ship["fuel_kg"], ship["distance_m"]))
    for name in ("route.rtz", "track.geojson"):
        assert read_route(folder / name).length_m == approx(ship["distance_m"], rel=1e-3)


def test_a_failed_requirement_or_a_grounding_exits_with_1(offing, scenario_file, rectangles):
    late = scenario_file(NORTH, requirements={"quick": {"eventually": "arrived", "within": "5 min"}})
    assert "FAILED" in offing("run", late, "--no-report", status=1).stdout
    island = scenario_file(NORTH, land=rectangles("island", (-50, 4000, 50, 4100)))
    assert "grounded" in offing("run", island, "--no-report", status=1).stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["no-such"], "no file or bundled scenario"),
        (["storm-field", "--set", "vessels.0.speed=12"], "needs a unit"),
        (["storm-field", "--seed", "-1"], "seed"),
        (["storm-field", "--agent", "folow-route"], "Did you mean 'follow-route'"),
        (["storm-field", "--forecaster", "nwp:latency=3"], "needs a unit"),
        (["storm-field", "--plugin", "absent.py"], "no such Python file"),
        (["storm-field", "--set", "vessels.0.route.1.lon=-80"], "is on land"),
    ],
)
def test_bad_input_exits_with_2_and_writes_nothing(offing, tmp_path, arguments, cause):
    assert cause in offing("run", *arguments, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_a_plug_in_that_raises_exits_with_3_and_the_run_so_far_is_kept(offing, scenario_file, tmp_path):
    lines = ["from offing.agents import Agent, Order", "class Bad(Agent):", "  name = 'bad'"]
    lines += ["  def act(self, view):", "    return Order(speed=900 / (900 - view.time))"]
    (tmp_path / "bad.py").write_text("\n".join(lines))
    options = ["--plugin", "bad.py", "--agent", "bad", "--seed", "5", "--out", "out"]
    error = offing("run", scenario_file(NORTH), *options, status=3).stderr
    assert "'bad' failed on seed 5 at 900 s: ZeroDivisionError" in error and "bad.py, line 5" in error
    assert pd.read_parquet(tmp_path / "out/track.parquet")["elapsed_s"].max() >= 600
    assert not summary_in(tmp_path / "out")["passed"] and (tmp_path / "out/report.html").exists()


def test_earlier_results_and_the_users_own_files_are_never_touched(offing, scenario_file, tmp_path):
    scenario = scenario_file(NORTH).rename(tmp_path / "scenario.yaml")
    offing("run", scenario, "--no-report", "--out", "first")
    before = contents(tmp_path)
    assert "already holds results" in offing("run", scenario, "--out", "first", status=2).stderr
    assert "is a file" in offing("run", scenario, "--out", "scenario.yaml/below", status=2).stderr
    assert contents(tmp_path) == before
    offing("run", scenario, "--no-report", "--seed", "1", "--out", ".")
    assert before.items() <= contents(tmp_path).items()
    assert summary_in(next(tmp_path.glob("results-*")))["seed"] == 1


def test_a_failure_to_write_leaves_nothing_that_looks_finished(scenario_file, tmp_path, monkeypatch):
    from offing.scenarios import RunError

    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    result = run(scenario_file(NORTH))
    monkeypatch.setattr(type(result.provenance), "write_inputs", full_disk)
    with pytest.raises(RunError, match="No space left"):
        result.save(tmp_path / "out")
    assert not list((tmp_path / "out").iterdir())


def test_a_run_repeats_from_its_folder_alone(offing, tmp_path, pytestconfig):
    plugin = tmp_path / "my agent.py"
    plugin.write_text("from beside import Cautious")
    (tmp_path / "beside.py").write_bytes((pytestconfig.rootpath / "examples/my_agent.py").read_bytes())
    offing("new", "fog-departure", "--out", "source")
    options = [
        "--plugin",
        plugin,
        "--agent",
        "cautious:limit=9km,slow=7kn",
        "--forecaster",
        "nwp",
        "--seed",
        4,
    ]
    offing("run", "source/fog-departure.yaml", *options, "--set", "step=2 min", "--no-report", "--out", ".")
    first = summary_in(tmp_path)
    assert hashlib.sha256(plugin.read_bytes()).hexdigest() in first["provenance"]["sha256"].values()
    plugin.unlink()
    (tmp_path / "beside.py").unlink()
    (tmp_path / "source").rename(tmp_path / "elsewhere")
    offing(*shlex.split(first["provenance"]["command"])[1:], "--no-report", "--out", "again")
    again = summary_in(tmp_path / "again")
    assert first | {"provenance": None} == again | {"provenance": None}


def test_names_stay_text_in_csv_and_are_never_paths(offing, scenario_file, tmp_path):
    scenario = scenario_file(NORTH | {"name": "=1+1", "forecasters": ["persistence"]}, name="../../<b>up")
    offing("run", scenario, "--format", "csv", "--no-report")
    (folder,) = (tmp_path / "runs").iterdir()
    for table in ("track", "readings", "forecasts", "events"):
        assert set(pd.read_csv(folder / f"{table}.csv")["vessel"]) == {"'=1+1"}
    assert list(summary_in(folder)["vessels"]) == ["=1+1"] and read_route(folder / "route.rtz").name == "=1+1"


@pytest.mark.parametrize("name", bundled_scenarios())
def test_every_bundled_scenario_runs_to_its_end(name):
    result = run(name)
    assert result.scenario.description
    wanders = name in ("mixed-weather", "mixed-climates")
    ends = {"timeout"} if wanders else {"arrived", "on_station"}
    assert {ship["outcome"] for ship in result.vessels.values()} <= ends
    assert result.passed or name in (
        "storm-field",
        "coastal-fog",
        "hurricane",
        "north-atlantic",
        "north-pacific",
    )


def test_a_requirement_can_be_dropped_and_an_impossible_speed_is_pointed_out(offing, tmp_path):
    changes = ["--set", "requirements.arrives=null", "--set", "vessels.0.speed=25 kn"]
    said = offing("run", "first-voyage", *changes, "--no-report", "--out", "out").stderr
    assert "ordered to make 25 kn, but its engine gives at most 14.3 kn" in said
    assert set(summary_in(tmp_path / "out")["requirements"]) == {"keeps-visibility", "keeps-off-the-coast"}


def test_a_file_given_to_a_bundled_scenario_is_found_from_the_working_folder(offing, tmp_path):
    (tmp_path / "my.csv").write_text("lat,lon\n51.1,1.4\n51.1,1.5\n")
    offing("run", "first-voyage", "--set", "vessels.0.route=my.csv", "--no-report", "--out", "out")
    assert summary_in(tmp_path / "out")["vessels"]["aurora"]["distance_m"] == approx(7005 - 463, abs=10)


def test_a_plug_in_that_exits_is_a_failure(offing, scenario_file, tmp_path):
    lines = ["from offing.agents import Agent", "class Quits(Agent):", "  name = 'quits'"]
    (tmp_path / "quits.py").write_text("\n".join([*lines, "  def act(self, view): raise SystemExit(0)"]))
    options = ["--plugin", "quits.py", "--agent", "quits", "--no-report"]
    assert "SystemExit" in offing("run", scenario_file(NORTH), *options, status=3).stderr
