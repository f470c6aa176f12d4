"""A backtest of visibility, from readings at sites."""

import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np

from ...forecasters.hindcast import hindcast
from ...forecasters.models import spans, spoken
from ...forecasters.scores import score_forecasts
from ...sim.errors import InputError
from ...sim.forecasts.series import Series
from ...sim.saved import read_arrays, write_arrays
from .entrants import Entrant
from .fitting import Progress, Task, read_leads
from .periods import Periods, split
from .sources import Sources, period
from .table import Columns, forecast_table, rows_of, with_spread
from .trial import Backtest, Trial
from .unfinished import WORK
from .voyages import derived_hindcast

MAX_ROWS = 50_000_000

# A forecaster that took so many seconds has its rows saved, in case the backtest is stopped later.
_WORTH_KEEPING = 20.0


def backtest_visibility(trial: Trial, cap: float | None) -> Backtest:
    for entrant in trial.entrants:
        if "visibility" not in entrant.choice.example.gives:
            raise InputError(f"{entrant.label} gives no visibility, which is what a backtest scores.")
    opened = Sources.open(trial.sources, trial.registry, trial.first, trial.reading)
    leads, examples = read_leads(trial.leads, opened.interval), [one.choice.example for one in trial.entrants]
    periods = split(opened, trial.first, trial.last, trial.seed, trial.runs, trial.training_runs, examples)
    can_train = spans(periods.training, opened.interval)
    shown = periods.training if can_train else periods.test
    leads = leads or trial.usual_leads(examples, opened.interval, partial(spans, shown))
    task = Task(opened, periods.training, leads, cap, trial.seed or 0, trial.command)
    trial.entrants += Entrant.baselines(can_train)
    _check_size(len(trial.entrants), leads, periods.test)
    check = partial(Entrant.check, task=task, periods=periods)
    trial.check_entrants(task, can_train, check)

    trial.begin(opened)
    rows: dict[str, Columns] = {}

    def forecast(entrant: Entrant, tell: Progress) -> bool:
        began, kept = time.monotonic(), trial.folder / WORK / f"{trial.entrants.index(entrant)}.npz"
        own = read_arrays(kept) if kept.exists() else _rows(entrant, task, periods, kept, tell)
        if time.monotonic() - began > _WORTH_KEEPING and not kept.exists():
            write_arrays(kept, own)
        rows[entrant.label] = with_spread(own, entrant.choice.example.quantiles, trial.thresholds)
        return bool(len(own["site"]))

    finished = trial.in_turn(task, check, forecast)
    table = forecast_table(rows, periods.test)
    scores = score_forecasts(table, cap=cap, thresholds=trial.thresholds, shared_weather=bool(opened.real))
    train_from = period(periods.training)[0] if periods.training else None
    details = {"forecast": "visibility", "cap_m": cap, "thresholds_m": trial.thresholds, **scores}
    return trial.finish(task, finished, train_from, period(periods.test), table, details)


def check_count(forecasts: int) -> None:
    if forecasts > MAX_ROWS:
        raise InputError(
            f"That is {forecasts:,} forecasts, and the limit is {MAX_ROWS:,}. "
            "Ask for fewer leads or less time."
        )


def _check_size(forecasters: int, leads: Sequence[float], test: Sequence[Series]) -> None:
    samples = sum(one.own * (one.samples - one.lead_in) for one in test)
    check_count(forecasters * len(leads) * samples)
    if not any(spans(test, lead, 1) for lead in leads):
        raise InputError(
            f"In the test period, no reading of visibility has another {spoken(leads[0])} later, so "
            "nothing could be scored. Change --lead, --interval or the period."
        )


def _rows(entrant: Entrant, task: Task, periods: Periods, kept: Path, tell: Progress) -> Columns:
    parts = []
    for number, series in enumerate(periods.test):

        def told(share: float, number: int = number, series: Series = series) -> None:
            tell((number + share) / len(periods.test), f"forecasting {series.name}")

        if entrant.from_truth:
            made = derived_hindcast(entrant.choice, periods.voyages[number], task.leads)
        else:
            made = hindcast(entrant.choice, series, task.seed, kept.with_stem(f"{kept.stem}-{number}"), told)
        parts.append(rows_of(number, series, entrant.at_leads(made, task), task.leads))
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
