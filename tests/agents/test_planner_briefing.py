"""What any agent is told, and what becomes of what it says."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from offing.agents import Agent, Order
from offing.reports import write_report
from offing.reports.console import verdict_lines
from offing.scenarios import RunError
from offing.sim.brief import Limit, Requirement

SHIP = {"route": [(0, 0), (0, 9000)], "speed": "5 m/s"}


def test_the_brief_states_the_scenario(simulate, rectangles):
    requirements = {
        "slows": {
            "always": "stopping_distance <= visibility / 2",
            "when": "wind > 9 m/s or underway",
            "grace": "2 min",
        },
        "arrives": {"eventually": "arrived", "within": "90 min"},
    }
    zones = [{"name": "roads", "file": rectangles("roads", (0, 0, 9, 9)), "speed_limit": "3 m/s"}]
    simulation = simulate(SHIP | {"type": "ferry"}, requirements=requirements, zones=zones, step="12 min")
    brief = simulation.vessel().view().brief
    assert (brief.step, brief.tick, brief.deadline, brief.duration) == (720, 240, 5400, 7200)
    assert (brief.hull.length, brief.hull.turning_radius, brief.speed_limits) == (130, 220, {"roads": 3})
    condition = ((Limit("stopping_distance", False, 0, "visibility", 0.5),),)
    when = ((Limit("wind", True, 9),), (Limit("underway", True, 0.5),))
    assert brief.requirements[0] == Requirement("slows", condition, when, grace=120)
    assert [one.name for one in brief.requirements] == ["slows", "arrives", "zone:roads"]


def test_the_brief_marks_the_edge_of_replayed_data_across_180(simulate, netcdf):
    file = netcdf(lon=(179, 180, 181), eastward_wind=1, northward_wind=0)
    simulation = simulate({"route": [{"lat": 0, "lon": 179.9}]}, {"replay": [file]})
    uncharted = simulation.vessel().view().brief.uncharted
    assert uncharted.contains([0, 0, 0, 1.1], [179.1, -179.1, -178.9, 180]).tolist() == [
        False,
        False,
        True,
        True,
    ]


def test_radar_shows_the_ships_at_sea_within_range_nearest_first(simulate):
    others = [
        {"name": "far", "route": [(0, 60_000)]},
        {"name": "crossing", "route": [(-5000, 0), (-5000, 9000)], "speed": "4 m/s"},
        {"name": "moored", "route": [(2000, 0)], "type": "trawler"},
        {
            "name": "waiting",
            "route": [(900, 0), (9000, 0)],
            "depart": {"when": "wind > 9 m/s", "wait": "1 h"},
        },
    ]
    view = simulate(SHIP, {"current": {"speed": "3 m/s", "toward": 90}}, others).vessel().view()
    assert (view.speed, view.ground_speed) == pytest.approx((5, 4))
    moored, crossing = view.traffic
    assert (moored.speed, moored.length, moored.lon) == (0, 35, pytest.approx(2000 / 111_319.5))
    assert (crossing.speed, (crossing.course + 1) % 360) == pytest.approx((7**0.5, 1), abs=1e-3)


def test_a_note_is_logged_once_as_plain_text_wherever_results_go(sail, tmp_path):
    class Talker(Agent):
        name = "talker"

        def act(self, view):
            return Order(note="<b>Fog</b>\x1b\nahead" if view.time >= 600 else None)

    result, text = sail(SHIP | {"agent": "talker"}, plugins=[Talker]), "<b>Fog</b> ahead"
    assert result.events.query("event == 'note'")[["elapsed_s", "subject"]].to_numpy().tolist() == [
        [600, text]
    ]
    assert f"  note    at 10 min: {text}" in verdict_lines(result)
    folder = result.save(tmp_path / "out")
    summary = json.loads((folder / "summary.json").read_text("utf-8"))
    assert summary["vessels"]["ship"]["notes"] == [{"elapsed_s": 600, "text": text}]
    page = write_report(result, folder).read_text("utf-8")
    assert "At 10 min: &lt;b&gt;Fog&lt;/b&gt; ahead" in page and text not in page


def test_a_note_must_be_text(sail):
    class Counter(Agent):
        name = "counter"

        def act(self, view):
            return Order(note=3)

    with pytest.raises(RunError, match="note must be text"):
        sail(SHIP | {"agent": "counter"}, plugins=[Counter])


def test_an_ordinary_run_does_not_load_the_planners_kernels():
    code = "import offing.scenarios as s, sys; s.run('known-storm'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "offing.agents.planner " in loaded and "offing.agents.planner.kernels" not in loaded


def test_the_planners_kernels_are_cached_under_their_own_source_and_the_simulators(tmp_path):
    from offing.agents.planner.kernels.fairway import link
    from offing.sim.jit import KERNEL_CACHE, cache_for

    for name in ("a", "b"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "kernel.py").write_text(f"EDIT = {name!r}")
    assert cache_for(tmp_path / "a") != cache_for(tmp_path / "b")
    assert str(cache_for(Path(link.py_func.__code__.co_filename).parent)) in link.stats.cache_path
    assert cache_for(tmp_path / "a").parent == KERNEL_CACHE
