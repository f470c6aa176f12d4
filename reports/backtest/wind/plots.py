"""Plots of the scores."""

from collections.abc import Iterator

import numpy as np

from ....forecasters.scores.names import PERSISTENCE
from ...sheet import Picture
from ...units import number
from ...units import speed as knots
from ..results import Results
from ..score_plots import diagonal_plot, lead_axis, lead_plots, line_plot, lines_of, ranked_plot

_FEWEST_RANKED, _MOST_RANKED, _LEAST_SHARE = 3, 24, 1e-3


def _speed(value: float) -> str:
    return f"{number(value)} m/s"


def overview_plots(results: Results) -> Iterator[Picture]:
    yield from lead_plots(results, _speed)
    across = lead_axis(results)
    if errors := lines_of(results, results.summary["scores"], "lead_s", results.leads, "speed_rmse"):
        yield line_plot(results, "Error of the speed (RMSE)", across, errors, _speed).picture("speed-rmse")
    if met := [entry["threshold_ms"] for entry in results.summary["thresholds"] if entry["events"]]:
        entries = results.find("thresholds", threshold_ms=min(met))
        title = f"Warnings of {knots(min(met))} or more (CSI)"
        lines = lines_of(results, entries, "lead_s", results.leads, "csi")
        yield line_plot(results, title, across, lines, number).picture("csi")


def ranking_plots(results: Results, lead: float, suffix: str) -> Iterator[Picture]:
    """With a name on each row, which is easier to read than many colours."""
    scores = [one for one in results.find("scores", lead_s=lead) if one["forecaster"] in results.subjects]
    scores = sorted((one for one in scores if one["skill"] is not None), key=lambda one: one["skill"])
    if len(scores := scores[-_MOST_RANKED:]) < _FEWEST_RANKED:
        return
    kinds = {
        "rank": ("Skill, with any 95% interval", ("skill", "skill_low", "skill_high")),
        "rank-speed": ("Skill in the speed alone", ("speed_skill",) * 3),
    }
    for name, (title, keys) in kinds.items():
        ranked = [(score["forecaster"], [score[key] for key in keys]) for score in scores]
        yield ranked_plot(results, title, ranked, PERSISTENCE).picture(f"{name}-{suffix}")


def spread_plots(results: Results, lead: float, suffix: str) -> Iterator[Picture]:
    lines = {}
    for label in results.colours:
        bins = results.find("spread", lead_s=lead, forecaster=label)
        fewest = _LEAST_SHARE * sum(one["count"] for one in bins)
        lines[label] = np.array(
            [complex(one["spread"], one["rmse"]) for one in bins if one["count"] >= fewest]
        )
    points = np.concatenate(list(lines.values()))
    top = max(np.real(points).max(initial=0), np.imag(points).max(initial=0))
    if sheet := diagonal_plot(
        results, "Error, by the spread that was stated", ("Spread", "RMSE"), lines, top, _speed
    ):
        yield sheet.picture(f"spread-{suffix}")
