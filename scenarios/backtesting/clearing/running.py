"""The course of a backtest of when fog clears."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ....forecasters.clearing import FogDissipation
from ....forecasters.clearing.settings import lacking_for
from ....forecasters.clearing.spells import HORIZONS, Spells
from ....forecasters.models import check_diet, measured
from ....forecasters.scores import score_clearing
from ....forecasters.scores.names import AGE_ALONE, ALWAYS_YES, CLIMATOLOGY
from ....sim.clock import INSTANT
from ....sim.errors import InputError
from ....sim.forecasts.series import Series
from ...phrases import quantity_in_words
from ..entrants import Entrant
from ..fitting import Progress, Task, read_leads
from ..periods import Periods, split
from ..sources import Sources, period
from ..table import Columns, forecast_table, utc_times
from ..trial import Backtest, Trial
from ..visibility import check_count
from .forecasting import answers_of, baseline_answers, importance_of
from .rows import Rows, held_out_at_random, in_whole_events
from .task import ClearingTask, Question

# Split by seed, it sails enough for so many samples: only a few in a hundred are of fog.
_TEST_SAMPLES = 40_000
_MOST_SHOWN = 300  # samples of the example

_BASELINES = {
    AGE_ALONE: ("What fog of about that age did in the training data.", ["visibility"]),
    CLIMATOLOGY: ("What fog did on average in the training data.", []),
    ALWAYS_YES: ("It always says that the fog will clear.", []),
}


def backtest_clearing(trial: Trial, question: Question, split_by: str | None) -> Backtest:
    by_rows = _is_by_rows(trial, split_by)
    opened = Sources.open(trial.sources, trial.registry, trial.first, trial.reading, at_port=True)
    usual = {opened.interval * math.ceil(lead / opened.interval - INSTANT) for lead in HORIZONS}
    leads = read_leads(trial.leads, opened.interval) or tuple(sorted(usual))
    periods, held_out, learned, tested, straddling = _divided(trial, opened, question, leads, by_rows)
    fitting = Task(opened, periods.training, leads, None, trial.seed or 0, trial.command)
    task = ClearingTask(fitting, question, held_out)
    task.check_fog("Add --training-runs" if trial.split == "seed" else "Give more data before the test")
    if not len(tested.issued):
        raise InputError(
            f"The test has no fog of {question.over:g} m or less. Give more data, or a higher --threshold."
        )
    check_count((len(trial.entrants) + len(_BASELINES)) * len(leads) * len(tested.issued))
    check = partial(_check, task=task, periods=periods)
    trial.check_entrants(task, True, check)

    trial.begin(opened)
    answers, importance = dict[str, np.ndarray](), list[dict[str, Any]]()

    def forecast(entrant: Entrant, tell: Progress) -> bool:
        choice: Any = entrant.choice
        made = answers_of(choice, periods.test, tested, question, leads, tell)
        rises = importance_of(choice, periods.test, tested, question, leads)
        key, answers[entrant.label] = {"forecaster": entrant.label, "lead_s": leads[-1]}, made
        importance.extend(key | {"feature": name, "brier_rise": rise} for name, rise in rises.items())
        return not np.isnan(made[:, :-1]).all()

    finished = trial.in_turn(task, check, forecast)
    places = _stations(periods.training, learned), _stations(periods.test, tested)
    answers |= baseline_answers(learned, tested, places, opened.interval)
    table = forecast_table(
        {label: _columns(tested, made, leads) for label, made in answers.items()}, periods.test
    )
    table["onset"] = utc_times(table["onset"].to_numpy())
    lacking = lacking_for(measured(periods.training))
    details = {
        "forecast": "clearing",
        "split": "rows" if by_rows else trial.split,
        "threshold_m": question.over,
        "lasting_s": question.lasting,
        "events": {"training": learned.events(), "test": tested.events(), "straddling": straddling},
        "features": [name for name, own in lacking.items() if not own],
        "dropped_features": {name: own for name, own in lacking.items() if own},
        "forecasters": [*(one.describe() for one in finished), *map(_described, _BASELINES)],
        **score_clearing(table, shared_weather=bool(opened.real)),
        "importance": importance,
        "example": _example(periods.test, tested),
    }
    return trial.finish(task, finished, period(periods.training)[0], period(periods.test), table, details)


def _is_by_rows(trial: Trial, split_by: str | None) -> bool:
    if split_by not in (None, "rows"):
        raise InputError(f"--split takes only `rows`, not {split_by!r}. Without it, the split is by time.")
    if split_by and not (math.isnan(trial.first) and trial.training_runs is None):
        raise InputError("--split rows mixes all the data, so it takes no --test-from or --training-runs.")
    for entrant in trial.entrants if split_by else ():
        if entrant.choice.example.learns() and not entrant.to_fit:
            raise InputError(
                f"--split rows fits each forecaster anew, but {entrant.label} is a trained model."
            )
    return bool(split_by)


def _divided(
    trial: Trial, opened: Sources, question: Question, leads: Sequence[float], by_rows: bool
) -> tuple[Periods, list[np.ndarray], Rows, Rows, int]:
    """With any rows that are held out, the rows on each side, and how many events are on neither."""
    examples = [one.choice.example for one in trial.entrants]
    first, runs = (-math.inf if by_rows else trial.first), trial.runs
    periods = split(opened, first, trial.last, trial.seed, runs, trial.training_runs, examples, _TEST_SAMPLES)
    rows = Rows.of(periods.test, question, leads)
    if by_rows:
        held_out = held_out_at_random(periods.test, trial.seed or 0)
        is_held = np.array(
            [held_out[number][site, sample] for number, site, sample in zip(*rows[:3], strict=True)], bool
        )
        return replace(periods, training=periods.test), held_out, rows.take(~is_held), rows.take(is_held), 0
    if trial.split == "time":
        periods = replace(periods, training=in_whole_events(periods.training, question, leads))
    learned = Rows.of(periods.training, question, leads) if periods.training else rows.take(np.zeros(0, int))
    straddles = rows.onset < first
    return periods, [], learned, rows.take(~straddles), rows.take(straddles).events()


def _check(entrant: Entrant, task: ClearingTask, periods: Periods) -> None:
    example = entrant.choice.example
    entrant.notes = check_diet(example, entrant.label, task.sources.interval, periods.variables)
    if isinstance(example, FogDissipation) and (model := example.published):
        model.check_threshold(np.array([task.question.over]))
        if dropped := {name: own for name, own in lacking_for(example.trained.variables).items() if own}:
            absent = dict.fromkeys(quantity_in_words(name) for own in dropped.values() for name in own)
            entrant.notes.append(
                f"{entrant.label} drops {', '.join(dropped)}: there is no {' or '.join(absent)}."
            )
    # A random split of rows is meant to overlap.
    entrant.check_task(task, ("", "") if task.held_out else period(periods.test))


def _stations(series: Sequence[Series], rows: Rows) -> np.ndarray:
    """Simulated runs count as one."""
    return np.array(["" if one.truth else one.name for one in series])[rows.record]


def _columns(rows: Rows, answers: np.ndarray, leads: Sequence[float]) -> Columns:
    at = row, lead = np.nonzero(~np.isnan(answers[:, :-1]))
    return {
        "record": rows.record[row],
        "site": rows.site[row],
        "issued": rows.issued[row],
        "lead_s": np.array(leads)[lead],
        "onset": rows.onset[row],
        "visibility_m": rows.visibility[row],
        "probability": answers[at],
        "cleared": rows.outcomes[at],
        "forecast_s": answers[row, -1],
        "observed_s": rows.outcomes[row, -1],
    }


def _described(label: str) -> dict[str, Any]:
    training, inputs = _BASELINES[label]
    return {"label": label, "from_truth": False, "fitted": label != ALWAYS_YES} | {
        "training": training,
        "inputs": inputs,
        "notes": [],
        "elapsed_s": 0.0,
    }


def _example(test: Sequence[Series], rows: Rows) -> dict[str, Any]:
    """A long event, but not the longest: chosen by its readings alone, and not by how it was forecast."""
    _, numbers, sizes = np.unique(
        [rows.record, rows.site, rows.onset], axis=1, return_inverse=True, return_counts=True
    )
    event = rows.take(numbers.ravel() == sizes.argsort(kind="stable")[int(0.9 * len(sizes))])
    series, site = test[event.record[0]], event.site[0]
    onset = series.samples_before(event.onset[0])
    margin = max((event.sample[-1] - onset) // 4, round(HORIZONS[-1] / series.interval))
    first, end = max(onset - margin, 0), event.sample[-1] + margin + 1
    shown = slice(first, end, (end - first) // _MOST_SHOWN + 1)
    return {
        "record": series.name,
        "site": series.sites[site],
        "onset_s": event.onset[0],
        "times_s": series.times[shown].tolist(),
        "visibility_m": Spells.of(series).observed[site, shown].tolist(),
    }
