"""Probabilities, intervals and cases in words, for the terminal, the page and JUnit alike."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ...scenarios.campaigns.comparisons import choices_of
from ...scenarios.phrases import counted
from ..units import ABSENT, Scale, duration, number, quantity, scale_for
from ..verdicts import margin_unit

Json = dict[str, Any]


class _Reserved(str):
    """A label that equals no requirement's name, however that is spelt."""

    __hash__ = object.__hash__

    def __eq__(self, other: object) -> bool:
        return self is other

    def __ne__(self, other: object) -> bool:
        return self is not other


WRECK: str = _Reserved("grounding or collision")

# Under this, a probability is written with an exponent.
_LEAST_PERCENT = 1e-4


def interval(value: float, low: float, high: float, *, signed: bool = False) -> tuple[str, str, str]:
    """Three numbers to the digit that the interval's width can bear. Its ends are rounded outward."""
    sizes = (
        0.5 * (high - low),
        0.1 * (abs(high) if signed or not value else abs(value)) * (not signed or not value),
    )
    decimals = max((min(-math.floor(math.log10(size)), 8) for size in sizes if size > 0), default=0)
    decimals = max(decimals + (0 < high - low < 12 * 10.0**-decimals), 0)

    def text(exact: float, rounded: Callable[[float], int]) -> str:
        return f"{rounded(round(exact * 10**decimals, 6)) / 10**decimals:{'+' * signed}z,.{decimals}f}"

    return text(value, round), text(low, math.floor), text(high, math.ceil)


def probability(risk: Json, key: str = "probability") -> tuple[str, str]:
    """An estimate, and its interval."""
    if risk[key] is None:
        return ABSENT, ""
    value, low, high, signed = risk[key], risk["low"], risk["high"], key == "difference"
    if (size := abs(value) or high) < _LEAST_PERCENT and high - low < 10 * _LEAST_PERCENT:
        power = math.floor(math.log10(size))
        texts = [
            f"{text}e{power}"
            for text in interval(*(x / 10**power for x in (value, low, high)), signed=signed)
        ]
    else:
        texts = [
            text + ("" if signed else "%")
            for text in interval(100 * value, 100 * low, 100 * high, signed=signed)
        ]
    texts = [text if exact else "0" for text, exact in zip(texts, (value, low, high), strict=True)]
    return texts[0] + " points" * (
        signed and "e" not in texts[0] and texts[0] != "0"
    ), f"{texts[1]} to {texts[2]}"


def undecided_text(runs: Json) -> str:
    """Of a case or a search that has any."""
    return f"{counted(runs['undecided'], 'run')} ended undecided. {runs['first_undecided'][0]['why']}"


def percent(share: float) -> str:
    return f"{share:.3g}".replace("e-0", "e-") if 0 < share < _LEAST_PERCENT else f"{number(100 * share)}%"


def amount(figure: Json, key: str, unit: str | Scale) -> tuple[str, str]:
    """The same for a mean or a difference in SI."""
    if figure[key] is None:
        return ABSENT, ""
    signed, known = key == "difference", figure["low"] is not None and figure["high"] is not None
    scale = scale_for(unit, abs(figure[key]))
    ends: Any = (figure["low"], figure["high"]) if known else (0.99 * figure[key], 1.01 * figure[key])
    if known and ends[1] - ends[0] < 1e-3 * abs(figure[key]):
        return (
            f"{'+' * (signed and figure[key] > 0)}{number(scale(figure[key]), 4)} {scale.unit}",
            "within 0.1%",
        )
    if known and ends == (0, 0):
        return "0", ""
    value, low, high = interval(scale(figure[key]), *sorted(map(scale, ends)), signed=signed)
    return f"{value} {scale.unit}", f"{low} to {high}" * known


def choice_text(name: str, value: str) -> str:
    """A swept value with the end of its key, unless it says what it is."""
    if name in ("agent", "forecaster") or name.endswith((".when", ".always", ".eventually", ".agent")):
        return value
    key = next(part for part in reversed(name.split(".")) if not part.isdecimal())
    return f"no {key}" if value in ("null", "[]") else f"{key} {value}"


def case_labels(cases: Sequence[Json], without: str = "") -> list[str]:
    """Each by the choices in which some of them differ."""
    varied = [name for name in choices_of(cases[0]) if len({choices_of(case)[name] for case in cases}) > 1]
    names = [name for name in varied or ("agent", "forecaster") if name != without]
    return [" · ".join(choice_text(name, choices_of(case)[name]) for name in names) for case in cases]


def risks_of(case: Json, every: bool = True) -> Iterator[tuple[str, Json]]:
    """Each requirement's, and that of a wreck: always, or only where it is any concern."""
    yield from case["requirements"].items()
    if every or case["wrecks"]["violations"] or case["wrecks"]["allowed"]:
        yield WRECK, case["wrecks"]


def status(risk: Json) -> str:
    return "not exercised" if risk.get("exercised") == 0 and risk["verdict"] == "passed" else risk["verdict"]


def finding(name: str, risk: Json) -> str:
    """What was seen and what follows from it, as sentences that can be quoted."""
    value, span = probability(risk)
    runs = counted(risk["runs"], "simulated voyage")
    happened = (
        "A vessel grounded or collided" if "text" not in risk else f"{name} ({risk['text']}) was violated"
    )
    if "rare" in risk and risk["rare"]["method"] != "plain sampling" and risk["rare"]["effective_violations"]:
        odds = float(f"{1 / risk['probability']:.2g}")
        text = f"{name} ({risk['text']}) is violated with a probability of {value}"
        text += f", or about 1 voyage in {odds:,.0f}" * (odds >= 20)
        text += f" (95% interval {span}), estimated from {runs} by {risk['rare']['method']}."
    elif risk["violations"] or risk["undecided"]:
        text = f"{happened} in {risk['violations']:,} of {runs}"
        text += f", and {risk['undecided']:,} more ended undecided and count against it" * bool(
            risk["undecided"]
        )
        text += f": a probability of {value} (95% interval {span})."
    else:
        text = (
            f"{happened} in none of {runs}: "
            if "text" in risk
            else f"No vessel grounded or collided in {runs}: "
        )
        text += f"with 95% confidence, the probability is at most {span.split()[-1]}."
    if risk["steered_violations"] and not risk["violations"]:
        text += f" But it did happen in {risk['steered_violations']:,} of the runs that were steered."
    elif risk.get("exercised") == 0 and not (risk["undecided"] or risk["violations"]):
        text += " Its `when` never held, so it was not put to the test."
    doubts = " ".join(risk.get("rare", {}).get("doubts", ()))
    return " ".join(filter(None, (text, doubts and f"Do not rely on this estimate. {doubts}", _ruling(risk))))


def _ruling(risk: Json) -> str:
    if not risk["allowed"]:
        return "None is allowed." * (risk["verdict"] != "passed")
    allowed = f"the allowed {percent(risk['allowed'])}"
    if risk["verdict"] != "not shown":
        return f"That is {'within' if risk['verdict'] == 'passed' else 'above'} {allowed}."
    more = f" At this rate, about {risk['runs_needed']:,} runs would show it." if risk["runs_needed"] else ""
    return f"That does not show it to be within {allowed}.{more}"


def record_texts(cases: Sequence[Json]) -> list[str]:
    """How much real weather or traffic lies behind the runs. Each record is told as its first case met it."""
    records = {
        (one["of"], *one["files"], one["resampled"]): one for case in cases[::-1] for one in case["records"]
    }
    return list(map(_record_text, records.values()))


def _record_text(record: Json) -> str:
    files = ", ".join(record["files"][:3]) + f" and {len(record['files']) - 3:,} more" * bool(
        record["files"][3:]
    )
    first, last = (record[end].replace("T", " ")[:16] for end in ("first", "last"))
    text = f"The runs met the {record['of']} in {files} from {first} to {last} UTC"
    text += f", starting on {record['days']:,} different days." if record["days"] > 2 else "."
    if record["resampled"] is None:
        return f"{text} That is a single stretch, so the intervals say nothing of other days."
    blocks = "whole years" if record["resampled"] == "years" else f"blocks of {duration(record['block_s'])}"
    text += " Runs that share it are not independent, "
    text += f"so the intervals come from resampling {record['blocks']} {blocks}."
    bound = percent(record["least_bound"])
    if record["of"] != "weather":
        return f"{text} This much traffic cannot show the risk of meeting a ship to be under {bound}."
    text += f" This much weather cannot show any probability to be under {bound}."
    short = record["block_s"] < 4 * 86400
    return text + " Weather lasts longer than such blocks, so the intervals may still be too narrow." * short


def headline(summary: Json) -> tuple[str, str]:
    """A word for the whole campaign, and a sentence."""
    cases = summary["cases"]
    risks = [(name, risk) for case in cases for name, risk in risks_of(case)]
    seen = [
        name
        for name, risk in risks
        if risk["verdict"] == "failed" and (risk["violations"] or risk["steered_violations"])
    ]
    unsettled = [name for name, risk in risks if risk["verdict"] == "not shown" and name not in seen]
    parts = [f"{sum(case['passed'] for case in cases)} of {len(cases)} cases pass."] * bool(cases[1:])
    for words, names in (("Too likely", seen), ("Not shown to be rare enough", unsettled)):
        listed = [name if name == WRECK else f"violation of {name}" for name in dict.fromkeys(names)]
        parts += [f"{words}: {', '.join(listed)}."] * bool(listed)
    if summary["undecided"]:
        parts.append(
            f"{counted(summary['undecided'], 'run')} ended undecided, which counts against everything."
        )
    if summary["passed"]:
        return "Passed", f"Every requirement is met{' in every case' * bool(cases[1:])}."
    failed = summary["errors"] or any(risk["verdict"] == "failed" for _, risk in risks)
    return "Failed" if failed else "Not shown", " ".join(parts)


def search_verdict(summary: Json) -> str:
    return (
        "Falsified" if summary["first_run"] else "Undecided" if summary["undecided"] else "No violation found"
    )


def margin_text(margin: float | None, about: Json, signed: bool = False) -> str:
    return quantity(margin, margin_unit(about["text"], about["unit"]), signed=signed)
