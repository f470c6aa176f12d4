"""Falsification: search for violations, and write the distinct ones as plain scenario files."""

import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ...sim.errors import InputError
from ...sim.hashing import keys
from ..compiler.stored_uniforms import FILE_NAME as UNIFORMS
from ..compiler.stored_uniforms import write_uniforms
from ..folders import SUMMARY, TableFormat, check_free, json_ready, new_results, slug, write_json
from ..opening import AgentSource, open_scenario, with_seed
from ..provenance import Provenance
from ..registry import PluginSource
from ..search.hunt import hunt
from ..search.plain import plain_text, present_systems
from ..search.reduction import Example, Kinship, reduce
from ..search.space import Space
from .cases import Case, open_unsteered
from .dispatch import Dispatcher
from .plan import FORMAT_VERSION, check_requirement, check_seeds, checked_count
from .result import Findings
from .rows import Batch, sail_rows, search_margins, undecided_runs, violated
from .table import Sailed, write_runs

if TYPE_CHECKING:
    from ..result import RunResult

MAX_BUDGET, MAX_KEPT = 1_000_000, 100

# Fewer digits are easier to read, if the file still violates.
_DIGITS = (4, 7, 17)

# Once reducing a requirement's violations has taken this share of the budget, and so many runs, it stops.
_REDUCTION_SHARE, _LEAST_REDUCTION = 0.2, 150


class Falsification(Findings):
    kind = "falsification"

    def __init__(self, folder: Path, plugins: Iterable[PluginSource]) -> None:
        super().__init__(folder)
        self._plugins = plugins

    @property
    def files(self) -> list[Path]:
        """A scenario for each distinct violation."""
        return [self.folder / found["file"] for found in self.summary["violations"]]

    def replay(self, file: str | Path) -> "RunResult":
        from ..simulation import run

        return run(file, plugins=self._plugins)


def falsify(
    source: str | Path,
    budget: int,
    *,
    requirements: str | Sequence[str] | None = None,
    keep: int = 3,
    seed: int | None = None,
    agent: AgentSource | None = None,
    forecasters: Sequence[str] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    out: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
    plugins: Iterable[PluginSource] = (),
    format: TableFormat = "parquet",
    progress: Callable[[float, str], None] | None = None,
) -> Falsification:
    """Spend so many runs on finding violations, and `keep` so many distinct ones of each requirement."""
    budget, keep = (
        checked_count(budget, "runs", MAX_BUDGET),
        checked_count(keep, "examples to keep", MAX_KEPT),
    )
    check_free(out)
    overrides = with_seed(overrides, seed)
    compiled = open_unsteered(source, agent, forecasters, overrides, plugins)
    chosen = [requirements] if isinstance(requirements, str) else list(dict.fromkeys(requirements or ()))
    for name in chosen:
        check_requirement(compiled, name)
    if not (names := chosen or [about.name for about in compiled.requirements]):
        raise InputError("The scenario has no requirements, so there is nothing to falsify.")
    check_seeds(compiled.scenario.seed, budget)

    case, provenance = Case.of(compiled), Provenance(compiled)
    words = ["offing", "falsify", "scenario.yaml", "--budget", str(budget), "--keep", str(keep)]
    words += [word for name in chosen for word in ("--requirement", name)]
    made = provenance.describe() | {"command": shlex.join([*words, *provenance.plugin_options])}
    with Dispatcher([case], budget, workers, cluster) as dispatcher:
        search = _Search(case, dispatcher, budget, progress)
        search.run(names)
        with new_results(out, compiled.scenario.name) as results:
            provenance.write_inputs(results.draft, {("uniforms",): UNIFORMS})
            summary = search.write(results.draft, format, names, keep, provenance)
            write_json(results.draft / SUMMARY, json_ready(summary | {"provenance": made}))
    return Falsification(results.path, compiled.registry.sources)


class _Search:
    def __init__(
        self, case: Case, dispatcher: Dispatcher, budget: int, progress: Callable[[float, str], None] | None
    ) -> None:
        self._case, self._compiled, self._dispatcher = case, case.compiled, dispatcher
        self._space, self._budget, self._progress = Space(case.compiled, budget), budget, progress
        self._seeds = case.compiled.scenario.seed + np.arange(budget)
        self._scores, self._kinship = (
            np.empty((budget, self._space.size)),
            Kinship(case.compiled, self._space),
        )
        self._tables: list[pa.Table] = []
        self._done = self._violating = self._reduction_runs = 0

    def run(self, names: list[str]) -> None:
        rng = np.random.default_rng(keys(self._seeds[:1], "falsify"))
        self._caught = hunt(partial(self._sail, names), names, self._space.size, self._budget, rng)

    def _sail(self, names: list[str], z: np.ndarray) -> dict[str, np.ndarray]:
        own = slice(self._done, self._done + len(z))
        self._scores[own], self._done = z, own.stop
        self._tables.append(
            rows := self._dispatcher.sail(self._case, Batch(self._seeds[own], self._space.uniforms(z)))
        )
        margins = {name: search_margins(rows, name) for name in names}
        self._violating += int(np.any([own[:, 0] < 0 for own in margins.values()], axis=0).sum())
        if self._progress:
            self._progress(self._done / self._budget, f"{self._done:,} runs, {self._violating:,} violations")
        return margins

    def write(
        self, folder: Path, format: TableFormat, names: list[str], keep: int, provenance: Provenance
    ) -> dict[str, Any]:
        write_uniforms(folder / UNIFORMS, [(self._seeds, self._space.uniforms(self._scores))])
        [table] = write_runs(folder, format, [Sailed(self._case, [lambda t=t: t for t in self._tables])])
        runs, setups = table.outcomes, {about.name: about for about in self._compiled.requirements}
        (folder / "violations").mkdir()
        text, found, written = provenance.text_of(self._compiled, ".."), {}, list[dict[str, Any]]()
        for name in (*names, None):
            hits = np.flatnonzero(violated(runs, name))
            found[name] = {"violations": len(hits), "first_run": hits[0] + 1 if len(hits) else None}
            if name is not None:
                about = {"text": setups[name].text, "unit": setups[name].unit}
                found[name] |= {"least_margin": runs[f"margin.{name}"].min(), **about}
            # Violations that were met on the way are of other kinds than those that hunts end with.
            met = hits[:: len(hits) // (2 * keep + 2) + 1]
            candidates = list(dict.fromkeys([*self._caught.get(name or "", [])[: 3 * keep + 3], *met]))
            for example in self._distinct(name, candidates, keep):
                written += self._write_plain(folder, len(written) + 1, name, example, text)
        firsts = [one["first_run"] for one in found.values() if one["first_run"]]
        return {
            "version": FORMAT_VERSION,
            "kind": Falsification.kind,
            "scenario": self._compiled.scenario.name,
            "description": self._compiled.scenario.description,
            **{name: self._case.describe()[name] for name in ("agent", "forecaster")},
            "seed": self._seeds[0],
            "runs": self._budget,
            "reduction_runs": self._reduction_runs,
            "table": f"runs.{format}",
            "passed": not firsts and not np.any(runs["undecided"]),
            "first_run": min(firsts, default=None),
            **undecided_runs(runs),
            "wrecks": found.pop(None),
            "requirements": found,
            "violations": written,
        }

    def _distinct(self, name: str | None, candidates: list[int], keep: int) -> list[Example]:
        violates, by_cause = partial(self._violates, name), dict[bytes, list[Example]]()
        affordable = self._reduction_runs + max(self._budget * _REDUCTION_SHARE, _LEAST_REDUCTION)
        for tried, run in enumerate(candidates):
            if tried >= keep and self._reduction_runs > affordable:
                break
            drawn = self._compiled.draw(self._seeds[[run]], self._space.uniforms(self._scores[[run]]))
            # A world that was drawn again has other scores than it was given.
            scores = self._space.scores_of(drawn.uniforms) if drawn.redraws[0] else self._scores[run]
            example = reduce(
                Example(self._seeds[run], scores, present_systems(self._compiled, drawn)), violates
            )
            by_cause.setdefault(self._kinship.cause(example), []).append(example)
        known: list[Example] = []
        simplest_first = sorted(by_cause.values(), key=lambda examples: examples[0].kept.sum())
        for example in filter(None, chain.from_iterable(zip_longest(*simplest_first))):
            if len(known) < keep and self._kinship.is_new(example, known, violates):
                known.append(example)
        return known

    def _batch(self, examples: list[Example]) -> Batch:
        seeds, scores, kept = map(np.array, zip(*examples, strict=True))
        return Batch(seeds, self._space.uniforms(scores), ~kept)

    def _violates(self, name: str | None, examples: list[Example]) -> np.ndarray:
        self._reduction_runs += len(examples)
        return violated(self._dispatcher.sail(self._case, self._batch(examples)), name)

    def _write_plain(
        self, folder: Path, number: int, name: str | None, example: Example, text: str
    ) -> list[dict[str, Any]]:
        """Only a file that has been read back, and seen to violate, is kept."""
        compiled, drawn = self._compiled, self._compiled.draw(*self._batch([example])[:2])
        file = f"violations/{number}-{slug(name or 'wreck') or 'violation'}.yaml"
        about = {
            "name": f"{compiled.scenario.name[:150]}, violation {number}",
            "description": f"Violates {name}." if name else "Ends in a grounding or a collision.",
        }
        for digits in _DIGITS:
            (folder / file).write_text(
                plain_text(compiled, text, drawn, example.kept, digits, **about), "utf-8"
            )
            with suppress(InputError):  # rounding can put a value out of its range
                rows = sail_rows(
                    open_scenario(folder / file, plugins=compiled.registry.sources),
                    Batch(drawn.worlds.clocks["seed"]),
                )
                if violated(rows, name)[0]:
                    margin = rows[f"margin.{name}"][0].as_py() if name else None
                    systems = {
                        "systems": example.kept.sum(),
                        "systems_drawn": present_systems(compiled, drawn).sum(),
                    }
                    return [
                        {"file": file, "requirement": name, "margin": margin, "seed": example.seed, **systems}
                    ]
        (folder / file).unlink()
        return []
