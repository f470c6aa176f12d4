"""What a campaign or a search found, as plain text."""

from collections.abc import Iterator
from pathlib import Path

from ...scenarios.phrases import counted
from ..figures import COSTS, port_costs
from .words import (
    WRECK,
    Json,
    amount,
    case_labels,
    headline,
    margin_text,
    percent,
    probability,
    record_texts,
    risks_of,
    search_verdict,
    status,
    undecided_text,
)


def campaign_lines(summary: Json) -> Iterator[str]:
    cases = summary["cases"]
    for case, label in zip(cases, case_labels(cases), strict=True):
        costs = *COSTS, *port_costs([case])
        means = [f"{one.word} {amount(case['figures'][one.key], 'mean', one.unit)[0]}" for one in costs]
        means = [f"; mean {', '.join(means)}"] * bool(case["figures"]["elapsed_s"]["runs"])
        cancelled = (
            case["departure"]["when"] and f"; {probability(case['departure']['cancelled'])[0]} cancelled"
        )
        yield "".join(
            [f"{label.replace(' · ', ', ')}: {counted(case['runs'], 'run')}", *means, cancelled or ""]
        )
        for name, risk in risks_of(case, every=False):
            value, span = probability(risk)
            allowed = f"; allowed {percent(risk['allowed'])}" * bool(risk["allowed"])
            plain = f" in {risk['runs']:,} plain runs" * (risk["runs"] < case["runs"])
            plain += f", and in {risk['steered_violations']:,} steered ones" * bool(
                risk["steered_violations"]
            )
            yield f"  {status(risk):9}  {name}: {value} (95% interval {span}){plain}{allowed}"
            yield from (f"  doubt      {doubt}" for doubt in risk.get("rare", {}).get("doubts", ()))
        if case["undecided"]:
            yield f"  {undecided_text(case)}"
    yield from record_texts(cases)
    word, sentence = headline(summary)
    yield f"{word.upper()}. {sentence}"


def falsification_lines(summary: Json, folder: Path) -> Iterator[str]:
    found = [
        *summary["requirements"].items(),
        *[(WRECK, summary["wrecks"])] * bool(summary["wrecks"]["violations"]),
    ]
    for name, about in found:
        yield f"{name}: {search_text(about)}"
        for one in summary["violations"]:
            if one["requirement"] == (name if "text" in about else None):
                margin = f"margin {margin_text(one['margin'], about)}, " if "unit" in about else ""
                yield f"  {folder / one['file']}: {margin}{one['systems']} of {one['systems_drawn']} systems"
    if summary["undecided"]:
        yield undecided_text(summary)
    yield f"{search_verdict(summary).upper()} in {counted(summary['runs'], 'run')}"


def search_text(about: Json) -> str:
    if about["violations"]:
        return f"first violated in run {about['first_run']:,}"
    if about["least_margin"] is None:
        return "never exercised"
    return f"not violated; the least margin was {margin_text(about['least_margin'], about, signed=True)}"
