"""How much real weather lies behind some runs, and the blocks of it that count as independent."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..compiler import CompiledScenario
from ..distributions import bounds
from .causes import numbers_of
from .estimates import Evidence, Grouping

if TYPE_CHECKING:
    import pandas as pd

DAY = 86400.0
YEAR = 365.25 * DAY

# Weather forgets itself in about this long. A record gets from so many blocks to so many, if it can.
MEMORY = 5 * DAY
_FEW_BLOCKS, _MANY_BLOCKS, _ENOUGH_YEARS = 10, 40, 5


class Record(NamedTuple):
    of: str  # weather or traffic
    files: list[str]
    times: np.ndarray  # where in it each run starts, as Unix seconds
    duration: float  # that few runs exceed

    def grouping(self) -> Grouping | None:
        """None if the runs all meet one stretch of it, which no resampling can go beyond."""
        origin, length = self._blocks()
        blocks = np.unique((self.times - origin) // length, return_inverse=True)[1]
        spell = min(max(self.duration, DAY), length) if self.of == "weather" else self.duration
        return Grouping(blocks, (self.times - origin) // spell) if blocks.any() else None

    def describe(self) -> dict[str, Any]:
        grouping, length = self.grouping(), self._blocks()[1]
        return {
            "of": self.of,
            "files": self.files,
            "first": iso_time(self.times.min()),
            "last": iso_time(self.times.max() + self.duration),
            "days": len(np.unique(self.times // DAY)),
            "resampled": None if grouping is None else "years" if length == YEAR else "blocks",
            "blocks": 1 if grouping is None else int(grouping.blocks.max()) + 1,
            "block_s": None if grouping is None else length,
            "least_bound": evidence_of([self], of_traffic=True).unseen(),
        }

    def _blocks(self) -> tuple[float, float]:
        """Where the first begins, and their length."""
        days = np.unique(self.times // DAY) * DAY
        seasons = np.sort(days % YEAR)
        gaps = np.diff(seasons, append=seasons[0] + YEAR)
        # Years turn in the season that has no runs, if there is one, so that each winter stays whole.
        turn = seasons[gaps.argmax()] + gaps.max() / 2 if gaps.max() > 20 * DAY else days[0]
        if len(np.unique((self.times - turn) // YEAR)) >= _ENOUGH_YEARS:
            return float(turn), YEAR
        span = np.ptp(self.times) + 1
        length = max(
            self.duration, min(MEMORY, span / _FEW_BLOCKS), min(span, len(days) * DAY) / _MANY_BLOCKS
        )
        return float(self.times.min()), float(span / max(int(span / length + 1e-9), 1))


def records_behind(compiled: CompiledScenario, runs: "pd.DataFrame") -> Iterator[Record]:
    scenario, elapsed = compiled.scenario, runs["elapsed_s"].dropna()
    duration = max(float(np.quantile(elapsed, 0.95)), 1.0) if len(elapsed) else bounds(scenario.duration)[1]

    def times(parameter: str | None, fixed: Any) -> np.ndarray:
        return numbers_of(runs[parameter]) if parameter in runs else np.full(len(runs), bounds(fixed)[0])

    fields = {name: field for name, field in compiled.replayed.fields.items() if len(field.times)}
    # A day or two of currents is a cycle of the tide, which repeats, and not a sample of anything.
    if fields and not (fields.keys() == {"current"} and np.ptp(fields["current"].times) <= 2 * DAY):
        files = list(dict.fromkeys(file.name for field in fields.values() for file in field.files))
        yield Record("weather", files, times("start", scenario.start), duration)
    if compiled.traffic and scenario.traffic:
        starts = times(compiled.traffic.parameter, scenario.traffic.start or scenario.start)
        yield Record("traffic", [file.name for file in scenario.traffic.files], starts, duration)


def evidence_of(records: list[Record], of_traffic: bool = False) -> Evidence:
    """Traffic that a record lacks bounds only the risks that are `of_traffic`. Weather bears on every one."""
    return Evidence(
        [
            grouping if of_traffic or record.of == "weather" else grouping._replace(spells=None)
            for record in records
            if (grouping := record.grouping()) is not None
        ]
    )


def iso_time(seconds: float) -> str:
    return f"{np.datetime64(round(seconds), 's')}Z"
