"""A campaign on a rare violation: sailing the sampler's stages, and judging what they show."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa

from ...sim.hashing import keys
from ..search.lobes import effective_count
from ..search.rare import Sampling, plain_runs, sample_rare
from ..search.space import Space
from ..search.tilt import Tilt
from .cases import Case
from .causes import numbers_of
from .estimates import Estimate, clopper_pearson, jackknife, weighted_sum, widening
from .records import evidence_of, records_behind
from .rows import Batch, counted_against, search_margins, violated
from .table import Runs

# An estimate is in doubt if it rests on fewer violations of equal weight, or more than this on one.
_LEAST_EFFECTIVE, _HEAVIEST = 25, 0.15
_DISAGREEMENT = 3.5  # standard errors
_MOST_PARAMETERS, _LEAST_SHIFT = 8, 0.15


def sail_rare(
    case: Case, requirement: str, seed: int, runs: int, sail: Callable[[int, Batch], pa.Table]
) -> tuple[Sampling, list[Batch]]:
    """`sail` takes the number of a batch's first run. Also returns the batches whose uniforms were set."""
    space, steered, done = Space(case.compiled, runs), list[Batch](), 0
    # The plain sample is every case's. The later seeds are its own, so that a seed names one world.
    seeds = seed + np.arange(runs)
    seeds[plain_runs(runs) :] += case.number * (runs - plain_runs(runs))

    def stage(z: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
        nonlocal done
        own = seeds[done : done + (z if isinstance(z, int) else len(z))]
        if isinstance(z, int):
            batch, z = Batch(own), space.own_scores(own)
        else:
            steered.append(batch := Batch(own, space.uniforms(z)))
        rows, done = sail(done, batch), done + len(own)
        margins = search_margins(rows, requirement)
        margins[rows["undecided"].to_numpy(), 0] = -1e-9  # they count against it
        return z, margins

    rng = np.random.default_rng(keys([seed], f"rare {requirement}"))
    return sample_rare(stage, Tilt.level(space.size, space.families()), runs, rng), steered


def weigh_rare(
    case: Case, table: Runs, requirement: str, sampling: Sampling, of_traffic: bool
) -> tuple[Estimate, dict[str, Any]]:
    runs, counted, plain = table.outcomes, sampling.lineages >= 0, sampling.stages == 0
    hits, against = violated(runs, requirement), counted_against(runs, requirement)
    evidence = evidence_of(list(records_behind(case.compiled, runs)), of_traffic)
    seen_plainly = evidence.where(plain).probability(hits[plain], against[plain] & ~hits[plain])

    def estimate_of(mask: np.ndarray) -> tuple[Estimate, np.ndarray]:
        parts = np.bincount(sampling.lineages[counted], (sampling.shares * mask)[counted])
        if not parts.any():
            return Estimate(0.0, 0.0, seen_plainly.high), parts
        variance = len(parts) * float(parts.var(ddof=1))
        for blocks, _ in evidence.groupings:
            sizes = np.bincount(blocks, plain) / plain.sum()
            between, freedom = jackknife(np.bincount(blocks, sampling.shares * mask), sizes)
            variance = max(variance, min(between * widening(freedom), 1.0))
        found = weighted_sum(parts, variance)
        return found._replace(high=max(found.high, evidence.unseen())), parts

    estimate, parts = estimate_of(against)
    estimate = estimate._replace(low=estimate_of(hits)[0].low)
    doubts = _doubts(sampling, against, parts, estimate, seen_plainly)
    if sampling.method == "plain sampling" or not parts.any():
        estimate = seen_plainly
    variance = len(parts) * float(parts.var())
    return estimate, {
        "method": sampling.method,
        "trusted": not doubts,
        "doubts": doubts,
        "effective_violations": effective_count(parts),
        "heaviest_share": parts.max() / parts.sum() if parts.any() else None,
        "worth_plain_runs": parts.sum() * (1 - parts.sum()) / variance if variance else None,
        "stages": _stages(sampling, hits, runs[f"margin.{requirement}"].to_numpy()),
        "parameters": _where_they_lie(table, sampling.shares * against, plain, effective_count(parts)),
    }


def _doubts(
    sampling: Sampling, against: np.ndarray, parts: np.ndarray, estimate: Estimate, seen_plainly: Estimate
) -> list[str]:
    if sampling.method == "plain sampling":
        return []  # its interval is exact
    if not parts.any():
        return ["No counted run was a violation, so the interval is only the plain sample's. Give more runs."]
    doubts = []
    if (effective := effective_count(parts)) < _LEAST_EFFECTIVE:
        doubts.append(
            f"It rests on the worth of only {int(effective)} independent violations. Give more runs."
        )
    if (heaviest := parts.max() / parts.sum()) > _HEAVIEST:
        doubts.append(f"One violation and its kin carry {heaviest:.0%} of it, so heavier ones may be unseen.")
    if sampling.cut_short:
        doubts.append("The runs ran out while it was closing in on another way to fail. Give more runs.")
    plain = against[sampling.stages == 0]
    if (
        clopper_pearson(plain.sum(), len(plain)).low > 3 * estimate.high
        or seen_plainly.high < estimate.low / 3
    ):
        doubts.append("It disagrees with the plain sample, so a way to fail may have been missed.")
    if sampling.method == "importance sampling":
        terms, counted = sampling.shares * against, sampling.lineages >= 0
        last = sampling.stages == sampling.stages.max()
        late, early = terms[last], terms[counted & ~last]
        error = np.sqrt(late.var() / len(late) + early.var() / len(early))
        if abs(late.mean() - early.mean()) > _DISAGREEMENT * error:
            doubts.append(
                "Its last stage disagrees with those before, so it had not settled. Give more runs."
            )
    return doubts


def _stages(sampling: Sampling, hits: np.ndarray, margins: np.ndarray) -> list[dict[str, Any]]:
    return [
        {
            "runs": (own := sampling.stages == stage).sum(),
            "violations": hits[own].sum(),
            "median_margin": np.median(np.nan_to_num(margins[own], nan=np.inf, posinf=np.inf)),
            "counted": bool(sampling.shares[own].any()),
        }
        for stage in range(sampling.stages.max() + 1)
    ]


def _where_they_lie(
    table: Runs, weights: np.ndarray, plain: np.ndarray, effective: float
) -> list[dict[str, Any]]:
    """The parameters that are most unusual among violations, by Kolmogorov's distance."""
    found, size = [], len(table.parameters)
    weights, plain = weights[:size], plain[:size]
    for name, column in table.parameters.items():
        values = numbers_of(column)
        usual, held = np.sort(values[plain & ~np.isnan(values)]), (weights > 0) & ~np.isnan(values)
        if held.any() and len(usual):
            order = np.argsort(values[held])
            ranked, shares = values[held][order], np.cumsum(weights[held][order]) / weights[held].sum()
            grid = np.append(usual, ranked)
            among = np.append(0, shares)[np.searchsorted(ranked, grid, side="right")]
            shift = np.abs(among - np.searchsorted(usual, grid, side="right") / len(usual)).max()
            if shift > max(_LEAST_SHIFT, 2 / np.sqrt(min(effective, len(usual)))):
                ends = ranked[np.searchsorted(shares, (0.05, 0.5, 0.95))]
                percentiles = dict(zip(("5", "50", "95"), ends, strict=True))
                found.append({"parameter": name, "shift": shift, "percentiles": percentiles})
    return sorted(found, key=lambda one: -one["shift"])[:_MOST_PARAMETERS]
