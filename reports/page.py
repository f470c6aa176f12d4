"""Putting a run's report together."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2

from ..sim.saved import replacing
from .figures import FIGURES
from .logbook import Logbook, is_derived
from .maps import draw_maps
from .ports import draw_ports
from .replay import replay_data
from .series import draw_series
from .sheet import Picture, house_style
from .tables import event_logs, parameter_table, score_tables, words
from .units import clock, duration, moment, quantity
from .verdicts import MISHAPS, headline, verdicts, voyages
from .wind_maps import draw_wind_maps

if TYPE_CHECKING:
    from ..scenarios import RunResult

_TEMPLATES = Path(__file__).parent / "templates"
_MOST_CHARTED, _LONGEST_SCENARIO = 3, 50_000


def write_page(result: RunResult, folder: Path) -> Path:
    logbooks = [Logbook(result, index) for index in range(len(result.setup.vessels))]
    with house_style():
        maps, wind_maps = list(draw_maps(logbooks)), list(draw_wind_maps(logbooks))
        ports = list(draw_ports(result))
        series = {book.name: list(draw_series(book)) for book in _worth_charting(logbooks)}
    summary, sailed, scenario_text = result.summary, voyages(result), result.provenance.scenario_text
    return publish_page(
        "report.html",
        folder,
        [*maps, *wind_maps, *ports, *(picture for pictures in series.values() for picture in pictures)],
        summary=summary,
        headline=headline(result),
        description=result.scenario.description,
        start=clock(result.start.timestamp()),
        step=duration(result.setup.step),
        verdicts=verdicts(result),
        voyages=sailed,
        headings=[one for one in FIGURES if any(one in voyage.figures for voyage in sailed)],
        maps=maps,
        wind_maps=wind_maps,
        ports=ports,
        replay=replay_data(logbooks) if logbooks[0].end else None,
        series=series,
        any_derived=any(is_derived(choice) for book in logbooks for choice in book.forecasters),
        scores=score_tables(result),
        events=event_logs(result),
        parameters=parameter_table(result),
        scenario_text=scenario_text if len(scenario_text) <= _LONGEST_SCENARIO else None,
    )


def publish_page(template: str, folder: Path, pictures: Sequence[Picture], **values: Any) -> Path:
    """Write `report.html`, and each picture as a file of its own too."""
    html = _template(template).render(**values)
    (folder / "figures").mkdir(parents=True, exist_ok=True)
    for picture in pictures:
        (folder / "figures" / f"{picture.name}.svg").write_bytes(picture.svg)
    with replacing(page := folder / "report.html") as file:
        file.write(html.encode())
    return page


def _worth_charting(logbooks: Sequence[Logbook]) -> list[Logbook]:
    """The first vessel, then those that came to harm, broke a requirement, or have one or a forecaster."""
    result = logbooks[0].result
    named = {requirement.vessel for requirement in result.scenario.requirements.values()}

    def interest(book: Logbook) -> tuple[bool, ...]:
        return (
            not book.index,
            book.outcome in MISHAPS,
            bool(book.violations),
            book.name in named,
            bool(book.forecasters),
        )

    chosen = [book for book in logbooks if book.end and any(interest(book))]
    return sorted(chosen, key=interest, reverse=True)[:_MOST_CHARTED]


def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters.update(
        words=words, moment=moment, quantity=quantity, base64=lambda data: base64.b64encode(data).decode()
    )
    environment.globals["asset"] = lambda name: (_TEMPLATES / name).read_text(encoding="utf-8")
    return environment.get_template(name)
