"""Falsification: what it finds, and the files that it writes."""

import shutil

import numpy as np
import pytest
from scipy import stats

from offing.scenarios import InputError, falsify, load_scenario, open_scenario, run
from offing.scenarios.search.reduction import Example, reduce


@pytest.fixture
def search(tmp_path):
    return lambda *given, out="found", **options: falsify(*given, out=tmp_path / out, workers=1, **options)


def is_plain(file):
    return not open_scenario(file).draw([0]).parameters


def test_one_in_100_000_is_found_in_a_twentieth_of_the_runs_and_each_region_gets_a_file(
    search, storm_and_station
):
    mean = storm_and_station.reach + 0.03 * stats.norm.isf(0.5e-5)
    path = storm_and_station({"normal": [mean, 0.03]}, {"normal": [-mean, 0.03]}, {"uniform": [1, 2]})
    found = search(path, 5000)
    first = found.summary["first_run"]
    assert first < 1000 and (found.runs["margin.clear"] < 0).argmax() + 1 == first and len(found.runs) == 5000
    storms = [load_scenario(file).weather.storms for file in found.files]
    assert sorted(np.sign(storm.position.lat) for [storm] in storms) == [-1, 1]
    assert all(is_plain(file) and not run(file).passed for file in found.files)
    assert not run(found.folder / "scenario.yaml", seed=first - 1).passed


def test_one_storm_on_either_side_of_a_gap_is_two_violations(search, scenario_file):
    bank = {"core_radius": "1 km", "influence_radius": "9 km", "core_visibility": "100 m"}
    fog = [bank | {"position": {"lat": {"uniform": [-1, 1]}, "lon": 0}}]
    path = scenario_file(
        None,
        {"fog": fog},
        duration="10 min",
        requirements={"it": {"always": "visibility < 9 km or visibility > 10 km"}},
    )
    latitudes = sorted(
        load_scenario(file).weather.fog[0].position.lat for file in search(path, 2000, keep=5).files
    )
    assert np.sign(latitudes).tolist() == [-1, 1]


@pytest.mark.parametrize("agent", ["follow-route", "ppo"])
def test_files_keep_only_the_systems_that_matter(search, agent):
    found = search("storm-field", 600, agent=agent, overrides={"weather.fog.0.count": {"poisson": 3}})
    assert {one["requirement"] for one in found.summary["violations"]} == {"keeps-visibility", "avoids-gale"}
    for one, file in zip(found.summary["violations"], found.files, strict=True):
        assert is_plain(file) and run(file).requirements[one["requirement"]]["margin"] == one["margin"] < 0
        weather = load_scenario(file).source.data["weather"]
        systems = [(kind, n) for kind in ("storms", "fog") for n in range(len(weather.get(kind, ())))]
        assert 1 <= len(systems) == one["systems"] < one["systems_drawn"]
        for kind, n in systems:
            assert run(file, overrides={f"weather.{kind}.{n}.count": 0}).requirements[one["requirement"]][
                "passed"
            ]


def test_every_kind_of_draw_is_written_out_and_the_folder_can_move(
    search, scenario_file, rectangles, tmp_path
):
    ship = {
        "route": {"waypoints": [(0, 0), {"lat": {"uniform": [0.1, 0.2]}, "lon": {"normal": [0, 0.01]}}]},
        "speed": {"choice": ["8 kn", "4 m/s"]},
        "sensors": {
            "dropout": {"uniform": [0, "10%"]},
            "air_temperature": {"noise": {"uniform": ["0.1 degC", "1 degC"]}},
        },
        "drones": {
            "bearings": {"uniform": [350, 10]},
            "patrols": [[{"lat": {"uniform": [0, 0.01]}, "lon": 0}]],
        },
    }
    weather = {
        "air_temperature": {"normal": ["5 degC", "2 K"]},
        "wind": {"speed": "5 kn", "from": {"normal": [350, 90]}},
    }
    path = scenario_file(
        ship,
        weather,
        start={"between": ["2020-01-01", "2020-12-31"]},
        zones=[
            {
                "file": rectangles("harbour", (-9e3, -9e3, -8e3, -8e3)),
                "speed_limit": {"uniform": ["5 kn", "6 kn"]},
            }
        ],
        requirements={"=a.b/c": {"eventually": "arrived", "within": {"uniform": ["1 h 10 min", "2 h"]}}},
    )
    found = search(path, 200, requirements="=a.b/c", keep=1)
    [one], row = found.summary["violations"], found.runs.set_index("seed")
    file = shutil.move(found.folder, tmp_path / "moved") / one["file"]
    assert is_plain(file) and file.name == "1-a-b-c.yaml"
    assert run(file).requirements["=a.b/c"]["margin"] == pytest.approx(
        row.loc[one["seed"], "margin.=a.b/c"], abs=3
    )


def test_collisions_with_recorded_ships_are_kept(search):
    found = search("fog-traffic", 400, requirements="passes-clear", keep=1)
    outcomes = [run(file).vessels["aurora"]["outcome"] for file in found.files]
    assert found.summary["violations"][-1]["requirement"] is None and outcomes[-1] == "collided"


def test_a_safe_scenario_passes_with_its_nearest_miss(search, storm_and_station):
    path = storm_and_station({"uniform": [0.1, 0.5]})
    found, nearest = search(path, 500), run(storm_and_station(0.1)).requirements["clear"]["margin"]
    assert found.passed and not found.files
    assert found.summary["requirements"]["clear"]["least_margin"] == pytest.approx(nearest, rel=0.01)


def test_a_scenario_with_nothing_drawn_is_searched_by_seed(search, storm_and_station):
    assert len(search(storm_and_station(0), 100).files) == 1


def test_mistakes_are_refused(search, scenario_file):
    with pytest.raises(InputError, match="no requirements"):
        search(scenario_file(), 100)
    with pytest.raises(InputError, match="Did you mean 'arrives'"):
        search("storm-field", 100, requirements="arrive")
    with pytest.raises(InputError, match="A search takes at most"):
        search("storm-field", 100, overrides={"weather.storms.0.count": 1000})


def test_reduction_finds_three_among_a_thousand_in_few_runs():
    tried = []

    def violates(examples):
        tried.extend(examples)
        return np.array([example.kept[[3, 500, 777]].all() for example in examples])

    assert np.flatnonzero(reduce(Example(0, None, np.ones(1000, bool)), violates).kept).tolist() == [
        3,
        500,
        777,
    ]
    assert len(tried) < 1000
