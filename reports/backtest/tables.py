"""The backtest page's tables, as text. Each sets the forecasters side by side in groups, such as by lead."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from ...forecasters.scores.names import CLIMATOLOGY, PERSISTENCE
from ...scenarios.phrases import counted
from ..campaign.tables import Cell
from ..campaign.words import Json
from ..units import ABSENT, duration
from .results import Results
from .words import metres, share, skill_texts, tone

_MOST_SITES = 12


class Group(NamedTuple):
    title: str
    detail: str
    rows: list[tuple[str, list[Cell]]]  # by forecaster


class Table(NamedTuple):
    corner: str
    headings: list[str]
    groups: list[Group]
    left_out: int = 0


Columns = dict[str, Callable[[Json], Cell]]


def column(key: str, form: Callable[..., str], **options: bool) -> Callable[[Json], Cell]:
    return lambda entry: Cell(ABSENT if entry.get(key) is None else form(entry[key], **options))


def gain(key: str, baseline: str) -> Callable[[Json], Cell]:
    """A skill, which the baseline itself does not have."""
    return lambda entry: Cell("" if entry["forecaster"] == baseline else share(entry.get(key), signed=True))


COUNT = "{:,}".format
_ERRORS: Columns = {
    "RMSE": column("rmse", metres),
    "MAE": column("mae", metres),
    "Bias": column("bias", metres, signed=True),
    "Accuracy": column("accuracy", lambda percent: share(percent / 100)),
}
_RATES: Columns = {
    "Detected": column("pod", share),
    "False alarms": column("false_alarms", COUNT),
    "False-alarm ratio": column("false_alarm_ratio", share),
}


def table_of(corner: str, columns: Columns, groups: Sequence[tuple[str, str, list[Json]]]) -> Table:
    shown = [
        Group(title, detail, [(e["forecaster"], [cell(e) for cell in columns.values()]) for e in entries])
        for title, detail, entries in groups
        if entries
    ]
    return Table(corner, list(columns), shown)


def most_of(entries: Sequence[Json], key: str = "count") -> int:
    return max((entry[key] or 0 for entry in entries), default=0)


def skill_columns(baseline: str) -> Columns:
    texts = partial(skill_texts, baseline=baseline)
    return {
        "Skill": lambda score: Cell(texts(score)[0], tone=tone(score)),
        "95% interval": lambda score: Cell(texts(score)[1] or ABSENT * bool(texts(score)[0])),
    }


SKILL = skill_columns(PERSISTENCE)
WARNINGS: Columns = {
    "Hits": column("hits", COUNT),
    "Misses": column("misses", COUNT),
    **_RATES,
    "CSI": column("csi", "{:.2f}".format),
}


def score_table(results: Results) -> Table:
    columns = SKILL | _ERRORS | {"Forecasts": column("count", COUNT)}
    groups = [(duration(lead), "", results.find("scores", lead_s=lead)) for lead in results.leads]
    return table_of("Lead", columns, groups)


def band_table(results: Results, lead: float) -> Table:
    names = dict.fromkeys(entry["band"] for entry in results.summary["bands"])
    bands = {name: results.find("bands", lead_s=lead, band=name) for name in names}
    groups = [
        (name, counted(most_of(entries), "case"), entries)
        for name, entries in bands.items()
        if most_of(entries) or most_of(entries, "false_alarms")
    ]
    return table_of("Observed", _ERRORS | _RATES, groups)


def _thresholds(results: Results, lead: float) -> list[tuple[str, str, list[Json]]]:
    found = {
        at: results.find("thresholds", lead_s=lead, threshold_m=at) for at in results.summary["thresholds_m"]
    }
    return [
        (metres(at), counted(most_of(entries, "events"), "case"), entries) for at, entries in found.items()
    ]


def warning_tables(results: Results, lead: float) -> tuple[Table, Table]:
    """Warnings from the forecast value, and from the probability."""
    brier = {
        "Brier score": column("brier", "{:.4f}".format),
        "Brier skill": gain("brier_skill", CLIMATOLOGY),
    }
    groups = _thresholds(results, lead)
    chances = [
        (title, detail, [entry | entry["probability"] for entry in entries if entry["probability"]])
        for title, detail, entries in groups
    ]
    return table_of("Under", WARNINGS, groups), table_of("Under", WARNINGS | brier, chances)


def interval_table(results: Results, lead: float) -> Table:
    columns: Columns = {
        "Covered": column("coverage", share),
        "Fell below": column("below_interval", share),
        "Rose above": column("above_interval", share),
        "Mean width": column("interval_width", metres),
        "Interval score": column("interval_score", metres),
        "Skill": gain("interval_skill", PERSISTENCE),
    }
    entries = [score for score in results.find("scores", lead_s=lead) if score["coverage"] is not None]
    return table_of("Lead", columns, [(duration(lead), "", entries)])


def site_table(results: Results, lead: float, columns: Columns | None = None, corner: str = "Site") -> Table:
    sites: dict[str, list[Json]] = {}
    for entry in results.find("sites", lead_s=lead):
        sites.setdefault(entry["site"], []).append(entry)
    fullest = sorted(sites, key=lambda site: -most_of(sites[site]))[:_MOST_SITES]
    columns = columns or {"Skill": gain("skill", PERSISTENCE), **_ERRORS, "Forecasts": column("count", COUNT)}
    table = table_of(
        corner, columns, [(site, "", entries) for site, entries in sites.items() if site in fullest]
    )
    return table._replace(left_out=len(sites) - len(fullest))
