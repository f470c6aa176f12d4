"""Whole `offing campaign` and `falsify` commands, with their reports: wall time, and the peak memory of all
their processes together.

    python benchmarks/campaigns.py

For comparison it times the loop that a user would write over Gymnasium's own Pendulum, for as many steps.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

CAMPAIGN = ["campaign", "storm-field", "--seed", "5000000", "--runs"]
RARE = ["--set", "requirements.avoids-gale.always=wind < 90 kn"]

COMMANDS = {
    "1,000 follow-route": [*CAMPAIGN, "1000"],
    "  with no report": [*CAMPAIGN, "1000", "--no-report"],
    "100,000 follow-route": [*CAMPAIGN, "100000"],
    "1,000,000 follow-route": [*CAMPAIGN, "1000000"],
    "100,000 ppo": [*CAMPAIGN, "100000", "--agent", "ppo"],
    "1,000 planner": [*CAMPAIGN, "1000", "--agent", "planner"],
    "10,000 with --rare": [*CAMPAIGN, "10000", "--rare", "avoids-gale", *RARE],
    "falsify with 10,000": ["falsify", "storm-field", "--budget", "10000", *RARE],
    "100,000 of fog-traffic": ["campaign", "fog-traffic", "--runs", "100000"],
    "100,000 of coastal-fog": ["campaign", "coastal-fog", "--runs", "100000"],
}


def measure(arguments):
    """Seconds, megabytes of memory, and kilobytes of the report."""
    with tempfile.TemporaryDirectory() as folder:
        began, peak = time.perf_counter(), 0
        command = [sys.executable, "-m", "offing.cli.main", *arguments, "--out", folder]
        process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children())))
            time.sleep(0.05)
        if process.returncode not in (0, 1):
            sys.exit(f"Failed: {arguments}")
        report = sum(page.stat().st_size for page in Path(folder).glob("report.html"))
        return time.perf_counter() - began, peak / 1e6, report / 1e3


def pendulum_episodes_a_second(steps=100, episodes=1000):
    import gymnasium

    env, began = gymnasium.make("Pendulum-v1"), time.perf_counter()
    for seed in range(episodes):
        env.reset(seed=seed)
        for _ in range(steps):
            env.step([0.0])
    return episodes / (time.perf_counter() - began)


def main():
    for warming in ([*CAMPAIGN, "2", "--agent", "planner", "--agent", "ppo"], ["campaign", "fog-traffic"]):
        measure(warming)
    for name, arguments in COMMANDS.items():
        print("{:26}{:7.1f} s{:7.0f} MB{:7.0f} kB of report".format(name, *measure(arguments)), flush=True)
    print(f"Pendulum, 100 steps a seed: {pendulum_episodes_a_second():,.0f} episodes a second on one core")


if __name__ == "__main__":
    main()
