"""Campaigns, --rare and falsify against risks that have a closed form: steady storms near a station.

python benchmarks/risks.py
"""

import json
import math
import tempfile
from itertools import count
from pathlib import Path

import numpy as np
from pyproj import Geod
from scipy import stats

from offing.scenarios import campaign, falsify

# Visibility is under 2 km within this many metres of the centre, and so within so many degrees of latitude.
RADIUS = 2000 + 18_000 / math.log(20) * math.log((20_000 - 500) / (20_000 - 2000))
REACH = Geod(ellps="WGS84").fwd(0, 0, 0, RADIUS)[1]
RARE, TRIES, FIRST_SEED = 1e-5, 50, 7_000_000


def tail(probability, side=1, sd=0.03):
    return {"lat": {"normal": [side * (REACH + sd * stats.norm.isf(probability)), sd]}, "lon": 0}


def exact(positions):
    """The risk from each storm in turn, integrated over where the other is, since their extinctions add."""
    normals, decay, metres = [at["lat"]["normal"] for at in positions], 18_000 / math.log(20), RADIUS / REACH
    z, total = np.linspace(-6, 6, 100_001), 0
    for (mean, sd), (other_mean, other_sd) in zip(
        normals, normals[::-1] if normals[1:] else [(90, 0)], strict=True
    ):
        away = np.maximum(abs(other_mean + other_sd * z) * metres - 2000, 0)
        room = 1 / 2000 + 1 / 20_000 - 1 / (20_000 - 19_500 * np.exp(-away / decay))
        weak = room > 1 / 4000  # elsewhere, the violation is the other's
        reach = (2000 + decay * np.log(19_500 / (20_000 - 1 / room[weak]))) / metres
        within = stats.norm.cdf(reach, mean, sd) - stats.norm.cdf(-reach, mean, sd)
        total += within @ stats.norm.pdf(z[weak]) * (z[1] - z[0])
    return total


RARE_CASES = {
    "one storm, far out in a normal tail": [tail(RARE)],
    "two storms, north and south": [tail(RARE / 2), tail(RARE / 2, -1)],
    "two storms, one much nearer as a rule": [tail(RARE / 2, sd=0.02), tail(RARE / 2, -1, sd=0.06)],
}


def main(folder):
    numbers = count()

    def scenario(positions):
        storm = {"core_radius": "2 km", "influence_radius": "20 km", "core_visibility": "500 m"}
        keys = {"start": "2021-03-20", "duration": "10 min", "land": "none"}
        keys["weather"] = {"variability": 0, "storms": [storm | {"position": at} for at in positions]}
        keys["vessels"] = [{"route": [{"lat": 0, "lon": 0}]}]
        keys["requirements"] = {"clear": {"always": "visibility >= 2 km"}}
        (path := folder / f"{next(numbers)}.yaml").write_text(json.dumps(keys))
        return path

    def tried(function, path, runs, tries, **options):
        seeds = range(FIRST_SEED, FIRST_SEED + tries * runs, runs)
        return [
            function(path, runs, seed=s, out=folder / str(next(numbers)), **options).summary for s in seeds
        ]

    def risks(*given, **options):
        found = [
            summary["cases"][0]["requirements"]["clear"] for summary in tried(campaign, *given, **options)
        ]
        return np.array([[one[key] for key in ("probability", "low", "high")] for one in found]).T

    _, low, high = risks(scenario([{"lat": {"uniform": [0, 10 * REACH]}, "lon": 0}]), 1000, 200)
    print(f"A risk of 0.1, 200 campaigns of 1,000 runs: {np.mean((low <= 0.1) & (high >= 0.1)):.1%} covered")
    for name, positions in RARE_CASES.items():
        value, low, high = risks(path := scenario(positions), 10_000, TRIES, rare="clear")
        truth = exact(positions)
        factors, covered = np.exp(np.abs(np.log(value / truth))), np.sum((low <= truth) & (high >= truth))
        firsts = [summary["first_run"] or math.inf for summary in tried(falsify, path, 2000, TRIES)]
        print(
            f"{truth:.3g}, {name}, {TRIES} tries: {np.sum(factors < 1.5)} within 1.5, median error "
            f"{np.median(factors) - 1:.1%}, {covered} covered; falsified in {np.median(firsts):.0f} runs, "
            f"at most {max(firsts):.0f}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
