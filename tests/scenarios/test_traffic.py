"""The scenario's `traffic`: its ships, its clock, and what the record must cover."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from offing.scenarios import InputError, evaluate, run
from offing.scenarios.opening import open_scenario

NOON = pd.Timestamp("2021-03-20T12:00Z").timestamp()


def anchored(east, hours=(0, 3), **cells):
    return {"fixes": [(t, east, 0) for t in range(hours[0] * 3600, hours[1] * 3600, 60)], **cells}


def leaving(hours=6):
    """It is 1,000 m from the station at noon, and a metre farther each second."""
    return {"fixes": [(t, 1000 + t, 0) for t in range(0, hours * 3600, 60)]}


def closest(result):
    return result.vessels["ship"]["closest_approach_m"]


@pytest.mark.parametrize(
    ("choice", "metres"),
    [
        ({}, 1000),
        ({"ships": "bea  ii"}, 2000),
        ({"ships": [367000003, "Bea II"], "exclude": 367000002}, 3000),
        ({"exclude": ["Ada"]}, 2000),
    ],
)
def test_ships_are_chosen_by_name_or_mmsi(sail, ais, choice, metres):
    record = ais(anchored(1000, VesselName="ADA"), anchored(2000, VesselName="BEA II"), anchored(3000))
    assert closest(sail(traffic={"files": record, **choice})) == approx(metres, abs=0.01)


def test_the_record_runs_in_real_time_or_from_a_chosen_moment(sail, ais):
    record = ais(leaving())
    assert closest(sail(traffic=record, start="2021-03-20T13:00:00Z")) == approx(4600, abs=0.1)
    moved = {"files": record, "start": "2021-03-20T14:30:00+02:00"}
    assert closest(sail(traffic=moved, start="1999-01-01")) == approx(2800, abs=0.1)


@pytest.mark.parametrize(
    ("keys", "traffic", "message"),
    [
        (
            {"duration": "4 h"},
            {},
            "covers 2021-03-20 12:00 UTC to 2021-03-20 22:00 UTC.*no report from 2021-03-20 15:00 UTC to "
            "2021-03-20 19:00 UTC. This needs 2021-03-20 12:00 UTC to 2021-03-20 16:00 UTC.*max_silence",
        ),
        ({"start": "2022-01-01"}, {}, "covers 2021-03-20 12:00.*This needs 2022-01-01 00:00.*traffic.start"),
        ({"start": "2021-03-20T11:30"}, {}, "This needs 2021-03-20 11:30"),
        ({}, {"start": {"between": ["2020-01-01", "2020-12-31"]}}, "None of 100 draws.*covers"),
        (
            {"duration": "4 h"},
            {"start": "any"},
            "traffic.start: .*without a hole is 3 h, and the run needs 4 h",
        ),
        ({"ship": {"route": [(0, 200e3)]}}, {}, "latitudes 0.00 to 0.00.*No ship in use.*traffic.range"),
        ({}, {"exclude": "ada"}, "No ship in use.*traffic.exclude"),
        ({}, {"ships": ["Ada", "Adda"]}, r"traffic.ships.1: No ship 'Adda'.*Did you mean 'ada'"),
        ({}, {"ships": "5"}, r"There are ADA \(MMSI 367000001\)"),
        ({}, {"columns": {"lat": "Y"}}, "line 1: traffic.files: .*ais-0.csv, line 1: no column for 'Y'"),
        ({}, {"files": []}, "Give at least one file"),
    ],
)
def test_a_record_that_cannot_serve_is_refused(sail, ais, keys, traffic, message):
    record = ais(anchored(1000, VesselName="ADA"), anchored(2000, (7, 10)))
    with pytest.raises(InputError, match=message):
        sail(traffic={"files": record, **traffic}, **keys)


def test_a_silence_may_be_declared_an_empty_sea_and_the_range_widened(sail, ais):
    record = ais(anchored(200e3), anchored(150e3, (7, 10)))
    result = sail(traffic={"files": record, "max_silence": "5 h", "range": "210 km"}, duration="8 h")
    assert closest(result) == approx(150e3, rel=1e-3)


def test_two_reports_hours_apart_are_a_track_only_if_max_gap_allows(sail, ais):
    record = ais({"fixes": [(0, -9000, 700), (7200, 9000, 700)]})
    with pytest.raises(InputError, match="no report from 2021-03-20 12:01"):
        sail(traffic=record)
    assert closest(sail(traffic={"files": record, "max_gap": "2 h"})) == approx(700, abs=0.01)


@pytest.mark.parametrize("key", ["start", "traffic.start"])
def test_drawn_starts_outside_the_record_are_drawn_again(scenario_file, ais, key):
    path = scenario_file(traffic=ais(leaving()))
    compiled = open_scenario(path, overrides={key: "{between: [2021-03-20T10:00, 2021-03-20T18:00]}"})
    drawn = compiled.draw(np.arange(400))
    assert (compiled.traffic.parameter, compiled.traffic.span) == (key, (NOON, NOON + 6 * 3600))
    assert np.quantile(drawn.parameters[key] - NOON, [0, 0.5, 1]) == approx([0, 7200, 14400], abs=900)
    assert 0 <= min(drawn.parameters[key] - NOON) < max(drawn.parameters[key] - NOON) <= 14400
    assert np.mean(drawn.redraws > 0) == approx(0.5, abs=0.08)


def test_any_start_fits_between_the_holes_and_a_sampler_can_set_it(scenario_file, ais):
    record = ais(anchored(1000), anchored(2000, (7, 10)))
    compiled = open_scenario(scenario_file(traffic={"files": record, "start": "any"}))
    drawn = compiled.draw([1, 2], {"traffic.start": np.array([0.25, 0.75])})
    assert drawn.worlds.clocks["traffic_start"] - NOON == approx([1800, 7 * 3600 + 1800], abs=1)
    assert not compiled.draw(np.arange(200)).redraws.any()
    assert open_scenario(scenario_file(traffic=record)).traffic.parameter is None


@pytest.mark.parametrize("form", ["name", "list", "mapping"])
def test_a_saved_run_keeps_its_record_and_repeats(scenario_file, ais, tmp_path, form):
    record = ais(leaving())
    traffic = {"name": record.name, "list": [record.name], "mapping": {"files": "ais-*.csv"}}[form]
    for number, overrides in enumerate([{}, {"traffic.start": "any"}]):
        result = run(scenario_file(traffic=traffic), overrides=overrides)
        folder = result.save(tmp_path / f"saved-{number}")
        assert record.name in result.summary["sources"]["traffic"]
        assert f"inputs/{record.name}" in result.summary["provenance"]["sha256"]
        again = run(folder / "scenario.yaml")
        assert again.scenario.files() == [folder / "inputs" / record.name] and closest(again) == closest(
            result
        )


def test_the_bundled_crossing_is_dangerous_on_some_seeds_and_less_so_with_a_lookout():
    blind, careful = (evaluate("fog-traffic", 60, agent=agent) for agent in ("follow-route", "reactive"))
    for name in ("margin.passes-clear", "margin.can-stop-in-fog"):
        assert 0 < (blind[name] < 0).mean() < 0.7
    assert careful["passed"].mean() > blind["passed"].mean()


def test_checking_a_scenario_with_traffic_loads_no_kernels():
    code = "from offing.scenarios.opening import open_scenario as o; o('fog-traffic').draw([0]); import sys"
    subprocess.run([sys.executable, "-c", code + "; assert 'numba' not in sys.modules"], check=True)
