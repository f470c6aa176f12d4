"""The scores in words and in columns, for the terminal and the page alike."""

from collections.abc import Iterator, Sequence

from ....forecasters.scores.names import CLIMATOLOGY
from ....scenarios.phrases import quantity_in_words
from ...campaign.words import Json
from ...units import ABSENT, duration
from ..words import listed, metres, share, skill_texts

LEAK = (
    "The rows were split at random, as in the paper. That leaks: each event has rows on both sides, so these "
    "scores say nothing of how well new fog is forecast."
)


def fraction(value: float | None, digits: int = 2) -> str:
    return ABSENT if value is None else f"{value:z.{digits}f}"


def hours(seconds: float | None, *, signed: bool = False) -> str:
    return ABSENT if seconds is None else f"{seconds / 3600:{'+' * signed}z,.2f} h"


def question(summary: Json) -> str:
    lasting = summary["lasting_s"]
    stays = "stays above that for as long as the lead, or 3 h for the time to clear"
    if lasting is not None:
        stays = f"stays above that for {duration(lasting)}" if lasting else "is above that"
    return f"Fog is {metres(summary['threshold_m'])} or less. It has cleared once the visibility {stays}."


def dropped(summary: Json) -> list[str]:
    if not (features := summary["dropped_features"]):
        return []
    absent = dict.fromkeys(quantity_in_words(name) for own in features.values() for name in own)
    named = f"{listed(list(features), 11)} {'is' if len(features) == 1 else 'are'}"
    return [f"Of the paper's eleven features, {named} dropped: the data has no {' or '.join(absent)}."]


def mean_skills(scores: Sequence[Json]) -> Iterator[tuple[str, float]]:
    """Of each forecaster that has a skill at every lead."""
    for label in dict.fromkeys(score["forecaster"] for score in scores):
        skills = [score["skill"] for score in scores if score["forecaster"] == label]
        if label != CLIMATOLOGY and None not in skills:
            yield label, sum(skills) / len(skills)


def timed(scores: Sequence[Json]) -> list[Json]:
    """An entry for each forecaster of the time to clear, whose scores are the same at every lead."""
    return list({score["forecaster"]: score for score in scores if score["timed"]}.values())


def chance_rows(scores: Sequence[Json]) -> Iterator[tuple[str, ...]]:
    yield "lead", "forecaster", "forecasts", "Brier", "skill", "95% interval", "CSI", "precision", "POD", "F1"
    for score in sorted(scores, key=lambda score: score["lead_s"]):
        named = duration(score["lead_s"]), score["forecaster"], f"{score['count']:,}"
        rates = (fraction(score[key]) for key in ("csi", "precision", "pod", "f1"))
        yield *named, fraction(score["brier"], 4), *skill_texts(score, CLIMATOLOGY), *rates


def time_rows(scores: Sequence[Json]) -> Iterator[tuple[str, ...]]:
    yield "time to clear", "forecasts", "RMSE", "MAE", "R²"
    for score in timed(scores):
        errors = hours(score["rmse"]), hours(score["mae"]), fraction(score["r2"])
        yield score["forecaster"], f"{score['timed']:,}", *errors


def on_average(skill: float, leads: int) -> str:
    return f"{share(abs(skill))} {'lower' if skill >= 0 else 'higher'}{' on average' * (leads > 1)}"
