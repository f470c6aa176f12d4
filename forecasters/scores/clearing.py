"""Every score of a backtest of clearing, from its table."""

from typing import TYPE_CHECKING, Any

import numpy as np

from .bootstrap import FEWEST_BLOCKS, skill_interval
from .events import brier_score, contingency, reliability
from .names import CLIMATOLOGY
from .point import bias, mae, mean, r_squared, rmse, skill

if TYPE_CHECKING:
    import pandas as pd

_ROW, _EVENT = ["record", "site", "issued", "lead_s"], ["record", "site", "onset"]
_EDGES = np.linspace(0, 1, 11)


def score_clearing(table: "pd.DataFrame", *, shared_weather: bool = True) -> dict[str, list[dict[str, Any]]]:
    """`scores`, `sites` and `reliability`, from the columns of such a backtest's `forecasts.parquet`.

    Events that begin on one day are resampled together, unless they are of runs with no `shared_weather`.
    """
    usual = table.loc[table["forecaster"] == CLIMATOLOGY, [*_ROW, "probability"]]
    rows = table.merge(usual.rename(columns={"probability": "usual"}), how="left", on=_ROW)
    days = [rows["onset"].dt.floor("D"), *([] if shared_weather else [rows["record"]])]
    rows["block"] = rows.groupby(days, observed=True).ngroup()
    scores, sites, bins, has_sites = [], [], [], len(rows["site"].unique()) > 1
    for (label, lead), own in rows.groupby(["forecaster", "lead_s"], observed=True):  # pyright: ignore[reportGeneralTypeIssues]
        key, known = {"forecaster": label, "lead_s": lead}, own.dropna(subset="cleared")
        scores.append(key | _of_chances(known) | _interval(known) | _of_times(own))
        if has_sites:
            sites += [
                key | {"site": site} | _of_chances(at) for site, at in known.groupby("site", observed=True)
            ]
        counted = reliability(*_columns(known, "probability", "cleared"), edges=_EDGES)
        bins += [
            key | {"count": int(count), "forecast": promised, "observed": came}
            for count, promised, came in zip(*counted, strict=True)
            if count
        ]
    return {"scores": scores, "sites": sites, "reliability": bins}


def _columns(rows: "pd.DataFrame", *names: str) -> list[np.ndarray]:
    return [rows[name].to_numpy(float) for name in names]


def _of_chances(rows: "pd.DataFrame") -> dict[str, Any]:
    chance, cleared, usual = _columns(rows, "probability", "cleared", "usual")
    brier, outcomes = brier_score(chance, cleared), contingency(chance >= 0.5, cleared == 1)
    gain = skill(brier, brier_score(usual, cleared))
    return {
        "count": len(rows),
        "events": len(rows.drop_duplicates(_EVENT)),
        "cleared": mean(cleared),
        "brier": brier,
        "brier_skill": gain,
        "skill": gain,
        **outcomes.with_rates(),
        "precision": outcomes.precision,
        "f1": outcomes.f1,
    }


def _interval(rows: "pd.DataFrame") -> dict[str, Any]:
    chance, cleared, usual = _columns(rows, "probability", "cleared", "usual")
    low, high, blocks = skill_interval(chance, cleared, reference=usual, blocks=rows["block"].to_numpy(int))
    few = f"it takes fog on {FEWEST_BLOCKS} days or runs, and there is fog on {blocks}"
    return {
        # That interval is on the skill in the root of the Brier score.
        "skill_low": 1 - (1 - low) ** 2,
        "skill_high": 1 - (1 - high) ** 2,
        "no_interval": few if blocks < FEWEST_BLOCKS else None,
    }


def _of_times(rows: "pd.DataFrame") -> dict[str, Any]:
    pair = _columns(rows.dropna(subset=["forecast_s", "observed_s"]), "forecast_s", "observed_s")
    scores = {"rmse": rmse, "mae": mae, "bias": bias, "r2": r_squared}
    return {"timed": len(pair[0]), **{name: score(*pair) for name, score in scores.items()}}
