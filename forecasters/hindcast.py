"""Replaying a series to a forecaster in order, with only what had been delivered by each time."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..sim.errors import InputError, RunError, explain
from ..sim.forecasts.answers import Answers, ask
from ..sim.forecasts.series import Series
from ..sim.plugins import BatchForecaster, Choice, Forecaster, Readings
from ..sim.saved import read_arrays, write_arrays

# Seconds of work between checkpoints. One with state is given so many samples at a time.
_CHECKPOINT_EVERY, _AT_A_TIME = 60.0, 64

# The size of a batch may move a forecast by this share.
_ROUNDING = 1e-3


class Hindcast(NamedTuple):
    """Of visibility, for each sample after the lead-in, by site and lead. NaN where none was issued."""

    values: np.ndarray  # with a last axis of quantiles
    expected: np.ndarray


@contextmanager
def blamed(label: str, doing: str) -> Iterator[None]:
    """Turn what goes wrong in a plug-in into an error that names it."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, RunError) else explain(error)
        raise RunError(f"The forecaster {label!r} failed {doing}: {cause}") from error


def hindcast(
    choice: Choice[Forecaster],
    series: Series,
    seed: int,
    checkpoint: Path | None = None,
    progress: Callable[[float], None] = lambda share: None,
) -> Hindcast:
    """A forecaster's `state` is saved to `checkpoint` now and then, and taken up from one that is there."""
    example = choice.example
    shown = series if example.neighbours else series.alone()
    blank = Answers.blank(example, series.samples - series.lead_in, series.own, scored=True)
    variable = list(example.gives).index("visibility")
    made = Hindcast(blank.values[:, variable], blank.expected)
    has_state = not isinstance(example, BatchForecaster)
    instance = choice.start(seed, series.name) if has_state else example
    done = _take_up(checkpoint, choice.label, instance, made) if checkpoint and checkpoint.exists() else 0

    def answers_at(samples: np.ndarray, readings: Readings) -> Answers:
        def blame(number: int, count: int) -> AbstractContextManager[None]:
            when = f"{'at' if count == 1 else 'from'} {clock(series, samples[number])}"
            return blamed(choice.label, f"on {series.name} {when}")

        return ask(example, lambda _: instance, readings, blame, scored=True)

    every = max(round((example.interval or 0) / series.interval), 1)
    samples = np.arange(series.lead_in, series.samples, every)
    samples, saved_at = samples[samples >= series.lead_in + done], time.monotonic()
    for batch, readings in shown.batches(samples, example.history, _AT_A_TIME if has_state else None):
        answers, rows = answers_at(batch, readings), batch - series.lead_in
        if not (has_state or done):
            half = batch[: len(batch) // 2 + 1]
            earlier = answers_at(half, shown.readings(half, example.history))
            for both, alone in zip(answers[:2], earlier[:2], strict=True):
                refuse_peeking(choice.label, both, alone, 1.0)
        made.values[rows] = answers.values[:, variable, : series.own]
        made.expected[rows] = answers.expected[:, : series.own]
        progress((done := int(rows[-1]) + 1) / len(made.values))
        if checkpoint and has_state and time.monotonic() - saved_at > _CHECKPOINT_EVERY:
            _put_down(checkpoint, choice.label, instance, Hindcast(*(array[:done] for array in made)))
            saved_at = time.monotonic()
    return made


def refuse_peeking(label: str, whole: np.ndarray, earlier: np.ndarray, tolerance: float) -> None:
    """The worlds of a batch are successive times here, so one that mixes them has seen the future."""
    if not np.allclose(whole[: len(earlier)], earlier, rtol=_ROUNDING, atol=tolerance, equal_nan=True):
        raise RunError(
            f"The forecaster {label!r} changes a forecast when later ones are left out of its batch. "
            "A forecaster of batches must treat each world by itself."
        )


def _put_down(checkpoint: Path, label: str, instance: Forecaster, so_far: Hindcast) -> None:
    with blamed(label, "to give its state"):
        if (state := type(instance).state(instance)) is not None:
            write_arrays(
                checkpoint, so_far._asdict() | {f"state.{name}": array for name, array in state.items()}
            )


def _take_up(checkpoint: Path, label: str, instance: Forecaster, made: Hindcast) -> int:
    """Returns how many samples were done."""
    kept = read_arrays(checkpoint)
    done = len(kept["values"])
    made.values[:done], made.expected[:done] = kept.pop("values"), kept.pop("expected")
    with blamed(label, "to take up its state"):
        instance.restore({name.removeprefix("state."): array for name, array in kept.items()})
    return done


def clock(series: Series, sample: int) -> str:
    return f"{datetime.fromtimestamp(series.start + sample * series.interval, UTC):%Y-%m-%d %H:%M} UTC"
