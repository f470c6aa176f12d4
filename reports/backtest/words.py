"""A backtest's scores in words, for the terminal and the page alike."""

import math
from collections.abc import Iterator, Sequence

from ...forecasters.scores.names import PERSISTENCE
from ..campaign.words import Json
from ..units import ABSENT, duration

_ROUNDING = 1e-4  # a smaller skill may be no more than the arithmetic of single precision
_VERDICTS = {
    "passed": ("Beats {}", "beats {}"),
    "failed": ("Worse than {}", "is worse than {}"),
    "": ("Not shown", "is not shown to differ from {}"),
}


def share(value: float | None, *, signed: bool = False) -> str:
    return ABSENT if value is None else f"{value:{'+' * signed}z,.1%}"


def metres(value: float | None, *, signed: bool = False) -> str:
    """One unit throughout, so that a column can be read down."""
    return ABSENT if value is None else f"{value:{'+' * (signed and round(value) != 0)}z,.0f} m"


def speed(value: float | None, *, signed: bool = False) -> str:
    return ABSENT if value is None else f"{value:{'+' * signed}z,.2f} m/s"


def is_of_wind(summary: Json) -> bool:
    return summary.get("forecast") == "wind"


def unscored(scores: Sequence[Json]) -> list[str]:
    """What was left out so that all the forecasters of maps have the same cells."""
    scored, observed = (sum(score[key] for score in scores) for key in ("cells", "observed_cells"))
    if scored >= 0.999 * observed:
        return []
    return [
        f"{share(1 - scored / observed)} of the cells are not scored, since a forecaster has no value there."
    ]


def listed(words: Sequence[str], most: int = 4) -> str:
    words = [*words[: most - 1], f"{len(words) - most + 1:,} more"] if len(words) > most else words
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def heading(subjects: Sequence[str], sources: Sequence[Json]) -> str:
    return f"{listed(subjects)} on {listed([source.get('place') or source['name'] for source in sources])}"


def skill_texts(score: Json, baseline: str = PERSISTENCE) -> tuple[str, str]:
    """The skill, and its interval. The baseline's own is zero by definition."""
    if score["forecaster"] == baseline:
        return "", ""
    ends = [score["skill_low"], score["skill_high"]]
    return share(score["skill"], signed=True), " to ".join(
        share(e, signed=True) for e in ends if e is not None
    )


def tone(score: Json) -> str:
    """Whether the interval on skill lies wholly above zero, or wholly below."""
    if score["skill_low"] is None:
        return ""
    return (
        "passed" if score["skill_low"] > _ROUNDING else "failed" if score["skill_high"] < -_ROUNDING else ""
    )


def verdict(label: str, scores: Sequence[Json], baseline: str = PERSISTENCE) -> tuple[str, str, str]:
    """A tone, a few words and a sentence, from one forecaster's scores at each lead."""
    scored = [score for score in scores if score.get("paired_count", score.get("count"))]
    if not scored:
        return "doubtful", "Not scored", f"{label} has no forecast that can be compared with {baseline}."
    kinds = {kind: own for kind in _VERDICTS if (own := [score for score in scored if tone(score) == kind])}
    clauses = [
        f"{_VERDICTS[kind][1].format(baseline)} at {_leads(own, scores, 'every' if kind else 'any')}"
        for kind, own in kinds.items()
    ]
    kind, sentence = next(iter(kinds)), f"{label} {'; it '.join(clauses)}."
    if len(kinds) == 1:
        return kind or "doubtful", _VERDICTS[kind][0].format(baseline), sentence
    if "failed" in kinds:
        return "doubtful", "Mixed", sentence
    return "passed", f"Better at {len(kinds['passed'])} of {len(scored)} leads", sentence


def amounts(scores: Sequence[Json], climatology: Sequence[Json]) -> Iterator[str]:
    """By how much one forecaster differs from persistence at its first and last leads, and how surely."""
    known = [score for score in scores if score["skill"] is not None]
    if known:
        ends = [_amount(score, score is known[0]) for score in known[:1] + known[1:][-1:]]
        yield f"Its error (RMSE) is {listed(ends)}."
    yield from missing_intervals(scores)
    usual = {score["lead_s"]: score["skill"] for score in climatology if score["skill"] is not None}
    if beaten := [
        score for score in known if usual.get(score["lead_s"], -math.inf) > score["skill"] + _ROUNDING
    ]:
        yield f"Climatology has less error at {_leads(beaten, scores)}."


def missing_intervals(scores: Sequence[Json]) -> list[str]:
    """Longer leads may have longer spells, and so fewer: one sentence serves for them all."""
    compared = [score for score in scores if score["forecaster"] != PERSISTENCE]
    reasons: dict[str, list[Json]] = {}
    for score in sorted(compared, key=lambda score: score["lead_s"]):
        if score["no_interval"]:
            reasons.setdefault(score["no_interval"].rstrip("0123456789"), []).append(score)
    sentences = []
    for own in reasons.values():
        leads = list(dict.fromkeys(duration(score["lead_s"]) for score in own))
        where = f" at {listed(leads, 8)}" * (len(leads) < len({score["lead_s"] for score in compared}))
        fewer = " or fewer" * (len({score["no_interval"] for score in own}) > 1)
        sentences.append(f"Skill has no interval{where}: {own[0]['no_interval']}{fewer}.")
    return sentences


def _leads(some: Sequence[Json], every: Sequence[Json], word: str = "every") -> str:
    return f"{word} lead" if len(some) == len(every) > 2 else listed([duration(s["lead_s"]) for s in some], 8)


def _amount(score: Json, first: bool) -> str:
    sign = -1 if score["skill"] < 0 else 1
    change = f"{share(sign * score['skill'])} {'lower' if sign > 0 else 'higher'}"
    text = f"{change if sign * score['skill'] > _ROUNDING else 'the same'} at {duration(score['lead_s'])}"
    if score["skill_low"] is None or score["skill_high"] - score["skill_low"] < _ROUNDING:
        return text
    low, high = sorted(sign * score[end] for end in ("skill_low", "skill_high"))
    return f"{text} ({'95% interval ' * first}{share(low)} to {share(high)})"
