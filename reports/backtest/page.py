"""Putting a backtest's report together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...forecasters.scores.names import CLIMATOLOGY, PERSISTENCE
from ...scenarios.phrases import counted
from ..page import publish_page
from ..sheet import Picture, house_style
from ..units import duration
from .events import event_plots, rows_at
from .results import MOST_LEADS, Results
from .score_plots import band_plots, calibration_plots, lead_plots, month_plots, reliability_plots
from .tables import band_table, interval_table, score_table, site_table, warning_tables
from .words import amounts, heading, metres, share, verdict

if TYPE_CHECKING:
    from ...scenarios import Backtest

_MOST_WITH_EVENTS = 3


def write_backtest_page(backtest: Backtest) -> Path:
    results = Results(backtest.summary)
    detailed = results.detailed_leads()
    with house_style():
        overview = list(lead_plots(results))
        details = [_details(results, backtest.forecasts, lead, len(detailed)) for lead in detailed]
    groups = [group for one in details for group in (*one["plots"].values(), *one["events"].values())]
    pictures = [*overview, *(picture for group in groups for picture in group)]
    return publish(
        "backtest.html",
        backtest,
        results,
        pictures,
        scores=score_table(results),
        overview=overview,
        details=details,
    )


def publish(
    template: str, backtest: Backtest, results: Results, pictures: Sequence[Picture], **parts: Any
) -> Path:
    """With what the pages of every kind share. `parts` may have other `findings`, and then a `block`."""
    summary = backtest.summary
    tested = results.subjects or [label for label in results.labels if label != PERSISTENCE]
    if "findings" not in parts:
        parts["findings"] = [_finding(results, label) for label in tested]
        parts["block"] = max(
            (s["block_s"] for s in summary["scores"] if s["skill_low"] is not None), default=0
        )
    return publish_page(
        template,
        backtest.folder,
        pictures,
        summary=summary,
        results=results,
        title=heading(tested or [PERSISTENCE], summary["sources"]),
        runs=counted(len(backtest.forecasts["record"].unique()), "simulated run"),
        leads_left_out=len(results.scored_leads) - len(parts["details"]),
        duration=duration,
        metres=metres,
        share=share,
        **parts,
    )


def _finding(results: Results, label: str) -> dict[str, str]:
    scores = results.find("scores", forecaster=label)
    tone, words, sentence = verdict(label, scores)
    text = " ".join([sentence, *amounts(scores, results.find("scores", forecaster=CLIMATOLOGY))])
    if label in results.derived:
        tone, words = "derived", "Derived from the truth"
    return {"tone": tone, "words": words, "text": text}


def _details(results: Results, table: Any, lead: float, lead_count: int) -> dict[str, Any]:
    suffix = f"{lead:.10g}s"
    makers = {
        "bands": band_plots,
        "reliability": reliability_plots,
        "calibration": calibration_plots,
        "months": month_plots,
    }
    return {
        "lead": duration(lead),
        "plots": {name: list(make(results, lead, suffix)) for name, make in makers.items()},
        "bands": band_table(results, lead),
        "warnings": warning_tables(results, lead),
        "any_fog": any(entry["events"] for entry in results.find("thresholds", lead_s=lead)),
        "intervals": interval_table(results, lead),
        "at_ceiling": max(score["at_ceiling"] or 0 for score in results.find("scores", lead_s=lead)),
        "sites": site_table(results, lead),
        "events": dict(_events(results, table, lead, lead_count, suffix)),
    }


def _events(
    results: Results, table: Any, lead: float, lead_count: int, suffix: str
) -> Iterator[tuple[str, list[Picture]]]:
    rows = rows_at(table, lead, results.summary["cap_m"])
    labels = (results.subjects or results.labels[:1])[:_MOST_WITH_EVENTS]
    most = 2 if lead_count * len(labels) <= MOST_LEADS else 1
    for label in labels:
        if pictures := list(event_plots(results, rows, label, lead, most, suffix)):
            yield label, pictures
