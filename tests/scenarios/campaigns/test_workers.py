"""The same table however a campaign is shared out, stopped or resumed. Every process here is on loopback."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack

import psutil
import pytest

from offing.scenarios import InputError, RunError

SLOW = """
import time
from pathlib import Path
from offing.agents import Agent, Order

class Slow(Agent):
    name = "slow"

    def __init__(self, orders: Path):
        self.speed = float(orders.read_text())

    def reset(self, rng):
        self.speed += rng.random()
        time.sleep(0.004)

    def act(self, view):
        from helpers.trim import TRIM
        return Order(speed=self.speed + TRIM)
"""
RUNS = 600


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Study:
    """A scenario with a grid, a route file, and a plug-in that has a package and a file of its own."""

    def __init__(self, folder, scenario, processes):
        self.folder, self.scenario, self._processes = folder, scenario, processes

    def start(self, out, *options):
        command = [
            "campaign",
            self.scenario,
            "--runs",
            RUNS,
            "--plugin",
            self.folder / "mine/slow.py",
            "--out",
            out,
        ]
        return self.spawn("-m", "offing.cli.main", *command, "--no-report", *options, stderr=subprocess.PIPE)

    def spawn(self, *arguments, stderr=subprocess.DEVNULL):
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=stderr,
            text=True,
            start_new_session=True,
            # A shell's background job ignores Ctrl-C, and would pass that on.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )
        self._processes.enter_context(process)
        self._processes.callback(process.kill)
        return process

    def finish(self, process, out, status=0):
        errors = process.communicate(timeout=240)[1]
        assert process.returncode == status and "Traceback" not in errors, errors
        return errors if status else (self.folder / out / "runs.parquet").read_bytes()

    def run(self, out, *options, status=0):
        return self.finish(self.start(out, *options), out, status)

    def parts(self, out):
        return {part: part.stat().st_mtime_ns for part in (self.folder / out).glob("unfinished/*.parquet")}


@pytest.fixture(scope="module")
def tables():
    return {}


@pytest.fixture
def undisturbed(study, tables):
    """The table and the summary that one worker gives. Every study is the same, so it is sailed once."""
    if not tables:
        tables["runs"] = study.run("one", "--workers", 1)
        tables["summary"] = (study.folder / "one/summary.json").read_text()
    return tables


@pytest.fixture
def study(tmp_path, scenario_file, netcdf):
    (tmp_path / "mine/helpers").mkdir(parents=True)
    (tmp_path / "mine/slow.py").write_text(SLOW)
    (tmp_path / "mine/helpers/trim.py").write_text("TRIM = 0.25")
    (tmp_path / "mine/orders.txt").write_text("4")
    (tmp_path / "mine/route.csv").write_text("lat,lon\n0,0\n0.05,0\n")
    grid = netcdf(hours=(0, 6, 12), eastward_wind=lambda hours, *_: hours, northward_wind=-8)
    ship = {"route": "mine/route.csv", "agent": "slow:orders=mine/orders.txt"}
    scenario = scenario_file(
        ship, {"replay": shutil.move(grid, tmp_path / "mine"), "variability": 1}, duration="8 h"
    )
    with ExitStack() as processes:
        yield Study(tmp_path, scenario, processes)


def test_the_table_is_the_same_with_two_workers_of_which_one_is_killed(study, undisturbed):
    process = study.start("two", "--workers", 2)
    wait_for(lambda: len(study.parts("two")) > 2)
    max(psutil.Process(process.pid).children(), key=lambda child: child.memory_info().rss).kill()
    assert study.finish(process, "two") == undisturbed["runs"] == study.run("any")
    assert (study.folder / "two/summary.json").read_text() == undisturbed["summary"]
    assert not (study.folder / "two/unfinished").exists()


@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_campaign_leaves_no_worker_and_resumes_without_sailing_anything_twice(
    study, undisturbed, stop
):
    process = study.start("stopped", "--workers", 2)
    wait_for(lambda: len(study.parts("stopped")) > 3)
    workers = psutil.Process(process.pid).children()
    (os.kill if stop == signal.SIGKILL else os.killpg)(process.pid, stop)
    said = study.finish(process, "stopped", -9 if stop == signal.SIGKILL else 130)
    assert stop == signal.SIGKILL or "--resume" in said
    wait_for(lambda: not any(one.is_running() and one.status() != psutil.STATUS_ZOMBIE for one in workers))
    assert not (study.folder / "stopped/summary.json").exists()

    kept = study.parts("stopped")
    damaged, _ = kept.popitem()
    damaged.write_bytes(damaged.read_bytes()[:100])
    process = study.start("stopped", "--resume", "--workers", 1)
    wait_for(lambda: len(study.parts("stopped")) > len(kept) + 2)
    assert kept.items() < study.parts("stopped").items()
    assert study.finish(process, "stopped") == undisturbed["runs"]


def test_a_dask_cluster_gets_the_inputs_and_survives_a_killed_worker(study, undisturbed):
    from distributed import Client

    expected, found = undisturbed["runs"], study.folder / "scheduler.json"
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    study.spawn("-m", "dask", "scheduler", *local, "--port", 0, "--scheduler-file", found)
    wait_for(lambda: found.exists() and found.read_text().strip().endswith("}"))
    address = json.loads(found.read_text())["address"]

    # The workers join only once the inputs are gone from the disk, as on a machine that never had them.
    process = study.start("dask", "--cluster", address)
    with Client(address, set_as_default=False) as client:
        wait_for(lambda: client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks)))
    shutil.move(study.folder / "mine", study.folder / "gone")
    workers = [
        study.spawn("-m", "dask", "worker", address, *local, "--nthreads", 1, "--no-nanny") for _ in "ab"
    ]
    wait_for(lambda: len(study.parts("dask")) > 5)
    workers[0].kill()
    assert study.finish(process, "dask") == expected

    # The worker that is left must not keep the old helper.
    shutil.move(study.folder / "gone", study.folder / "mine")
    (study.folder / "mine/helpers/trim.py").write_text("TRIM = 0.5  # edited")
    assert study.run("edited", "--cluster", address) == study.run("edited-here", "--workers", 1) != expected


def test_a_plug_in_that_kills_its_worker_fails_only_its_own_runs(sail_campaign, storm_and_station, faulty):
    done = sail_campaign(storm_and_station(1), 3, seed=4, agents="fatal", plugins=[faulty], workers=None)
    assert done.runs["error"].notna().tolist() == [False, False, True]
    assert "worker process died on seed 6" in done.runs["error"][2]


def test_a_tensorflow_forecaster_and_then_two_workers_do_not_hang(sail_campaign, storm_and_station, tmp_path):
    (plugin := tmp_path / "learned.py").write_text(
        "import tensorflow as tf\nfrom offing.forecasters import Forecaster\n"
        "class Learned(Forecaster):\n name, leads = 'learned', [600]\n"
        " def predict(self, readings):\n"
        "  return {'visibility': tf.matmul(readings.latest('visibility')[:, None] + 0.0, [[1.0]]).numpy()}\n"
    )
    given = {"source": storm_and_station(1), "runs": 2, "forecasters": "learned", "plugins": [plugin]}
    here, there = (sail_campaign(**given, workers=count) for count in (1, 2))
    assert here.passed and here.runs.equals(there.runs)


def test_a_function_can_be_an_agent_on_workers(sail_campaign):
    half = lambda observation: [0, 0.5]  # noqa: E731
    here, there = (sail_campaign("first-voyage", 4, agents=half, workers=count).runs for count in (1, 2))
    assert here.equals(there)


@pytest.fixture
def stopped(sail_campaign, one_in_ten, tmp_path, faulty, monkeypatch):
    """Resumes a campaign that was stopped in a new folder under runs/."""

    def stop(share, news):
        raise KeyboardInterrupt

    monkeypatch.chdir(tmp_path)
    given = {"source": one_in_ten(), "runs": 3000, "plugins": [faulty], "out": None}
    with pytest.raises(KeyboardInterrupt):
        sail_campaign(**given, progress=stop)
    return lambda **changes: sail_campaign(**given | {"resume": True} | changes)


def test_resume_finds_its_folder_and_then_has_nothing_left_to_do(stopped, tmp_path):
    [folder] = tmp_path.glob("runs/*")
    with pytest.raises(InputError, match=r"unfinished campaign\. Go on with --resume"):
        stopped(out=folder, resume=False)
    assert stopped().folder.samefile(folder) and len(stopped(out=folder).runs) == 3000
    with pytest.raises(InputError, match="already holds results"):
        stopped(out=folder, resume=False)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"runs": 4000}, "the runs 3000, not 4000"),
        ({"seed": 1}, "the seed 0, not 1"),
        ({"agents": "flaky"}, "flaky"),
        ({"overrides": {"duration": "20 min"}}, "duration has changed"),
        ("scenario-0.yaml", "scenario-0.yaml has changed"),
        ("faulty.py", "faulty.py has changed"),
    ],
)
def test_resume_refuses_changed_inputs_and_loses_nothing(stopped, tmp_path, changes, message):
    [folder] = tmp_path.glob("runs/*")
    before = {file: file.read_bytes() for file in folder.rglob("*.*") if file.name != ".lock"}
    if isinstance(changes, str):
        (tmp_path / changes).write_text((tmp_path / changes).read_text() + "\n# edited\n")
    with pytest.raises(InputError, match=message):
        stopped(out=folder, **({} if isinstance(changes, str) else changes))
    assert all(file.read_bytes() == content for file, content in before.items())


def test_two_campaigns_cannot_share_a_folder(stopped, tmp_path):
    def intrude(share, news):
        with pytest.raises(InputError, match="Another campaign is running"):
            stopped()

    assert len(stopped(progress=intrude).runs) == 3000


def test_a_full_disk_loses_nothing(stopped, monkeypatch):
    def full(*_, **__):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(RunError, match="No space left"):
        patch.setattr("pyarrow.parquet.ParquetWriter.write_table", full)
        stopped()
    assert stopped().runs["seed"].tolist() == list(range(3000))
