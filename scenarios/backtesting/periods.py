"""Dividing the sources into what is learned from and what is forecast."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...sim.errors import InputError
from ...sim.forecasts.series import Series
from ...sim.plugins import Forecaster, training_of
from ...sim.variables import SUN
from .fitting import training_seed
from .sources import Opened, Sources, before, period, starting_at
from .voyages import Voyage

# Split by seed, and unless told how many runs to test on, it sails enough for so many samples.
_TEST_SAMPLES = 4000


@dataclass(frozen=True)
class Periods:
    training: Sequence[Series]
    test: Sequence[Series]
    voyages: Sequence[Voyage]  # those of the test, if it is of scenarios

    @cached_property
    def variables(self) -> list[str]:
        """Those that the test has at all. One that stops being reported is a missing reading."""
        located = any(not np.isnan(one.normals[0]).all() for one in self.test)
        return [*dict.fromkeys(name for one in self.test for name in one.variables), *[SUN] * located]


def is_by_seed(sources: Opened, first: float, training_runs: int | None) -> bool:
    if sources.data_files() and sources.scenarios:
        raise InputError(
            "A backtest is of data files or of scenarios. Train on one kind, then test the model."
        )
    if training_runs is not None and not math.isnan(first):
        raise InputError(
            "--training-runs is for a scenario that is split by seed. With --test-from, use --runs."
        )
    return math.isnan(first)


def no_date(span: str) -> InputError:
    return InputError(
        f"Give --test-from DATE: fitting is before it, and testing after. The data runs {span}."
    )


def no_test(span: str) -> InputError:
    return InputError(f"The test period holds none of the data, which runs {span}.")


def split(
    sources: Sources,
    first: float,
    last: float,
    seed: int | None,
    runs: int | None,
    training_runs: int | None,
    forecasters: Sequence[Forecaster],
    test_samples: int = _TEST_SAMPLES,
) -> Periods:
    """At the Unix time `first`, or if that is NaN into runs of different seeds. It ends before `last`."""
    by_seed = is_by_seed(sources, first, training_runs)
    history = max((one.history for one in forecasters), default=0.0)
    voyages = sources.voyages(seed, runs, test_samples if by_seed else 1, history)
    whole = [*sources.records(), *(voyage.series for voyage in voyages)]
    span = "from {} to {}".format(*period(whole))
    if by_seed and sources.real:
        raise no_date(span)
    if by_seed:
        appetite = max([Forecaster.appetite, *(one.appetite for one in forecasters if not training_of(one))])
        others = sources.voyages(training_seed(seed or 0), training_runs, appetite, history)
        training = [voyage.series for voyage in others]
    else:
        training = before(whole, first)
    later = [before([one if by_seed else starting_at(one, first)], last) for one in whole]
    if not (test := [one for kept in later for one in kept]):
        raise no_test(span)
    sailed = [voyage._replace(series=kept[0]) for voyage, kept in zip(voyages, later, strict=False) if kept]
    return Periods(training, test, sailed)
