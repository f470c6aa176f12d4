"""Go/no-go figures: what a departure rule costs and buys, over all runs and by local month and hour."""

from typing import Any

import numpy as np
import pandas as pd

from ..compiler import CompiledScenario
from ..schema.start import zone_of
from .estimates import Evidence
from .rows import violated


def departure_study(compiled: CompiledScenario, runs: pd.DataFrame, evidence: Evidence) -> dict[str, Any]:
    names, depart = [about.name for about in compiled.requirements], compiled.scenario.vessels[0].depart
    hits, unknown = {name: violated(runs, name) for name in names}, runs["undecided"].to_numpy()
    cancelled, delay = (runs["outcome"] == "cancelled").to_numpy(), runs["delay_s"].to_numpy()
    sailed = ~cancelled & ~np.isnan(delay)

    def risks(among: np.ndarray) -> dict[str, Any]:
        part = evidence.where(among)
        return {
            name: part.probability(hits[name][among], unknown[among]).named("probability") for name in names
        }

    def costs(among: np.ndarray) -> dict[str, Any]:
        return {
            "cancelled": evidence.where(among).probability(cancelled[among]).named("probability"),
            "delay_s": evidence.where(among & sailed).mean(delay[among & sailed]).named("mean"),
        }

    study: dict[str, Any] = {
        "departure": {"when": depart and depart.when.text, **costs(np.ones(len(runs), bool))}
        | {"requirements_if_sailed": risks(~cancelled)}
    }
    if "start" in runs:
        zone = zone_of(compiled.scenario.source.data["start"])
        local = runs["start"].dt.tz_convert(zone).dt
        study["zone"] = str(zone)
        for period, values in (("month", local.month.to_numpy()), ("hour", local.hour.to_numpy())):
            study[f"by_{period}"] = [
                {
                    period: value,
                    "runs": (among := values == value).sum(),
                    **costs(among),
                    "requirements": risks(among),
                }
                for value in np.unique(values)
            ]
    return study
