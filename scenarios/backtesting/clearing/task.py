"""What a forecaster of clearing is asked, and what it is fitted on."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ....forecasters.clearing import ClearingData
from ....forecasters.clearing.spells import FOG, HOUR, MERGED, Spells
from ....forecasters.models import is_multiple, spans
from ....sim.errors import InputError
from ....sim.plugins import Forecaster
from ...phrases import counted
from ...units import parse_quantity
from ..fitting import Progress, Task
from ..sources import Quantity, Sources, listed_as, positive

FEWEST_EVENTS = 5
_LONGEST_LASTING = 12 * HOUR


class Question(NamedTuple):
    over: float
    lasting: float | None  # None is the paper's rule

    @classmethod
    def read(cls, thresholds: Sequence[Quantity] | Quantity | None, lasting: Quantity | None) -> "Question":
        over, *others = {positive(one, "--threshold", "m") for one in listed_as(thresholds)} or [FOG]
        if others:
            raise InputError(
                "--threshold: Fog clears at one visibility. Give one, and run again for another."
            )
        if lasting is None:
            return cls(over, None)
        try:
            seconds = parse_quantity(lasting, "s") if isinstance(lasting, str) else float(lasting)
        except InputError as error:
            raise InputError(f"--lasting: {error}") from None
        if not 0 <= seconds <= _LONGEST_LASTING:
            raise InputError(f"--lasting must be from 0 h to 12 h, not {lasting}.")
        return cls(over, seconds)

    def lasting_at(self, lead: float = MERGED) -> float:
        """For whether it clears within a lead, or by default for the time to clear."""
        return lead if self.lasting is None else self.lasting


class ClearingTask(NamedTuple):
    task: Task
    question: Question
    held_out: Sequence[np.ndarray] = ()

    @property
    def sources(self) -> Sources:
        return self.task.sources

    @property
    def leads(self) -> tuple[float, ...]:
        return self.task.leads

    @property
    def seed(self) -> int:
        return self.task.seed

    def events(self) -> int:
        """Those in the training data that were seen to clear."""
        over, lasting = self.question.over, self.question.lasting_at()
        return sum(Spells.of(series).ended_events(over, lasting) for series in self.task.series)

    def check_fog(self, advice: str) -> None:
        if (events := self.events()) < FEWEST_EVENTS:
            raise InputError(
                f"There is too little fog to learn from: {counted(events, 'event')} of "
                f"{self.question.over:g} m or less seen to clear, and it takes {FEWEST_EVENTS}. "
                f"{advice}, or a higher --threshold."
            )

    def describe(self) -> dict[str, Any]:
        over, lasting = self.question
        return self.task.describe() | {"events": self.events(), "threshold_m": over, "lasting_s": lasting}

    def set_for(self, forecaster: Forecaster, progress: Progress) -> ClearingData:
        """It keeps its own leads beside those asked for, since a port wants them all."""
        self.check_fog("Give more data")
        interval, series = self.sources.interval, self.task.series
        own = [lead for lead in forecaster.leads if is_multiple(lead, interval) and spans(series, lead)]
        data = self.task._replace(leads=tuple(sorted({*own, *self.leads}))).set_for(forecaster, progress)
        return ClearingData(data.series, self.seed, progress, [], *self.question, self.held_out)
