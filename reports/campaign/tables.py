"""The campaign page's tables, as text."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from ...scenarios.campaigns.comparisons import choices_of
from ...scenarios.phrases import counted
from ..figures import COSTS
from ..tables import parameter_text
from ..units import ABSENT, Scale, number, quantity
from .words import WRECK, Json, amount, case_labels, choice_text, percent, probability, risks_of, status

MOST_ROWS, _MOST_COLUMNS = 200, 5
TONES = {"passed": "passed", "failed": "failed", "not shown": "doubtful", "not exercised": ""}


class Cell(NamedTuple):
    text: str
    detail: str = ""
    tone: str = ""


class Table(NamedTuple):
    headings: list[str]
    rows: list[list[Cell]]
    left_out: int = 0


def in_parts(headings: list[str], rows: list[list[Cell]]) -> Iterator[Table]:
    """In parts that fit across a page, each with the first column."""
    for first in range(1, max(len(headings), 2), _MOST_COLUMNS + 1):
        columns = [0, *range(first, min(first + _MOST_COLUMNS + 1, len(headings)))]
        shown = [[row[column] for column in columns] for row in rows[:MOST_ROWS]]
        yield Table([headings[column] for column in columns], shown, len(rows) - len(shown))


def risk_names(cases: Sequence[Json]) -> list[str]:
    """The requirements, and wrecks where they are any concern."""
    names = dict.fromkeys(name for case in cases for name, _ in risks_of(case, every=False))
    return sorted(names, key=lambda name: name == WRECK) or [WRECK]


def risk_tables(cases: Sequence[Json]) -> Iterator[Table]:
    def cell(risk: Json | None) -> Cell:
        if risk is None:
            return Cell(ABSENT)
        value, span = probability(risk)
        return Cell(value, f"{span} · {status(risk)}", TONES[status(risk)])

    names = risk_names(cases)
    rows = [
        [Cell(label, f"case {case['case']}"), *(cell(dict(risks_of(case)).get(name)) for name in names)]
        for case, label in zip(cases, case_labels(cases), strict=True)
    ]
    return in_parts(["Case", *names], rows)


def figure_tables(cases: Sequence[Json]) -> Iterator[Table]:
    rows = []
    for case, label in zip(cases, case_labels(cases), strict=True):
        outcomes = sorted(case["outcomes"].items(), key=lambda outcome: -outcome[1])
        ends = [f"{count:,} {outcome.replace('_', ' ')}" for outcome, count in outcomes]
        means = [Cell(*amount(case["figures"][one.key], "mean", one.unit)) for one in COSTS]
        rows.append([Cell(label), Cell(ends[0], ", ".join(ends[1:])), *means])
    return in_parts(["Case", "Outcomes", *(f"{one.title}, mean" for one in COSTS)], rows)


def change_cell(estimate: Json, texts: tuple[str, str]) -> Cell:
    """Less is better for everything that is compared."""
    known = estimate["low"] is not None
    return Cell(
        *texts,
        "passed" if known and estimate["high"] < 0 else "failed" if known and estimate["low"] > 0 else "",
    )


def unpaired_text(pair: Json) -> str:
    return f"{counted(pair['unpaired'], 'seed')} drew different worlds" * bool(pair["unpaired"])


def comparison_tables(summary: Json) -> Iterator[tuple[str, list[Table], list[str]]]:
    """For each choice, every other value of it against the first; and where no voyage changed at all."""
    cases = summary["cases"]
    at_risk = {name for case in cases for name, risk in risks_of(case) if risk["probability"]}
    names = [name for name in risk_names(cases) if name in at_risk]
    for choice in choices_of(cases[0]):
        pairs = [pair for pair in summary["comparisons"] if pair["differs_in"] == choice]
        compared, rest = {pair["case"] for pair in pairs}, case_labels(cases, without=choice)
        rows, unchanged = [], []
        for pair in (pair for pair in pairs if pair["baseline"] not in compared):
            new, old = (
                choice_text(choice, choices_of(cases[pair[role]])[choice]) for role in ("case", "baseline")
            )
            if pair["identical"]:
                unchanged.append(
                    f"{new} against {old}" + f" ({rest[pair['case']]})" * bool(rest[pair["case"]])
                )
                continue
            risks = [pair["wrecks"] if name == WRECK else pair["requirements"].get(name) for name in names]
            cells = [
                change_cell(risk, probability(risk, "difference")) if risk else Cell(ABSENT) for risk in risks
            ]
            for key, unit in (("elapsed_s", "s"), ("fuel_kg", "kg")):
                cells.append(
                    change_cell(pair["figures"][key], amount(pair["figures"][key], "difference", unit))
                )
            about = " · ".join(filter(None, (rest[pair["case"]], unpaired_text(pair))))
            rows.append([Cell(f"{new} against {old}", about), *cells])
        if pairs:
            yield (
                choice,
                list(in_parts(["Change", *names, "Time", "Fuel"], rows)) * bool(rows),
                unchanged[:MOST_ROWS],
            )


def value_tables(summary: Json) -> Iterator[Table]:
    cases, values = summary["cases"], summary["forecast_values"]
    known = [
        (value, name)
        for value in values
        for name, share in value["requirements"].items()
        if share["share"] is not None
    ]
    rest, rows = case_labels(cases, without="forecaster"), []
    for value, name in known:
        risks = [
            Cell(probability(cases[value[role]]["requirements"][name])[0])
            for role in ("floor", "case", "ceiling")
        ]
        about = " · ".join(filter(None, (rest[value["case"]], name)))
        rows.append(
            [
                Cell(cases[value["case"]]["forecaster"], about),
                *risks,
                Cell(*probability(value["requirements"][name], "share")),
            ]
        )
    headings = ["Forecaster", "Risk with none", "With it", "With oracle", "Share of the gap closed"]
    return in_parts(headings, rows) if rows else iter(())


def departure_tables(cases: Sequence[Json], names: Sequence[str]) -> Iterator[Table]:
    rows = [
        [
            Cell(label, "" if (rule := study["when"] or "no rule") in label else rule),
            Cell(*probability(study["cancelled"])),
            Cell(*amount(study["delay_s"], "mean", "s")),
            *(Cell(*probability(study["requirements_if_sailed"][name])) for name in names),
        ]
        for study, label in zip((case["departure"] for case in cases), case_labels(cases), strict=True)
    ]
    return in_parts(
        ["Case", "Cancelled", "Mean delay", *(f"{name}, of those that sail" for name in names)], rows
    )


def cause_tables(cases: Sequence[Json]) -> Iterator[Table]:
    names = [
        name
        for name in risk_names(cases)
        if any(case["requirements"].get(name, {}).get("causes") for case in cases)
    ]

    def cell(causes: list[Json]) -> Cell:
        texts = [
            f"{cause['parameter'].removeprefix('weather.')} {cause['index']:.0%}" for cause in causes[:2]
        ]
        return Cell(*(texts or [ABSENT]))

    rows = [
        [Cell(label), *(cell(case["requirements"].get(name, {}).get("causes", [])) for name in names)]
        for case, label in zip(cases, case_labels(cases), strict=True)
    ]
    return in_parts(["Case", *names], rows) if names else iter(())


def rare_facts(rare: Json, unit: str | Scale) -> dict[str, Any]:
    facts = {
        "Method": rare["method"],
        "Worth in independent violations": number(rare["effective_violations"]),
        "Share of the heaviest": percent(rare["heaviest_share"] or 0),
        "Plain runs that would be as precise": number(float(f"{rare['worth_plain_runs'] or 0:.2g}")),
    }
    for one in rare["parameters"]:
        low, middle, high = (parameter_text(one["parameter"], value) for value in one["percentiles"].values())
        facts[f"{one['parameter']} among violations"] = f"median {middle}; 90% from {low} to {high}"
    stages = [
        [
            Cell(f"{place}{', plain' * (not place)}{', counted' * stage['counted']}"),
            *(Cell(f"{stage[key]:,}") for key in ("runs", "violations")),
            Cell(quantity(stage["median_margin"], unit, signed=True)),
        ]
        for place, stage in enumerate(rare["stages"])
    ]
    return {"facts": facts, "stages": Table(["Stage", "Runs", "Violations", "Median margin"], stages)}
