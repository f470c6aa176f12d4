"""Putting the report together."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ....forecasters.scores.names import AGE_ALONE, CLIMATOLOGY
from ....scenarios.phrases import counted
from ...sheet import house_style
from ...units import duration
from ..page import publish
from ..results import Results
from ..tables import COUNT, Columns, Table, column, gain, most_of, site_table, skill_columns, table_of
from ..words import missing_intervals, share, verdict
from . import plots, words

if TYPE_CHECKING:
    from ....scenarios import Backtest

_BRIER: Columns = {"Brier score": column("brier", "{:.4f}".format)}
_RATES: Columns = {
    title: column(key, words.fraction)
    for title, key in {"CSI": "csi", "Precision": "precision", "POD": "pod", "F1": "f1"}.items()
}
_TIMES: Columns = {
    "RMSE": column("rmse", words.hours),
    "MAE": column("mae", words.hours),
    "Bias": column("bias", words.hours, signed=True),
    "R²": column("r2", words.fraction),
    "Forecasts": column("timed", COUNT),
}
_OF_SITES: Columns = {
    "Skill": gain("skill", CLIMATOLOGY),
    **_BRIER,
    **_RATES,
    "Forecasts": column("count", COUNT),
}


def write_clearing_page(backtest: Backtest) -> Path:
    summary = backtest.summary
    results = Results(summary)
    with house_style():
        overview, importance = list(plots.overview_plots(results)), list(plots.importance_plots(results))
        example = list(plots.example_plots(results, backtest.forecasts))
        by_lead = {lead: list(plots.lead_plots(results, lead)) for lead in results.detailed_leads()}
    return publish(
        "clearing-backtest.html",
        backtest,
        results,
        [*overview, *importance, *example, *(picture for own in by_lead.values() for picture in own)],
        findings=[_finding(results, label) for label in results.subjects],
        block=0,
        scores=_score_table(results),
        overview=overview,
        details=[
            {"lead": duration(lead), "plots": own, "sites": site_table(results, lead, _OF_SITES)}
            for lead, own in by_lead.items()
        ],
        times=table_of("", _TIMES, [("", "", words.timed(results.find("scores")))]),
        importance=importance,
        example=example,
        question=words.question(summary),
        dropped=words.dropped(summary),
        leak=words.LEAK,
        counted=counted,
    )


def _score_table(results: Results) -> Table:
    groups = []
    for lead in results.leads:
        own = results.find("scores", lead_s=lead)
        cleared = f"{share(own[-1]['cleared'])} of {most_of(own):,} cleared"
        groups.append((duration(lead), cleared, own))
    return table_of("Within", skill_columns(CLIMATOLOGY) | _BRIER | _RATES, groups)


def _finding(results: Results, label: str) -> dict[str, str]:
    scores = results.find("scores", forecaster=label)
    tone, verdict_words, sentence = verdict(label, scores, CLIMATOLOGY)
    sentences, means = [sentence], dict(words.mean_skills(results.summary["scores"]))
    if label in means and AGE_ALONE in means:
        own, by_age = (words.on_average(means[one], len(scores)) for one in (label, AGE_ALONE))
        sentences.append(f"Its Brier score is {own}, and from the fog's age alone it is {by_age}.")
    if results.summary["split"] == "rows":
        tone, verdict_words = "doubtful", "Leaks"
    return {"tone": tone, "words": verdict_words, "text": " ".join(sentences + missing_intervals(scores))}
