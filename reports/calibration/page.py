"""The page of a calibration."""

from __future__ import annotations

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from ..campaign.words import Json
from ..graticule import angle_text
from ..page import publish_page
from ..sheet import house_style
from . import words
from .plots import Plots
from .samples import sample_plots

if TYPE_CHECKING:
    from ...scenarios import Calibration


def write_calibration_page(calibration: Calibration) -> Path:
    summary = calibration.summary
    station, periods = summary["station"], summary["periods"]
    labels = {
        name: words.span(period) if periods.keys() - {name} else "record" for name, period in periods.items()
    }
    plots = Plots(calibration.curves, labels, station["zone_h"])
    with house_style():
        sections = {name: list(getattr(plots, name)()) for name in ("fog", "cycles", "causes", "wind", "air")}
        sections["samples"] = list(sample_plots(calibration.samples))
    return publish_page(
        "calibration.html",
        calibration.folder,
        list(chain(*sections.values())),
        summary=summary,
        place=f"{angle_text(station['lat'], 'NS')} {angle_text(station['lon'], 'EW')}",
        findings=[words.finding(name, period) for name, period in periods.items()],
        groups=_groups(periods),
        plots=sections,
        say=words,
        scenario_text=calibration.scenario.read_text(encoding="utf-8"),
    )


def _groups(periods: Json) -> dict[str, dict[str, dict[str, Json]]]:
    """The figures by group, title and period."""
    groups: dict[str, dict[str, dict[str, Json]]] = {}
    for name, period in periods.items():
        for figure in period["figures"]:
            groups.setdefault(figure["group"], {}).setdefault(figure["title"], {})[name] = figure
    return groups
