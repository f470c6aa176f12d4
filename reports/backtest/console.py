"""A backtest's scores as plain text."""

from itertools import chain

from ...scenarios.phrases import counted
from ..campaign.words import Json
from ..columns import aligned
from ..units import ABSENT, duration
from .clearing import words as clearing
from .words import is_of_wind, metres, missing_intervals, share, skill_texts, speed, unscored

_SKILL = ("skill", "95% interval")
_OF_VISIBILITY = ("lead", "forecaster", "forecasts", "RMSE", "MAE", *_SKILL, "90% covers")
_OF_WIND = ("lead", "forecaster", "maps", "RMSE", "MAE", *_SKILL, "90% covers", "speed RMSE", "speed skill")
_MOST_REGIONS = 6


def backtest_lines(summary: Json) -> list[str]:
    """A table with a row for each lead and forecaster, then what a reader must know about it."""
    if summary.get("forecast") == "clearing":
        return _of_clearing(summary)
    scores, of_wind = summary["scores"], is_of_wind(summary)
    lines = _table(scores, of_wind)
    if of_wind and len(sites := [region["site"] for region in summary["regions"]]) > 1:
        apart = [
            [site, *_table([s for s in summary["sites"] if s["site"] == site], True), ""]
            for site in sites[:_MOST_REGIONS]
        ]
        lines = [*chain(*apart), f"All {len(sites)} regions", *lines]
    capped = f", with both sides capped at {metres(summary['cap_m'])}" if summary.get("cap_m") else ""
    return [
        *lines,
        *["RMSE and MAE are of the east and north components, over all cells."] * of_wind,
        f"Skill is 1 - RMSE / persistence's RMSE{capped}.",
        *missing_intervals(scores),
        *(unscored(scores) if of_wind else ()),
        *(f"{f['label']} is derived from the truth." for f in summary["forecasters"] if f["from_truth"]),
    ]


def _of_clearing(summary: Json) -> list[str]:
    scores, count = summary["scores"], len(summary["leads_s"])
    means = [(label, share(skill, signed=True)) for label, skill in clearing.mean_skills(scores)]
    return [
        *aligned(list(clearing.chance_rows(scores))),
        *(["", *aligned([("over all leads", "mean skill"), *means], [0])] if count > 1 else []),
        "",
        *aligned(list(clearing.time_rows(scores)), [0]),
        "",
        clearing.question(summary),
        f"Skill is 1 - Brier score / climatology's, on {counted(summary['events']['test'], 'event')}.",
        *missing_intervals(scores),
        *clearing.dropped(summary),
        *[clearing.LEAK] * (summary["split"] == "rows"),
    ]


def _table(scores: list[Json], of_wind: bool) -> list[str]:
    cells = (_cells(score, of_wind) for score in sorted(scores, key=lambda score: score["lead_s"]))
    return aligned([_OF_WIND if of_wind else _OF_VISIBILITY, *cells])


def _cells(score: Json, of_wind: bool) -> tuple[str, ...]:
    (skill, interval), error = skill_texts(score), speed if of_wind else metres
    of_speed = (
        [speed(score["speed_rmse"]), skill and share(score["speed_skill"], signed=True)] if of_wind else []
    )
    return (
        duration(score["lead_s"]),
        score["forecaster"],
        f"{score['count']:,}",
        error(score["rmse"]),
        error(score["mae"]),
        skill,
        interval or ABSENT * bool(skill),
        share(score["coverage"]),
        *of_speed,
    )
