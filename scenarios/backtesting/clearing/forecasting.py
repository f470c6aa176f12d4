"""A forecaster's answers for the test's rows, and the baselines'. Each is shaped like the rows' outcomes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ....forecasters.clearing.asking import chance_by, chances_of, expected_wait
from ....forecasters.clearing.baselines import usual, usual_at
from ....forecasters.clearing.importance import importances, joined
from ....forecasters.hindcast import blamed, clock, refuse_peeking
from ....forecasters.scores.names import AGE_ALONE, ALWAYS_YES, CLIMATOLOGY
from ....sim.forecasts.series import Series
from ....sim.plugins import Choice, ClearingForecaster, Readings
from ..fitting import Progress
from .rows import Rows
from .task import Question

_MOST_SHUFFLED = 1500


class Batch(NamedTuple):
    series: Series
    samples: np.ndarray
    readings: Readings
    rows: np.ndarray
    at: tuple[np.ndarray, np.ndarray]  # each row's world and site


def _batches(forecaster: ClearingForecaster, test: Sequence[Series], rows: Rows) -> Iterator[Batch]:
    for number, first, count in zip(
        *np.unique(rows.record, return_index=True, return_counts=True), strict=True
    ):
        series = test[number] if forecaster.neighbours else test[number].alone()
        own = rows.sample[first : first + count]
        for samples, readings in series.batches(np.unique(own), forecaster.history):
            kept = first + np.arange(*own.searchsorted([samples[0], samples[-1] + 1]))
            yield Batch(
                series, samples, readings, kept, (samples.searchsorted(rows.sample[kept]), rows.site[kept])
            )


def answers_of(
    choice: Choice[ClearingForecaster],
    test: Sequence[Series],
    rows: Rows,
    question: Question,
    leads: Sequence[float],
    tell: Progress,
) -> np.ndarray:
    forecaster, over, made = choice.example, question.over, np.full(rows.outcomes.shape, np.nan)
    is_checked = False
    for series, samples, readings, kept, at in _batches(forecaster, test, rows):
        tell(kept[0] / len(made), f"forecasting {series.name}")
        with blamed(choice.label, f"on {series.name} from {clock(series, samples[0])}"):
            lastings = list(map(question.lasting_at, leads))
            chances = {one: chances_of(forecaster, readings, over, one) for one in dict.fromkeys(lastings)}
            for number, (lead, lasting) in enumerate(zip(leads, lastings, strict=True)):
                made[kept, number] = chance_by(forecaster, chances[lasting][at], lead)
            made[kept, -1] = expected_wait(
                forecaster, readings, over, question.lasting_at(), series.interval
            )[at]
            if is_checked or not (is_checked := len(samples) > 2):
                continue
            half = series.readings(samples[: len(samples) // 2], forecaster.history)
            earlier = chances_of(forecaster, half, over, lastings[0])
        refuse_peeking(choice.label, chances[lastings[0]], earlier, 1e-4)
    return made


def importance_of(
    choice: Choice[ClearingForecaster],
    test: Sequence[Series],
    rows: Rows,
    question: Question,
    leads: Sequence[float],
) -> dict[str, float]:
    """At the last lead, on a sample of the rows."""
    sites = np.array([len(one.sites) for one in test])[rows.record]
    usable = np.flatnonzero(~np.isnan(rows.outcomes[:, -2]) & (sites == sites[0]))
    rows, cleared = rows.take(usable[:: len(usable) // _MOST_SHUFFLED + 1]), []
    if not (batches := list(_batches(choice.example, test, rows))):
        return {}
    for batch in batches:
        cleared.append(np.full(batch.readings.intervals.shape, np.nan))
        cleared[-1][batch.at] = rows.outcomes[batch.rows, -2]
    readings, asked = joined([batch.readings for batch in batches]), question.lasting_at(leads[-1])
    with blamed(choice.label, "on shuffled readings"):
        return importances(choice.example, readings, np.concatenate(cleared), question.over, asked, leads[-1])


def baseline_answers(
    learned: Rows, tested: Rows, places: tuple[np.ndarray, np.ndarray], interval: float
) -> dict[str, np.ndarray]:
    """`places` name the station of each row on each side. One with fog of its own to learn from uses that."""
    made = {label: np.full(tested.outcomes.shape, np.nan) for label in (AGE_ALONE, CLIMATOLOGY, ALWAYS_YES)}
    for place in np.unique(places[1]):
        own, asked = learned.take(places[0] == place), places[1] == place
        own = learned if np.isnan(own.outcomes).all(axis=0).any() else own
        for column, (ages, outcomes) in enumerate(zip(own.age.T, own.outcomes.T, strict=True)):
            made[CLIMATOLOGY][asked, column] = usual(outcomes)
            made[AGE_ALONE][asked, column] = usual_at(tested.age[asked, column], ages, outcomes, interval)
    made[ALWAYS_YES][:, :-1] = 1
    return made
