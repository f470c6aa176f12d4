"""Paired comparisons: what changes between cases on the same seeds, and what a forecast is worth."""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from .risks import Plain

FLOOR, CEILING = "none", "oracle"

# So few cases are all compared, and so few values of one choice. More are each compared with the first.
_FEW_CASES, _FEW_VALUES = 8, 4

# A change of less than this share is rounding. It has a steady sign, so it would pass for a sure one.
_ROUNDING = 1e-6

About = dict[str, Any]  # a case's summary


def choices_of(case: About) -> dict[str, str]:
    return {"agent": case["agent"], "forecaster": case["forecaster"], **case["sweep"]}


def alike_but(cases: Sequence[About], choice: str) -> list[list[About]]:
    """The groups of cases that differ in nothing else. One with no forecast comes first."""
    groups: dict[tuple[str, ...], list[About]] = {}
    # A sweep of the agent or its options changes its label too.
    tied = next((role for role in ("agent", "forecaster") if choice.startswith(f"vessels.0.{role}")), choice)
    for case in cases:
        rest = tuple(value for name, value in choices_of(case).items() if name not in (choice, tied))
        groups.setdefault(rest, []).append(case)
    ordered = [
        sorted(group, key=lambda case: choice == "forecaster" and case[choice] != FLOOR)
        for group in groups.values()
    ]
    return [group for group in ordered if len(group) > 1]


def compare_cases(cases: Sequence[About], plains: Sequence[Plain]) -> list[dict[str, Any]]:
    pairs: dict[tuple[int, int], str | None] = {}
    for choice in choices_of(cases[0]):
        for group in alike_but(cases, choice):
            numbers = [case["case"] for case in group]
            within = (
                combinations(numbers, 2)
                if len(group) <= _FEW_VALUES
                else ((numbers[0], n) for n in numbers[1:])
            )
            pairs |= dict.fromkeys(within, choice)
    if cases[0]["figures"]["waiting_s"]["runs"]:  # a study of a port sets every case against the first
        pairs |= {(0, number): None for number in range(1, len(cases)) if (0, number) not in pairs}
    if len(cases) <= _FEW_CASES:
        pairs |= {
            pair: None for pair in combinations(range(len(cases)), 2) if not {pair, pair[::-1]} & pairs.keys()
        }
    found = []
    for (old, new), choice in pairs.items():
        found.append(
            {"baseline": old, "case": new, "differs_in": choice, **difference(plains[old], plains[new])}
        )
        for name, risk in cases[new]["requirements"].items():
            if "rare" in risk:
                found[-1]["requirements"][name] = _unpaired_difference(cases[old]["requirements"][name], risk)
                found[-1]["identical"] = False
    return found


def difference(baseline: Plain, case: Plain) -> dict[str, Any]:
    """The case less the baseline. Time and fuel are compared where both completed the voyage."""
    (baseline, case), figures = _on_the_same_seeds(baseline, case), {}
    evidence = baseline.evidence if baseline.evidence.groupings else case.evidence
    for name, values in case.figures.items():
        both = ~np.isnan(changes := values - baseline.figures[name])
        changes[np.abs(changes) < _ROUNDING * np.abs(values)] = 0
        usual = baseline.figures[name][both].mean() if both.any() else math.nan
        figures[name] = {"runs": both.sum(), "baseline": usual}
        figures[name] |= evidence.where(both).mean(changes[both]).named("difference")
    risks = {
        name: evidence.difference(hits, old).named("difference")
        | {"cured": (old & ~hits).sum(), "caused": (hits & ~old).sum()}
        for name, hits in case.against.items()
        if (old := baseline.against.get(name)) is not None
    }
    return {
        "runs": len(case.redraws),
        "identical": not any(risk["cured"] or risk["caused"] for risk in risks.values())
        and all(
            np.array_equal(own, baseline.figures[name], equal_nan=True) for name, own in case.figures.items()
        ),
        "unpaired": (case.redraws != baseline.redraws).sum(),
        "wrecks": risks.pop(None),
        "requirements": risks,
        "figures": figures,
    }


def _on_the_same_seeds(*plains: Plain) -> list[Plain]:
    """A campaign on a rare violation shares only its first seeds among its cases."""
    shared = slice(min(plain.shared for plain in plains))
    return [
        Plain(
            {name: hits[shared] for name, hits in plain.against.items()},
            {name: values[shared] for name, values in plain.figures.items()},
            plain.redraws[shared],
            plain.evidence.where(shared),
            plain.shared,
        )
        for plain in plains
    ]


def _unpaired_difference(old: About, new: About) -> dict[str, Any]:
    """Each case has its own sample, so their intervals are combined (Zou and Donner 2008)."""
    change = new["probability"] - old["probability"]
    down = math.hypot(new["probability"] - new["low"], old["high"] - old["probability"])
    up = math.hypot(new["high"] - new["probability"], old["probability"] - old["low"])
    return {"difference": change, "low": change - down, "high": change + up, "cured": None, "caused": None}


def forecast_values(cases: Sequence[About], plains: Sequence[Plain]) -> Iterator[dict[str, Any]]:
    """For each forecaster beside `none` and `oracle`: its share of what a perfect one would save."""
    for group in alike_but(cases, "forecaster"):
        numbers = {case["forecaster"]: case["case"] for case in group}
        if FLOOR in numbers and CEILING in numbers:
            floor, ceiling = numbers.pop(FLOOR), numbers.pop(CEILING)
            for number in numbers.values():
                own, low, high = _on_the_same_seeds(plains[number], plains[floor], plains[ceiling])
                shares = {
                    name: low.evidence.share_of_gap(hits, low.against[name], high.against[name]).named(
                        "share"
                    )
                    for name, hits in own.against.items()
                    if name is not None
                }
                yield {"case": number, "floor": floor, "ceiling": ceiling, "requirements": shares}
