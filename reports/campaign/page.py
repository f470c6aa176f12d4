"""Putting a campaign's report together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...scenarios.campaigns.causes import factors_of, numbers_of
from ...scenarios.campaigns.rows import counted_against
from ...sim.errors import InputError
from ..figures import COSTS
from ..page import publish_page
from ..sheet import Picture, house_style
from ..units import Scale, quantity
from ..verdicts import margin_unit
from . import tables
from .case_plots import MOST_ROWS, histograms, risk_plot, spread_plots
from .cause_plots import effect_plot, index_plot, rare_plot
from .maps import violation_maps
from .ports import port_changes, port_tables, trade_plot
from .sweep_plots import at_risk, calendar_plots, sweep_plots
from .words import Json, case_labels, finding, headline, record_texts, risks_of, status, undecided_text
from .worst import worst_voyages

if TYPE_CHECKING:
    from ...scenarios import Campaign

MAX_WORST = 100
_MOST_PLOTS, _MOST_EFFECTS, _MOST_RARE_CASES, _MOST_QUOTED_CASES, _RUNS_PLOTTED = 6, 3, 4, 100, 50_000


def write_campaign_page(campaign: Campaign, worst: int) -> Path:
    if worst not in range(MAX_WORST + 1):
        raise InputError(f"Expected reports of 0 to {MAX_WORST} of the worst voyages, not {worst!r}.")
    page = _Page(campaign)
    summary, cases, labels = campaign.summary, page.cases, page.labels
    with house_style():
        plots = {
            "risks": list(page.risk_plots()),
            "spreads": list(page.spreads()),
            "ports": list(trade_plot(cases, labels)),
            "sweeps": [],
            "departures": [],
            "calendar": [] if summary["rare"] else list(calendar_plots(cases, labels)),
            "maps": list(violation_maps(campaign, page.compiled, labels)),
        }
        for count, key in enumerate(cases[0]["sweep"], start=1):
            plots["departures" if ".depart" in key else "sweeps"] += sweep_plots(cases, key, f"sweep-{count}")
        causes, rare = list(page.causes()), list(page.rare())
    pictures = [
        picture for own in (*plots.values(), *(one["plots"] for one in (*causes, *rare))) for picture in own
    ]
    departs = any(case["departure"]["when"] for case in cases)
    voyages = [
        (voyage, voyage.requirement and quantity(voyage.margin, page.unit(voyage.requirement)))
        for voyage in worst_voyages(campaign, worst)
    ]
    return publish_page(
        "campaign.html",
        campaign.folder,
        pictures,
        summary=summary,
        labels=labels,
        undecided=[(labels[case["case"]], undecided_text(case)) for case in cases if case["undecided"]][:10],
        headline=headline(summary),
        findings=[
            (label, list(_findings(case)))
            for case, label in zip(cases[:_MOST_QUOTED_CASES], labels, strict=False)
        ],
        highlights=list(page.highlights()),
        risk_tables=list(tables.risk_tables(cases)),
        figure_tables=list(tables.figure_tables(cases)),
        port_tables=list(port_tables(cases)),
        port_changes=list(port_changes(summary)),
        comparisons=list(tables.comparison_tables(summary)),
        value_tables=list(tables.value_tables(summary)),
        departure_tables=list(tables.departure_tables(cases, at_risk(cases))) if departs else [],
        cause_tables=list(tables.cause_tables(cases)) if cases[1:] else [],
        plots=plots,
        causes=causes,
        rare=rare,
        voyages=voyages,
        records=record_texts(cases),
        derived=sorted({name for name in ("nwp", "oracle") for case in cases if name in _forecasters(case)}),
        has_climate=page.compiled.scenario.weather.climate is not None,
        starts=[
            (port.name, port.at_start) for port in page.compiled.scenario.ports if port.at_start != "any"
        ],
        other_ships=len(page.compiled.scenario.vessels) > 1 or "traffic" in cases[0]["sources"],
        scenario_text=(campaign.folder / "scenario.yaml").read_text(encoding="utf-8")[:50_000],
    )


def _forecasters(case: Json) -> list[str]:
    return [label.partition(":")[0] for label in case["forecaster"].split("+")]


def _findings(case: Json) -> Iterator[tuple[str, str]]:
    return ((tables.TONES[status(risk)], finding(name, risk)) for name, risk in risks_of(case))


class _Page:
    def __init__(self, campaign: Campaign) -> None:
        self._campaign, self.cases = campaign, campaign.summary["cases"]
        self.labels, self.compiled = case_labels(self.cases), campaign.scenario()

    def unit(self, name: str) -> str | Scale:
        risk = self._having(name)[0][1]
        return margin_unit(risk["text"], risk["unit"])

    def _having(self, name: str) -> list[tuple[Json, Json]]:
        """The cases that have a risk, each with it."""
        return [(case, risk) for case in self.cases if (risk := dict(risks_of(case)).get(name))]

    def highlights(self) -> Iterator[tuple[str, str]]:
        """For several cases: each risk where it is worst, and where it is best. Failures come first."""
        ranked = {
            name: sorted(self._having(name), key=lambda one: _gravity(one[1]))
            for name in tables.risk_names(self.cases)
        }
        for name in sorted(ranked, key=lambda name: _gravity(ranked[name][-1][1])[0], reverse=True)[
            :_MOST_PLOTS
        ]:
            worst, best = max(ranked[name], key=lambda one: _gravity(one[1])), ranked[name][0]
            alike = (
                len({finding(name, risk) for _, risk in ranked[name]}) == 1
                and ranked[name][len(self.cases) - 1 :]
            )
            for word, (case, risk) in [("", worst)] if alike else [("worst", worst), ("best", best)]:
                where = f"the {word} case ({self.labels[case['case']]})" if word else "each case alike"
                yield tables.TONES[status(risk)], f"In {where}, {_lowered(name, finding(name, risk))}"

    def risk_plots(self) -> Iterator[Picture]:
        shown = [
            (name, self._having(name)[:MOST_ROWS]) for name in tables.risk_names(self.cases) if self.cases[1:]
        ]
        broken = [(name, having) for name, having in shown if any(risk["probability"] for _, risk in having)]
        for count, (name, having) in enumerate(broken[:_MOST_PLOTS], start=1):
            labels = [self.labels[case["case"]] for case, _ in having]
            yield risk_plot(f"risk-{count}", name, [risk for _, risk in having], labels)

    def spreads(self) -> Iterator[Picture]:
        if self.cases[1:]:
            return spread_plots(self.cases[:MOST_ROWS], self.labels[:MOST_ROWS])
        columns = ["outcome", *(figure.key for figure in COSTS)]
        return histograms(self._campaign.read(columns, 0, self.cases[0]["plain_runs"]))

    def causes(self) -> Iterator[dict[str, Any]]:
        """For each requirement, in its riskiest case that shows any. Those that held are shown if all did."""
        explained = [
            (max(having, key=lambda one: one[1]["probability"])[0], name)
            for name in tables.risk_names(self.cases)
            if (having := [(case, risk) for case, risk in self._having(name) if risk.get("causes")])
        ]
        explained = [one for one in explained if one[0]["requirements"][one[1]]["violations"]] or explained
        for count, (case, name) in enumerate(explained[:_MOST_PLOTS], start=1):
            risk = case["requirements"][name]
            factors = {factor.name: factor for factor in factors_of(case["parameters"])}
            shown = [factors[cause["parameter"]] for cause in risk["causes"][:_MOST_EFFECTS]]
            columns = [
                f"margin.{name}",
                *(column for one in shown for copy in one.columns for column in copy),
            ]
            runs = self._campaign.read(columns, case["case"], min(case["plain_runs"], _RUNS_PLOTTED))
            margins, plots = (
                runs[columns[0]].to_numpy(),
                [index_plot(f"causes-{count}", name, risk["causes"])],
            )
            for place, factor in enumerate(shown, start=1):
                plots.append(effect_plot(f"causes-{count}-{place}", factor, runs, margins, self.unit(name)))
            explained_share = min(sum(cause["index"] for cause in risk["causes"]), 1)
            yield {
                "name": name,
                "case": case["case"],
                "first": risk["causes"][0],
                "share": explained_share,
                "plots": plots,
            }

    def rare(self) -> Iterator[dict[str, Any]]:
        name = self._campaign.summary["rare"]
        for case in self.cases[:_MOST_RARE_CASES] if name else ():
            about = case["requirements"][name]["rare"]
            columns: Sequence[str] = [one["parameter"] for one in about["parameters"][:2]]
            runs = self._campaign.read(
                ["stage", "weight", "undecided", f"margin.{name}", *columns], case["case"]
            )
            weights, plain = (
                runs["weight"].to_numpy() * counted_against(runs, name),
                (runs["stage"] == 0).to_numpy(),
            )
            plots = [
                rare_plot(f"rare-{case['case']}-{place}", column, numbers_of(runs[column]), plain, weights)
                for place, column in enumerate(columns, start=1)
            ]
            yield {
                "case": case["case"],
                "doubts": about["doubts"],
                "plots": plots,
                **tables.rare_facts(about, self.unit(name)),
            }


def _gravity(risk: Json) -> tuple[int, float]:
    return ("passed", "not shown", "failed").index(risk["verdict"]), risk["probability"]


def _lowered(name: str, sentence: str) -> str:
    """To follow a comma. A requirement's name keeps its case."""
    return sentence if sentence.startswith(name) else sentence[0].lower() + sentence[1:]
