"""A row for each run of a batch: how it went, where it went wrong, and what was drawn for it."""

from collections.abc import Iterator, Mapping
from itertools import count, takewhile
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from ...sim.earth import to_lat_lon
from ...sim.errors import RunError
from ...sim.vessels.tables import COLLIDED, GROUNDED, LEFT_DATA
from ...sim.world import Worlds
from ..batch import sail, voyage_columns
from ..compiler import CompiledScenario, Draw
from ..compiler.draws import TIMES

# An entry with more copies than this would bury the table in columns. Its seed still gives its draws.
MOST_COPIES = 100
_LONGEST_ERROR, _MOST_NAMED = 1000, 5


class Batch(NamedTuple):
    seeds: np.ndarray
    uniforms: Mapping[str, np.ndarray] | None = None  # or else the seeds' own
    omitted: np.ndarray | None = None  # as in `CompiledScenario.draw`

    def part(self, rows: slice | np.ndarray) -> "Batch":
        uniforms = self.uniforms and {name: own[rows] for name, own in self.uniforms.items()}
        return Batch(self.seeds[rows], uniforms, None if self.omitted is None else self.omitted[rows])


def sail_rows(compiled: CompiledScenario, batch: Batch) -> pa.Table:
    """A run in which a plug-in raises gets the error in its row, and the others do not notice."""
    drawn, errors = compiled.draw(*batch), dict[int, str]()
    unsailed = [np.arange(len(batch.seeds))]
    while unsailed:
        rows = unsailed.pop()
        whole = len(rows) == len(batch.seeds)
        worlds = drawn.worlds if whole else compiled.draw(*batch.part(rows)).worlds
        try:
            sail(compiled, worlds)
        except RunError as error:
            # Where the plug-in served many worlds at once, halving finds those at fault.
            blamed = (batch.seeds[rows] == error.seed) | (len(rows) == 1)
            errors |= dict.fromkeys(rows[blamed].tolist(), str(error))
            unsailed += [half for half in np.array_split(rows[~blamed], 2) if len(half)]
        else:
            if not whole:
                drawn.worlds.put(rows, worlds)
    return _table(compiled, drawn, errors)


def failed_rows(compiled: CompiledScenario, batch: Batch, error: str) -> pa.Table:
    return _table(compiled, compiled.draw(*batch), dict.fromkeys(range(len(batch.seeds)), error))


def _table(compiled: CompiledScenario, drawn: Draw, errors: Mapping[int, str]) -> pa.Table:
    worlds, outcomes = drawn.worlds, drawn.worlds.ships["outcome"]
    failed, messages = np.zeros(worlds.size, bool), np.full(worlds.size, None, object)
    for row, error in errors.items():
        failed[row], messages[row] = True, error[:_LONGEST_ERROR].encode(errors="replace").decode()
    wrecks = np.isin(outcomes, (GROUNDED, COLLIDED))
    found: dict[str, Any] = voyage_columns(compiled.setup, worlds) | {"wrecked": wrecks.any(axis=1)}
    found |= dict(_places(compiled, worlds, found, wrecks.argmax(axis=1)))
    found |= dict(_parts(compiled, worlds))
    for name, values in found.items():
        if values.dtype.kind == "f":
            # A margin that is infinite below is a violation, and must stay one.
            found[name] = np.where(
                failed | (np.isinf(values) & (not name.startswith("margin."))), np.nan, values
            )
        else:
            found[name] = values & ~failed if values.dtype == bool else np.where(failed, "error", values)
    return pa.table(
        {
            "seed": worlds.clocks["seed"].copy(),
            **found,
            "undecided": failed | (outcomes == LEFT_DATA).any(axis=1),
            "error": pa.array(messages, pa.string()),
            "redraws": drawn.redraws,
            **dict(_parameters(drawn)),
        }
    )


def _places(
    compiled: CompiledScenario, worlds: Worlds, found: Mapping[str, np.ndarray], wrecked: np.ndarray
) -> Iterator[tuple[str, np.ndarray]]:
    """Where the first vessel ended, or else the one that was wrecked; and where each violation was worst."""
    ends = worlds.ships["position"]
    yield from zip(("end_lat", "end_lon"), to_lat_lon(ends[np.arange(worlds.size), wrecked]), strict=True)
    vessels = [vessel.name for vessel in compiled.scenario.vessels]
    for about, checks in zip(compiled.requirements, worlds.checks.T, strict=True):
        vessel = vessels.index(about.vessel)
        if checks["always"][0]:
            time, place = checks["margin_at"], checks["worst_place"]
        else:
            time, place = worlds.ships["ended_at"][:, vessel], ends[:, vessel]
        violated = found[f"margin.{about.name}"] < 0
        for name, values in zip(("at_s", "lat", "lon"), (time, *to_lat_lon(place)), strict=True):
            yield f"worst_{name}.{about.name}", np.where(violated, values, np.nan)


def _parts(compiled: CompiledScenario, worlds: Worlds) -> Iterator[tuple[str, np.ndarray]]:
    for about, check in zip(compiled.requirements, worlds.checks[0], strict=True):
        for part, index in enumerate(range(*check["condition"]) if check["has_parts"] else ()):
            yield f"least.{about.name}[{part}]", worlds.comparisons["least"][:, index].astype(float)


def _parameters(drawn: Draw) -> Iterator[tuple[str, np.ndarray | pa.Array]]:
    for name, values in drawn.parameters.items():
        if name in TIMES:
            yield name, pa.array(np.round(values * 1e6).astype(np.int64), pa.timestamp("us", "UTC"))
        elif values.ndim == 1:
            yield name, values
        elif values.shape[1] <= MOST_COPIES:
            present = drawn.present(name, values.shape[1])
            for copy, own in enumerate(values.T):
                yield name + f"[{copy}]" * (values.shape[1] > 1), np.where(present[:, copy], own, np.nan)


def violated(runs: Any, requirement: str | None) -> np.ndarray:
    """Which runs are known to break a requirement; for None, to end in a wreck."""
    return (
        np.asarray(runs["wrecked"]) if requirement is None else np.asarray(runs[f"margin.{requirement}"]) < 0
    )


def counted_against(runs: Any, requirement: str | None) -> np.ndarray:
    """Those, and the runs that ended before anyone could tell."""
    return violated(runs, requirement) | np.asarray(runs["undecided"], bool)


def search_margins(rows: pa.Table, requirement: str) -> np.ndarray:
    """For steering: a column for the requirement and one for each part, infinite where not exercised."""
    parts = takewhile(
        set(rows.column_names).__contains__, (f"least.{requirement}[{part}]" for part in count())
    )
    margins = np.column_stack([rows[name].to_numpy() for name in (f"margin.{requirement}", *parts)])
    margins[np.isnan(margins)] = np.inf
    # A part that breaks only within a grace is not yet a violation.
    return np.where((margins < 0) & (margins[:, :1] >= 0), 1e-9 / (1 + abs(margins)), margins)


def undecided_runs(runs: Any) -> dict[str, Any]:
    """For a summary: how many there are, how many of those are errors, and why for the first few."""
    undecided = runs.loc[runs["undecided"], ["seed", "error"]]
    first = undecided.iloc[np.argsort(undecided["error"].isna(), kind="stable")[:_MOST_NAMED]]
    off_the_data = "A vessel sailed off the replayed weather on seed {}."
    return {
        "undecided": len(undecided),
        "errors": int(undecided["error"].notna().sum()),
        "first_undecided": [
            {"seed": seed, "why": error if isinstance(error, str) else off_the_data.format(seed)}
            for seed, error in first.itertuples(index=False)
        ],
    }
