"""What one case of a campaign comes to: each risk with its verdict, and the spread of time and fuel."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..search.rare import Sampling
from .cases import Case
from .causes import Causes
from .departures import departure_study
from .estimates import Estimate, Evidence, runs_to_show
from .rare import weigh_rare
from .records import evidence_of, records_behind
from .rows import counted_against, undecided_runs, violated
from .table import Runs

FIGURES = ("elapsed_s", "fuel_kg", "co2_kg", "distance_m", "waiting_s", "late_s", "sailing_fuel_kg")
COMPLETED = ("arrived", "on_station")
PERCENTILES = (0, 5, 25, 50, 75, 95, 100)
PASSED, FAILED, NOT_SHOWN = "passed", "failed", "not shown"
_MOST_NAMED = 5


class Plain(NamedTuple):
    """The runs of a case that were drawn as the scenario says, for comparing them with another's."""

    against: dict[str | None, np.ndarray]  # by requirement, and for wrecks under None
    figures: dict[str, np.ndarray]  # NaN unless the voyage was completed
    redraws: np.ndarray
    evidence: Evidence
    shared: int  # so many of the first seeds are every case's

    @classmethod
    def of(cls, runs: pd.DataFrame, requirements: list[str], evidence: Evidence) -> "Plain":
        completed = runs["outcome"].isin(COMPLETED).to_numpy()
        return cls(
            {name: counted_against(runs, name) for name in (*requirements, None)},
            {name: np.where(completed, runs[name], np.nan) for name in FIGURES},
            runs["redraws"].to_numpy(np.int16),
            evidence,
            len(runs),
        )


def summarise_case(
    case: Case, table: Runs, rare: tuple[str, Sampling] | None = None
) -> tuple[dict[str, Any], Plain]:
    scenario, every = case.compiled.scenario, table.outcomes
    runs = every if rare is None else every.iloc[: np.sum(rare[1].stages == 0)]
    records = list(records_behind(case.compiled, runs))
    evidence, causes = evidence_of(records), Causes(table.parameters.iloc[: len(runs)])
    plain = Plain.of(runs, [about.name for about in case.compiled.requirements], evidence)

    requirements = {}
    for about in case.compiled.requirements:
        stated, margins = scenario.requirements.get(about.name), runs[f"margin.{about.name}"].to_numpy()
        allowed = stated.allowed_probability if stated else 0.0
        of_traffic = "traffic_distance" in about.text
        risk = _risk(
            runs, every, about.name, allowed, evidence_of(records, of_traffic) if of_traffic else evidence
        )
        if rare and rare[0] == about.name:
            estimate, risk["rare"] = weigh_rare(case, table, *rare, of_traffic)
            # An estimate in doubt can fail a requirement, but only the plain runs can then pass it.
            verdict = _verdict(estimate, allowed, counted_against(every, about.name))
            if verdict == PASSED and risk["rare"]["doubts"] and risk["verdict"] != PASSED:
                verdict = NOT_SHOWN
            risk |= _counts(every, about.name) | estimate.named("probability")
            risk |= {"verdict": verdict, "runs_needed": None, "steered_violations": 0}
        known = margins[~np.isnan(margins)]
        requirements[about.name] = risk | {
            "exercised": len(known),
            "vessel": about.vessel,
            "text": about.text,
            "unit": about.unit,
            "margins": _percentiles(known),
            "causes": causes.of(margins),
        }
    wrecks = _risk(
        runs, every, None, scenario.allowed_wreck_probability, evidence_of(records, of_traffic=True)
    )
    undecided = undecided_runs(every)
    summary = case.describe() | {
        "runs": len(every),
        "plain_runs": len(runs),
        "passed": not undecided["errors"]
        and all(r["verdict"] == PASSED for r in (*requirements.values(), wrecks)),
        "requirements": requirements,
        "wrecks": wrecks,
        "outcomes": runs["outcome"].value_counts().to_dict(),
        **undecided,
        "figures": {name: _distribution(values, evidence) for name, values in plain.figures.items()},
        **departure_study(case.compiled, runs, evidence),
        "records": [record.describe() for record in records],
        "redrawn": np.count_nonzero(runs["redraws"]),
        "parameters": list(table.parameters.columns),
        "sources": case.compiled.sources(),
    }
    return summary, plain


def _risk(
    runs: pd.DataFrame, every: pd.DataFrame, name: str | None, allowed: float, evidence: Evidence
) -> dict[str, Any]:
    estimate = evidence.probability(violated(runs, name), runs["undecided"].to_numpy())
    verdict = _verdict(estimate, allowed, counted_against(every, name))
    more_would_help = verdict == NOT_SHOWN and not evidence.groupings
    broken = every.loc[violated(every, name), ["seed"] if name is None else ["seed", f"margin.{name}"]]
    worst = broken.head(_MOST_NAMED) if name is None else broken.nsmallest(_MOST_NAMED, f"margin.{name}")
    return {
        **estimate.named("probability"),
        **_counts(runs, name),
        "steered_violations": int(violated(every, name)[len(runs) :].sum()),
        "allowed": allowed,
        "verdict": verdict,
        "runs_needed": runs_to_show(estimate.value, allowed) if more_would_help else None,
        "worst": worst.rename(columns={f"margin.{name}": "margin"}).to_dict("records"),
    }


def _counts(runs: pd.DataFrame, name: str | None) -> dict[str, int]:
    known = int(violated(runs, name).sum())
    return {
        "runs": len(runs),
        "violations": known,
        "undecided": int(counted_against(runs, name).sum()) - known,
    }


def _verdict(estimate: Estimate, allowed: float, against: np.ndarray) -> str:
    if not allowed:
        return FAILED if against.any() else PASSED
    return PASSED if estimate.high <= allowed else FAILED if estimate.low > allowed else NOT_SHOWN


def _distribution(values: np.ndarray, evidence: Evidence) -> dict[str, Any]:
    known = values[completed := ~np.isnan(values)]
    mean = evidence.where(completed).mean(known)
    return {"runs": len(known), **mean.named("mean"), "percentiles": _percentiles(known)}


def _percentiles(values: np.ndarray) -> dict[str, float] | None:
    if not len(values):
        return None
    found = np.percentile(values, PERCENTILES, method="inverted_cdf")
    return dict(zip(map(str, PERCENTILES), found, strict=True))
