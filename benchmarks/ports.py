"""What a forecast of clearing is worth to a ship 3 h out from a port that fog has closed.

    python benchmarks/ports.py FOLDER [FILE...] [--test-from 2021] [--runs 3000] [--variants]

With a station's files, the port reads that record and has no queue. The forecaster and the price of delay
come from the years before --test-from, and the table from the rest. Without files it sails `fog-port`.
Results are kept in FOLDER, and the same command takes up a study that was stopped.
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from kept import summary_in

from offing.scenarios import campaign, train
from offing.sim.data.stations import read_stations

SPEEDS = [f"{knots:g} kn" for knots in (*np.arange(14, 9.9, -0.5), 9, 8)]
PRICES = (2.1, 2.2, 2.3, 2.4, 2.5, 2.6, 2.8, 3.0)
LATEST, LEAST_LEAD = 12, 5  # minutes, and points above a fixed speed
FIGURES = ["elapsed_s", "waiting_s", "sailing_fuel_kg", "fuel_kg"]
COLUMNS = ("Approach fuel saved, %", "With the wait, %", "Later, min", "Above a fixed speed", "Waits, min")
ONE_FOG = pd.Timedelta("24 h")  # closures nearer than this are resampled together


def on_record(files, first, last):
    """The overrides that put `fog-port` at a station, starting at each hourly report that closes it."""
    station = read_stations(files)[0].table
    position = {axis: float(station[axis].median()) for axis in ("lat", "lon")}
    port = {"name": "den-helder", "position": position, "closes_under": "1 km", "at_start": "closed"}
    return {
        "land": "none",
        "weather": {"station": [str(file.absolute()) for file in files]},
        "start": {"between": [f"{first}-01-01", f"{last}-12-31"], "times": [f"{h}:00" for h in range(24)]},
        "ports.0": port | {"sensors": {"interval": "1 h", "ideal": True}},
    }


class Study:
    def __init__(self, folder, runs, overrides):
        self._folder, self._runs, self._overrides = folder, runs, overrides
        fixed = self._sail("fixed", "follow-route", "none", sweeps={"vessels.0.speed": SPEEDS})
        starts = fixed[0]["start"].sort_values()
        self.cases, self._fixed = len(starts), fixed
        # Generated weather is new with each seed, but the hours of a recorded fog hang together.
        is_new = starts.diff() > ONE_FOG if "weather" in overrides else starts.notna()
        self._fogs = is_new.cumsum().reindex(fixed[0].index)
        self.fogs = self._fogs.nunique()

    def _sail(self, name, agent, forecaster, **options):
        """A frame for each case, with each start once."""
        options |= {"agents": agent, "forecasters": forecaster, "overrides": self._overrides, "workers": 1}
        summary_in(self._folder / name, partial(campaign, "fog-port", self._runs, **options))
        runs = pd.read_parquet(self._folder / name / "runs.parquet")
        assert (runs["outcome"] == "arrived").all(), runs["outcome"].value_counts()
        return [own.drop_duplicates("start").set_index("seed") for _, own in runs.groupby("case")]

    def score(self, name, price, forecaster):
        """Each column's figure and 95% interval, against sailing at full speed and waiting."""
        (paced,) = self._sail(name, f"just-in-time:delay_price={price}", str(forecaster))
        assert paced["start"].equals(self._fixed[0]["start"])
        return self.scores_of(paced)

    def scores_of(self, runs):
        cases = [own[FIGURES].assign(count=1) for own in (runs, *self._fixed)]
        sums = np.stack([own.groupby(self._fogs).sum().to_numpy() for own in cases], axis=1)
        weights = np.random.default_rng(0).multinomial(self.fogs, np.full(self.fogs, 1 / self.fogs), 2000)
        resampled = [_figures(total) for total in np.tensordot(weights, sums, 1)]
        return np.vstack([_figures(sums.sum(axis=0)), np.percentile(resampled, [2.5, 97.5], axis=0)]).T

    def rows(self, *cases):
        """Each case is its label, its folder's name, its price and its forecaster."""
        print(f"\n{self._folder.name}: {self.cases:,} starts in {self.fogs:,} fogs\n")
        print("| Ship |", " | ".join(COLUMNS), "|\n|" + "---|" * (len(COLUMNS) + 1))
        fixed = [(f"At {SPEEDS[n]}", self.scores_of(self._fixed[n])) for n in (0, 3)]
        for label, scores in [*fixed, *((label, self.score(*case)) for label, *case in cases)]:
            cells = (
                f"{v:z.1f} ({low:z.1f} to {high:z.1f})" if high - low > 0.05 else f"{v:z.1f}"
                for v, low, high in scores
            )
            print(f"| {label} |", " | ".join(cells), "|", flush=True)


def _figures(totals):
    """From the sums of a case, and then of each fixed speed from the full one down."""
    elapsed, waiting, sailing, fuel = (totals[:, :-1] / totals[:, -1:]).T
    later, saved = (elapsed - elapsed[1]) / 60, 100 * (1 - sailing / sailing[1])
    fixed = np.interp(later[0], later[1:], saved[1:], right=np.nan)
    return saved[0], 100 * (1 - fuel[0] / fuel[1]), later[0], saved[0] - fixed, waiting[0] / 60


def trained(folder, files, until):
    summary_in(folder, partial(train, "fog-dissipation", files, until=f"{until}-01-01"))
    return folder.absolute()


def chosen_price(folder, files, first, split, runs):
    """The lowest that keeps the delay and the lead in the later years, with a model of the earlier ones."""
    middle = (first + split) // 2
    model = trained(folder / "earlier-model", files, middle)
    study = Study(folder / "choosing", runs, on_record(files, middle, split - 1))
    for price in PRICES:
        saved, _, later, lead, _ = study.score(f"price-{price}", price, model)[:, 0]
        print(f"From {middle}, price {price}: saves {saved:.1f}%, {later:.1f} min later, {lead:.1f} above")
        if later < LATEST and lead >= LEAST_LEAD:
            break
    return price


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", type=Path, nargs="*")
    parser.add_argument("--test-from", type=int, default=2021)
    parser.add_argument("--runs", type=int, default=3000)
    parser.add_argument("--variants", action="store_true", help="also other forecasters, readings and ships")
    given = parser.parse_args()
    folder, files, split, runs = given.folder, given.files, given.test_from, given.runs
    if not files:
        names = {"learnt": "fog-dissipation", "oracle": "oracle", "nwp": "nwp:members=8", "none": "none"}
        cases = [(f"`{forecaster}`", name, 2, forecaster) for name, forecaster in names.items()]
        Study(folder / "fog-port", runs, {}).rows(*cases)
        Study(folder / "no-other-ships", runs, {"ports.0.arrivals_every": None}).rows(*cases[:2])
        return

    years = read_stations(files)[0].table["time"].dt.year
    price, model = (
        chosen_price(folder, files, years.min(), split, runs),
        trained(folder / "model", files, split),
    )
    overrides, learnt = (
        on_record(files, split, min(years.max(), split + 4)),
        ("`fog-dissipation`", "learnt", price, model),
    )
    cases = [learnt, ("`oracle`", "oracle", price, "oracle")]
    if given.variants:
        cases += [
            ("The shipped model", "shipped", price, "fog-dissipation"),
            ("`persistence`", "persistence", price, "persistence"),
        ]
    Study(folder / "test", runs, overrides).rows(*cases)
    if given.variants:
        any_minute = {"start.times": None, "ports.0.sensors": {"interval": "10 min"}}
        for name, changes in {"any-minute": any_minute, "tanker": {"vessels.0.type": "tanker"}}.items():
            Study(folder / name, runs, overrides | changes).rows(learnt)


if __name__ == "__main__":
    main()
