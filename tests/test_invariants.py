"""The invariants of the design that span the whole engine."""

import ast
import copy
import gc
import pickle
import random
import shutil
import subprocess
import sys
import types
from importlib import import_module
from importlib.util import resolve_name
from pathlib import Path

import numpy as np
import pytest

from offing.agents import Agent, Order
from offing.forecasters import Forecaster
from offing.scenarios import InputError, Simulation, open_scenario
from offing.sim.engine import Engine
from offing.sim.jit import KERNEL_CACHE, source_digest
from offing.sim.requirements.verdicts import final_margins
from offing.sim.vessels.voyages import voyage_figures
from offing.sim.weather.model import Weather

AREA = {"lat": {"uniform": [0, 0.2]}, "lon": {"uniform": [-0.05, 0.05]}}
SYSTEM = {"position": AREA, "core_radius": {"uniform": ["200 m", "3 km"]}, "influence_radius": "8 km"}
SYSTEM |= {"core_visibility": "300 m", "onset": {"uniform": ["-2 h", "1 h"]}, "lifetime": "3 h", "count": 3}
SYSTEM |= {"motion": {"speed": "8 kn", "toward": {"uniform": [0, 360]}}}
WEATHER = {
    "variability": 1,
    "wind": {"speed": {"uniform": ["5 kn", "25 kn"]}, "from": 20},
    "current": {"speed": "1 kn", "toward": 100},
    "storms": [SYSTEM | {"peak_wind": "35 kn"}],
    "fog": [SYSTEM | {"count": {"poisson": 2}}],
}
SHIP = {
    "route": [(0, 0), (1000, 9000), (-2000, 20_000)],
    "speed": {"uniform": ["8 kn", "13 kn"]},
    "sensors": {"interval": "2 min", "latency": "3 min", "dropout": 0.1},
    "drones": {"bearings": [0, 90]},
}


class Smoother(Forecaster):
    name, history, interval = "smoother", 1200.0, 600.0

    def reset(self, rng):
        self.rng, self.level = rng, 0.0

    def predict(self, readings):
        self.level += 0.3 * (np.nanmean(readings.history("visibility")) - self.level) + self.rng.normal()
        return {"visibility": np.full((len(readings.sites), 4), self.level)}


class Wary(Agent):
    """Everything that it is shown moves the helm, so any difference shows in the voyage."""

    name, history = "wary", 600.0

    def reset(self, rng):
        self.rng = rng

    def act(self, view):
        ahead = [
            view.forecast.sample(v, view.time + 900, view.lat, view.lon).value for v in ("visibility", "rain")
        ]
        seen = np.nansum([*ahead, np.nansum(view.readings.history("pressure"))]) * 1e3
        return Order(view.route_speed * (0.9 + seen % 0.1), view.waypoint_bearing + self.rng.normal())


@pytest.fixture(params=["5 min", "12 min"])
def busy(request, scenario_file, rectangles):
    """A scenario that uses every part of the engine."""
    return scenario_file(
        SHIP | {"agent": "wary", "forecasters": ["smoother", "nwp:members=2"]},
        WEATHER,
        [{"route": [(-9000, 9000), (9000, 12_000)], "depart": {"when": "wind < 12 m/s", "wait": "1 h"}}],
        step=request.param,
        land=rectangles("land", (4000, 0, 5000, 5000)),
        zones=[{"file": rectangles("slow", (-6000, 8000, -5000, 12_000)), "speed_limit": "5 kn"}],
        requirements={
            "sees": {"always": "visibility > 1 km", "when": "speed > 5 kn", "grace": "2 min"},
            "clear": {"always": "traffic_distance > 500 m and land_distance > 1 km"},
            "arrives": {"eventually": "arrived"},
        },
    )


def engine_for(path, seeds, plugins=(Smoother, Wary)):
    compiled = open_scenario(path, plugins=plugins)
    return Engine(compiled.setup, compiled.draw(seeds).worlds), compiled


def figures(worlds, row=0):
    """Everything that a world came to, as text that is equal only if the bits are."""
    voyages = {name: values.tolist() for name, values in voyage_figures(worlds.ships[row]).items()}
    return repr((voyages, final_margins(worlds)[row].tolist()))


def finished(engine, row=0):
    engine.run()
    return figures(engine.worlds, row)


def test_weather_does_not_depend_on_the_order_or_company_of_queries(simulate):
    weather, rng = simulate(weather=WEATHER).weather, np.random.default_rng(0)
    points = rng.uniform([-9000, -0.1, -0.1], [20_000, 0.3, 0.1], (1000, 3))
    order = np.argsort(points[:, 0])
    together, in_order = weather.at(*points.T), weather.at(*points[order].T)
    for name, values in together.items():
        assert np.array_equal(values[order], in_order[name])
        assert values[:20].tolist() == [weather.at(*point, [name])[name] for point in points[:20]]


def test_weather_does_not_depend_on_agents_drones_or_the_step(simulate):
    plain = simulate(weather=WEATHER, seed=3)
    other = simulate(SHIP | {"agent": "wary"}, WEATHER, seed=3, step="1 min", plugins=[Wary])
    other.run()
    np.testing.assert_equal(*(s.weather.at(np.arange(0, 7200, 60), 0.1, 0) for s in (plain, other)))


def test_a_voyage_is_the_same_recorded_alone_and_anywhere_in_a_batch(busy):
    seeds = [5, 6, 7, 5, 2**63 - 1]
    batch, _ = engine_for(busy, seeds)
    batch.run()
    for row, seed in enumerate(seeds):
        recorded = Simulation(busy, seed=seed, plugins=[Smoother, Wary]).run()
        assert figures(batch.worlds, row) == figures(recorded.worlds) == finished(engine_for(busy, [seed])[0])
    assert figures(batch.worlds, 0) != figures(batch.worlds, 1)


@pytest.mark.parametrize("steps", [0, 3, 30])
def test_a_reset_world_is_a_fresh_one_and_the_others_do_not_notice(busy, steps):
    engine, compiled = engine_for(busy, [1, 2, 3])
    for _ in range(steps):
        engine.step()
    engine.reset(np.array([0, 2]), compiled.draw([9, 3]).worlds)
    fresh, _ = engine_for(busy, [9, 2, 3])
    assert [finished(engine, row) for row in range(3)] == [finished(fresh, row) for row in range(3)]


def test_a_reset_world_keeps_no_forecast_of_the_last_voyage():
    compiled = open_scenario("storm-field", forecasters=["nwp", "persistence"])
    reused, fresh = (Engine(compiled.setup, compiled.draw([seed]).worlds) for seed in (1, 2))
    reused.run()
    reused.reset(np.array([0]), compiled.draw([2]).worlds)
    fresh.start()
    for ours, theirs in zip(reused.feeds, fresh.feeds, strict=True):
        got, expected = (feed.forecast(0).sample("visibility", 9000, 32.6, -76.3) for feed in (ours, theirs))
        assert got.value == expected.value


def test_a_plug_in_without_reset_carries_nothing_into_the_next_voyage(scenario_file):
    class Tiring(Agent):
        name, calls = "tiring", 0

        def act(self, view):
            self.calls += 1
            return Order(6 - 0.01 * self.calls)

    engine, compiled = engine_for(scenario_file(SHIP | {"agent": "tiring"}), [42], [Tiring])
    first = finished(engine)
    engine.reset(np.array([0]), compiled.draw([42]).worlds)
    assert finished(engine) == first


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda engine: pickle.loads(pickle.dumps(engine, 5))])
@pytest.mark.parametrize("steps", [0, 3])
def test_a_copy_continues_identically(busy, clone, steps):
    engine, _ = engine_for(busy, [1, 2])
    for _ in range(steps):
        engine.step()
    twin = clone(engine)
    assert finished(twin, 1) == finished(engine, 1) == finished(engine_for(busy, [2])[0])


def test_a_forecaster_is_shown_the_same_whether_or_not_the_run_is_recorded(scenario_file):
    seen = []

    class Curious(Forecaster):
        name = "curious"

        def predict(self, readings):
            seen.append(readings.latest("pressure")[0])

    path = scenario_file({"forecasters": ["curious"]}, duration="5 min")
    Simulation(path, plugins=[Curious]).run()
    engine_for(path, [0], [Curious])[0].run()
    np.testing.assert_equal(*np.split(np.array(seen), 2))


@pytest.mark.parametrize("change", [{"spin_up": "1 h"}, {"ship": SHIP | {"forecasters": ["smoother"]}}])
def test_a_spin_up_or_a_forecaster_does_not_change_a_voyage_that_ignores_it(sail, change):
    keys = {"ship": SHIP, "weather": WEATHER, "plugins": [Smoother]}
    assert figures(sail(**keys).worlds) == figures(sail(**keys | change).worlds)


def test_each_phase_sees_what_the_earlier_ones_did_in_the_same_step(sail):
    calls = []

    class Clock(Forecaster):
        name = "clock"

        def predict(self, readings):
            calls.append(("forecast", readings.time, readings.age("visibility")[0], readings.lat[0]))
            return {"visibility": [[readings.time] * 4]}

    class Watcher(Agent):
        name = "watcher"

        def act(self, view):
            issued = view.forecast.sample("visibility", view.time, view.lat, view.lon).value
            calls.append(("decide", view.time, view.time - issued, view.lat))
            return Order()

    ship = {"route": [(0, 0), (0, 9000)], "speed": "5 m/s", "agent": "watcher", "forecasters": ["clock"]}
    sail(ship, plugins=[Clock, Watcher], duration="15 min")
    assert calls == [
        (phase, time, 0, pytest.approx(5 * time / 110_574.3, abs=1e-6))
        for time in (0, 300, 600)
        for phase in ("forecast", "decide")
    ]


def reachable(root):
    """Every object that `root` refers to, however indirectly, short of modules and classes."""
    found, stack = {}, [root]
    while stack:
        if id(item := stack.pop()) in found or isinstance(item, type | types.ModuleType):
            continue
        found[id(item)] = item
        if isinstance(item, types.FunctionType):
            stack += item.__closure__ or ()
        else:
            stack += [item.base] if isinstance(item, np.ndarray) else gc.get_referents(item)
    return found.values()


def test_plug_ins_can_reach_neither_the_truth_nor_the_engines_arrays(scenario_file):
    given = []

    class Spy(Smoother):
        name = "spy"

        def predict(self, readings):
            given.append(readings)
            return super().predict(readings)

    class Mole(Agent):
        name, history = "mole", 600.0

        def act(self, view):
            given.append(view)
            return Order()

    path = scenario_file(SHIP | {"agent": "mole", "forecasters": ["spy", "persistence"]}, WEATHER)
    engine, _ = engine_for(path, [0], [Spy, Mole])
    engine.step()
    objects = list(reachable(given))
    assert len(given) > 2
    assert not [item for item in objects if isinstance(item, Weather | Engine | type(engine.worlds))]
    for array in (item for item in objects if isinstance(item, np.ndarray)):
        assert not any(np.may_share_memory(array, table) for table in (*engine.worlds, engine.readings))


def test_adding_a_drone_or_a_station_changes_no_other_reading(sail):
    more = SHIP | {"drones": {"bearings": [0, 90, 200]}, "stations": [{"name": "buoy", "position": (0, 5)}]}
    before, after = (sail(ship, WEATHER).readings for ship in (SHIP, more))
    assert before.equals(after[after["site"].isin(before["site"])].reset_index(drop=True))


def test_global_random_state_is_neither_read_nor_changed(busy):
    outcomes = set()
    for seed in (1, 2):
        random.seed(seed), np.random.seed(seed)
        outcomes.add(finished(engine_for(busy, [0])[0]))
        assert (random.random(), np.random.random()) == (
            random.Random(seed).random(),
            np.random.RandomState(seed).random(),
        )
    assert len(outcomes) == 1


def test_wind_is_from_and_currents_are_toward_in_si_and_utc(sail, monkeypatch):
    weather = {"wind": {"speed": "36 km/h", "from": 270}, "current": {"speed": "1 kn", "toward": 90}}
    result = sail({"route": [(0, 0), (9000, 0)]}, weather, start="2021-03-20T14:00:00+02:00")
    row = result.track.iloc[0]
    assert str(row["time"]) == "2021-03-20 12:00:00+00:00"
    columns = ["heading_deg", "wind_speed_ms", "wind_from_deg", "wave_from_deg", "current_speed_ms"]
    assert row[[*columns, "current_toward_deg"]].tolist() == pytest.approx(
        [90, 10, 270, 270, 1852 / 3600, 90]
    )
    assert result.track["lat"].dtype == np.float64
    assert result.vessels["ship"]["elapsed_s"] == pytest.approx((9000 - 463) / (13 * 1852 / 3600), rel=1e-4)


@pytest.mark.parametrize("agent", ["evil.Agent", "evil:Agent", "evil.py", "evil"])
def test_a_scenario_cannot_name_code_to_run(simulate, tmp_path, monkeypatch, agent):
    (tmp_path / "evil.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError):
        simulate({"agent": agent})
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("code", "unused"),
    [
        ("import offing", "numba pydantic"),
        (
            "from offing.scenarios import load_scenario; load_scenario('storm-field')",
            "numba pandas scipy.stats shapely",
        ),
        ("import offing.scenarios.simulation", "pandas matplotlib netCDF4 xarray eccodes roaring_landmask"),
    ],
)
def test_heavy_imports_are_lazy(code, unused):
    done = subprocess.run(
        [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"], capture_output=True
    )
    assert done.returncode == 0, done.stderr
    assert not {"tensorflow", "keras", *unused.split()} & set(done.stdout.decode().split())


def modules(package):
    """The path and syntax tree of each module, and the full names of what it imports."""
    root = Path(import_module(f"offing.{package}").__path__[0])
    for file in root.rglob("*.py"):
        tree, imported = ast.parse(file.read_text(encoding="utf-8")), set()
        parent = ".".join(["offing", package, *file.relative_to(root).parts[:-1]])
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), parent)
                imported |= {f"{base}.{alias.name}" for alias in node.names}
        yield file.relative_to(root), tree, imported


LAYERS = {"sim": 0, "agents": 1, "forecasters": 1, "scenarios": 2, "reports": 3, "cli": 4}


@pytest.mark.parametrize("package", LAYERS)
def test_imports_point_one_way(package):
    for file, _, imported in modules(package):
        used = {name.split(".")[1] for name in imported if name.startswith("offing.")} - {package}
        assert all(LAYERS.get(other, -1) < LAYERS[package] for other in used), file


@pytest.mark.parametrize("package", LAYERS)
def test_nothing_evaluates_or_unpickles(package):
    for file, tree, imported in modules(package):
        # A parcel is pickled only on its way to a worker, and never stored.
        picklers = {"pickle", "cloudpickle", "marshal", "joblib"} if file.name != "parcel.py" else set()
        assert not {name.split(".")[0] for name in imported} & picklers, file
        assert not {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)} & {"eval", "exec"}, file


def test_an_edit_to_any_source_of_a_kernel_changes_the_cache(tmp_path):
    original = Path(import_module("offing.sim").__path__[0])
    sim = shutil.copytree(original, tmp_path / "sim", ignore=shutil.ignore_patterns("__pycache__"))
    digests = [source_digest(sim)]
    assert digests[0] in str(KERNEL_CACHE)
    for file in ("earth.py", "weather/sun.py", "land/distance.py"):
        with (sim / file).open("a") as source:
            source.write("EDITED = 1\n")
        digests.append(source_digest(sim))
    assert len(set(digests)) == 4


@pytest.mark.parametrize("package", LAYERS)
def test_kernels_are_compiled_only_from_files_in_the_digest(package):
    for file, _, imported in modules(package):
        if any(name.startswith(("offing.sim.jit.", "numba")) for name in imported):
            assert package != "sim" or file.parts[0] != "data", file
            assert not any(name.startswith("offing.sim.data") for name in imported), file
            own = ".".join(
                ["offing", package, *file.parts[:-1]]
            )  # outside `sim`, its folder has a digest too
            assert all(name.startswith(("offing.sim.", own)) for name in imported if "offing" in name), file
