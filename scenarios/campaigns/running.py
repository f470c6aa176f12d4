"""Running a campaign from its options to its summary."""

import logging
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ...sim.errors import InputError, RunError
from ..compiler.stored_uniforms import FILE_NAME as UNIFORMS
from ..compiler.stored_uniforms import write_uniforms
from ..folders import SUMMARY, TableFormat, json_ready, write_json
from ..opening import AgentSource, with_seed
from ..registry import PluginSource
from ..search.rare import Sampling, plain_runs
from .cases import Case, make_cases
from .comparisons import compare_cases, forecast_values
from .dispatch import Dispatcher, Job, jobs_for
from .journal import Journal, open_journal
from .plan import FORMAT_VERSION, Plan
from .rare import sail_rare
from .result import Campaign
from .risks import summarise_case
from .rows import Batch
from .table import Sailed, write_runs

log = logging.getLogger("offing")

Progress = Callable[[float, str], None]


def campaign(
    source: str | Path,
    runs: int,
    *,
    seed: int | None = None,
    agents: AgentSource | Sequence[AgentSource] | None = None,
    forecasters: str | Sequence[str] | None = None,
    sweeps: Mapping[str, Sequence[Any]] | None = None,
    rare: str | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    overrides: Mapping[str, Any] | None = None,
    plugins: Iterable[PluginSource] = (),
    format: TableFormat = "parquet",
    progress: Progress | None = None,
) -> Campaign:
    """Sail so many seeds for each agent, forecaster and swept value, and write the results to a folder.

    `sweeps` has a list of values for each dotted key. `progress` is told the share that is done, and news.
    A plug-in that raises does not stop it: such runs are counted in the result's `errors`.
    """
    overrides = with_seed(overrides, seed)
    plan = Plan(
        *make_cases(source, agents, forecasters, sweeps or {}, overrides, plugins), runs, rare, format
    )
    with (
        Dispatcher(plan.cases, plan.runs * len(plan.cases), workers, cluster) as dispatcher,
        open_journal(out, plan.base.scenario.name, plan.describe(), resume) as journal,
    ):
        if not journal.finished:
            sailing = _Sailing(plan, journal, dispatcher, progress)
            try:
                plan.write_inputs(journal.folder)
                samplings = sailing.sail_plainly() if rare is None else sailing.sail_toward(rare)
                dispatcher.close()
                _conclude(plan, journal, sailing.firsts, samplings)
            except BaseException as error:
                if not isinstance(error, InputError):
                    log.warning(sailing.farewell())
                if isinstance(error, OSError):
                    raise RunError(f"Cannot write to {journal.folder}: {error.strerror or error}.") from error
                raise
    return Campaign(journal.folder, [case.compiled.registry.sources for case in plan.cases])


class _Sailing:
    """Sails what the journal lacks."""

    def __init__(
        self, plan: Plan, journal: Journal, dispatcher: Dispatcher, progress: Progress | None
    ) -> None:
        self._plan, self._journal, self._dispatcher, self._progress = plan, journal, dispatcher, progress
        self.firsts: list[list[int]] = [[] for _ in plan.cases]  # of each case's parts
        self._total, self._done, self._sailed, self._errors = plan.runs * len(plan.cases), 0, 0, 0
        self._began = time.monotonic()

    def sail_plainly(self) -> list[Sampling]:
        batch = Batch(self._plan.seed + np.arange(self._plan.runs))
        self._sail(job for case in self._plan.cases for job in jobs_for(case, 0, batch))
        return []

    def sail_toward(self, requirement: str) -> list[Sampling]:
        """Each stage follows from those before, so a resumed campaign takes the same path."""
        plan = self._plan
        found = [
            sail_rare(case, requirement, plan.seed, plan.runs, partial(self._sail_stage, case))
            for case in plan.cases
        ]
        steered = [(batch.seeds, batch.uniforms or {}) for _, batches in found for batch in batches]
        write_uniforms(self._journal.folder / UNIFORMS, steered)
        return [sampling for sampling, _ in found]

    def farewell(self) -> str:
        kept = f"{self._done:,} of {self._total:,} runs are kept in {self._journal.folder}."
        return f"{kept} To go on, give the same command with --resume."

    def _sail_stage(self, case: Case, first: int, batch: Batch) -> pa.Table:
        self._sail(jobs := list(jobs_for(case, first, batch)))
        return pa.concat_tables(self._journal.read(case.number, job.first) for job in jobs)

    def _sail(self, jobs: Iterable[Job]) -> None:
        for job, errors in self._dispatcher.run(filter(self._is_lacking, jobs), self._keep):
            if len(errors) and not self._errors:
                log.warning("%s Such runs count against every requirement.", errors[0].as_py())
            self._errors += len(errors)
            self._sailed += len(job.batch.seeds)
            self._count(job)

    def _is_lacking(self, job: Job) -> bool:
        self.firsts[job.case.number].append(job.first)
        if held := self._journal.holds(job.case.number, job.first):
            self._count(job)
        return not held

    def _keep(self, job: Job, rows: pa.Table) -> Any:
        self._journal.keep(job.case.number, job.first, rows)
        return rows["error"].drop_null()

    def _count(self, job: Job) -> None:
        self._done += len(job.batch.seeds)
        if self._progress:
            news = f"{self._done:,} of {self._total:,} runs"
            news += f", {self._sailed / (time.monotonic() - self._began):,.0f} a second" * bool(self._sailed)
            self._progress(
                self._done / self._total, news + f", {self._errors:,} with errors" * bool(self._errors)
            )


def _conclude(plan: Plan, journal: Journal, firsts: list[list[int]], samplings: list[Sampling]) -> None:
    sailed = [
        Sailed(case, [partial(journal.read, case.number, first) for first in firsts[case.number]])
        for case in plan.cases
    ]
    for number, sampling in enumerate(samplings):
        sailed[number] = sailed[number]._replace(
            extra={"stage": sampling.stages, "weight": sampling.shares * plan.runs}
        )
    cases, plains = [], []
    for number, runs in enumerate(write_runs(journal.folder, plan.format, sailed)):
        case, rare = plan.cases[number], (str(plan.rare), samplings[number]) if samplings else None
        about, plain = summarise_case(case, runs, rare)
        cases.append(about | {"replay": plan.replay_command(case)})
        plains.append(plain._replace(shared=plain_runs(plan.runs)) if samplings else plain)
    summary = {
        "version": FORMAT_VERSION,
        "kind": "campaign",
        "scenario": plan.base.scenario.name,
        "description": plan.base.scenario.description,
        "seed": plan.seed,
        "runs": plan.runs,
        "rare": plan.rare,
        "table": f"runs.{plan.format}",
        "passed": all(case["passed"] for case in cases),
        "undecided": sum(case["undecided"] for case in cases),
        "errors": sum(case["errors"] for case in cases),
        "cases": cases,
        "comparisons": compare_cases(cases, plains),
        "forecast_values": list(forecast_values(cases, plains)),
        "provenance": plan.provenance,
    }
    write_json(journal.folder / SUMMARY, json_ready(summary))
