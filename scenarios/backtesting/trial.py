"""What a backtest was asked, and the steps of its course that are the same for every kind."""

import math
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...forecasters.models import is_multiple
from ...sim.errors import InputError, RunError
from ...sim.plugins import Forecaster, training_of
from ..folders import SUMMARY, TableFormat, json_ready, write_json
from ..plugin_files import files_of, path_options
from ..provenance import package_versions
from ..registry import Registry
from ..result import FORMAT_VERSION, write_table
from .entrants import BASELINES, Entrant, file_names
from .fitting import Lesson, Progress
from .sources import Opened, Quantity, Reading
from .unfinished import WORK, begun, resumed

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Backtest:
    folder: Path
    forecasts: "pd.DataFrame"
    summary: dict[str, Any]

    @property
    def scores(self) -> "pd.DataFrame":
        """A row for each forecaster and lead."""
        import pandas as pd

        return pd.DataFrame(self.summary["scores"])


@dataclass
class Trial:
    sources: list[str | Path]
    reading: Reading
    registry: Registry
    entrants: list[Entrant]
    first: float  # the Unix times of the test. This is NaN for a split by seed.
    last: float
    leads: Sequence[Quantity] | None
    thresholds: list[float]
    runs: int | None
    training_runs: int | None
    seed: int | None
    command: str
    out: str | Path | None
    resume: bool
    format: TableFormat
    progress: Progress

    failures: list[str] = field(default_factory=list)
    folder: Path = field(init=False)
    plan: dict[str, Any] = field(init=False)

    @property
    def split(self) -> str:
        return "seed" if math.isnan(self.first) else "time"

    @staticmethod
    def usual_leads(
        examples: Sequence[Forecaster], interval: float, is_shown: Callable[[float], bool]
    ) -> tuple[float, ...]:
        """The first forecaster's that the trained ones have too and the data can show, or about an hour."""
        fixed = [one.leads for one in examples if training_of(one)]
        offered = (fixed or [one.leads for one in examples] or [()])[0]
        shared = [
            lead for lead in offered if is_multiple(lead, interval) and all(lead in own for own in fixed)
        ]
        usual = [float(lead) for lead in shared if is_shown(lead)] or shared[:1]
        return tuple(usual) or (interval * math.ceil(3600 / interval),)

    def check_entrants(self, task: Lesson, can_train: bool, check: Callable[[Entrant], None]) -> None:
        """All that can be refused of them before any training."""
        for entrant in self.entrants:
            if not entrant.to_fit:
                check(entrant)
            elif can_train:
                task.set_for(entrant.choice.make(), self.progress)
            else:
                more = (
                    "Add --training-runs"
                    if self.split == "seed"
                    else "Move --test-from later, add earlier data"
                )
                raise InputError(
                    f"There is too little data to fit {entrant.label} to. {more}, or give a trained model."
                )

    def begin(self, opened: Opened, writes: Iterable[str] = ()) -> None:
        paths = [path for one in self.entrants for path in path_options(one.choice).values()]
        hashes = opened.sha256(file for path in paths for file in files_of(path))
        self.plan = {"command": self.command, "versions": package_versions(), "sha256": hashes}
        name = f"backtest-{opened.names[0]}"
        self.folder = (
            resumed(self.out, self.plan) if self.resume else begun(self.out, name, self.plan, writes)
        )

    def in_turn(
        self, task: Lesson, check: Callable[[Entrant], None], forecast: Callable[[Entrant, Progress], bool]
    ) -> list[Entrant]:
        """Fit each if need be, and let it forecast, which says whether it issued anything.

        Returns those that did not fail on the way.
        """
        models, finished = file_names(one.model_name for one in self.entrants if one.to_fit), []
        turns = max(sum(one.label not in BASELINES for one in self.entrants), 1)
        for number, entrant in enumerate(self.entrants):
            began = time.monotonic()

            def tell(share: float, news: str, number: int = number, label: str = entrant.label) -> None:
                self.progress(min((number + share) / turns, 1), f"{label}: {news}")

            try:
                if entrant.to_fit:
                    folder = self.folder / "models" / models[entrant.model_name]
                    entrant.fit(folder, task, lambda share, news: tell(share / 2, news))
                    check(entrant)
                if not forecast(entrant, lambda share, news: tell((1 + share) / 2, news)):
                    self.failures.append(
                        f"The forecaster {entrant.label!r} issued no forecast in the test period."
                    )
            except RunError as error:
                self.failures.append(str(error))
                continue
            entrant.elapsed = time.monotonic() - began
            finished.append(entrant)
        return finished

    def finish(
        self,
        task: Lesson,
        finished: Sequence[Entrant],
        train_from: str | None,
        tested: tuple[str, str],
        table: "pd.DataFrame",
        details: dict[str, Any],
    ) -> Backtest:
        summary = json_ready(
            {
                "version": FORMAT_VERSION,
                **self.plan | {"versions": package_versions(learning=True)},
                "sources": task.sources.describe(),
                "against": "truth" if task.sources.scenarios else "observations",
                "train_from": train_from,
                "split": self.split,
                "test_from": tested[0],
                "test_until": tested[1],
                "leads_s": task.leads,
                "forecasters": [one.describe() for one in finished],
                "failures": self.failures,
                **details,
            }
        )
        write_table(table, self.folder / "forecasts", self.format)
        task.sources.write_scenarios(self.folder)
        write_json(self.folder / SUMMARY, summary)
        shutil.rmtree(self.folder / WORK)
        return Backtest(self.folder, table, summary)
