"""The report of a search for violations."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..page import publish_page
from ..palette import READINGS, REMOTE_READINGS
from ..plot import Axis, plot
from ..sheet import Key, Picture, dots, house_style, short
from ..units import Scale, number, scale_for
from ..verdicts import margin_unit
from .cause_plots import VIOLATED_BELOW, margin_axis
from .console import search_text
from .words import WRECK, margin_text, search_verdict, undecided_text
from .worst import own_report

if TYPE_CHECKING:
    from ...scenarios import Falsification

_MOST_PLOTS, _MOST_DOTS, _MOST_REPORTS = 6, 1200, 24
_KEY: Key = {
    "run": dots(REMOTE_READINGS, 2),
    "least so far": {"color": READINGS, "lw": 1.5},
    **VIOLATED_BELOW,
}


def write_falsification_page(found: Falsification) -> Path:
    summary = found.summary
    exercised = [
        (name, about) for name, about in summary["requirements"].items() if about["least_margin"] is not None
    ]
    with house_style():
        pictures = [
            _progress(
                f"search-{count}",
                name,
                found.read([f"margin.{name}"]).iloc[:, 0].to_numpy(),
                margin_unit(about["text"], about["unit"]),
            )
            for count, (name, about) in enumerate(exercised[:_MOST_PLOTS], start=1)
        ]
    examples = []
    for place, one in enumerate(summary["violations"]):
        replay, name = partial(found.replay, found.folder / one["file"]), one["requirement"]
        link = (
            own_report(found.folder, f"reports/{Path(one['file']).stem}", replay)
            if place < _MOST_REPORTS
            else None
        )
        margin = margin_text(one["margin"], summary["requirements"][name]) if name else ""
        examples.append(one | {"requirement": name or WRECK, "margin": margin, "link": link})
    searched = [(name, about, search_text(about)) for name, about in summary["requirements"].items()]
    return publish_page(
        "falsification.html",
        found.folder,
        pictures,
        summary=summary,
        searched=searched,
        verdict=search_verdict(summary),
        undecided=undecided_text(summary) if summary["undecided"] else "",
        examples=examples,
        plots=pictures,
    )


def _progress(name: str, requirement: str, margins: np.ndarray, unit: str | Scale) -> Picture:
    runs = np.flatnonzero(np.isfinite(margins))
    scale = scale_for(unit, np.abs(margins[runs]).max())
    points = runs + 1 + 1j * margins[runs] / scale.size
    least = np.minimum.accumulate(points.imag)
    records = points[np.append(True, np.diff(least) < 0)]
    x = Axis.over([0, len(margins)], number, "Run")
    sheet = plot(f"The search on {short(requirement, 40)}", x, margin_axis(points.imag, scale), _KEY)
    sheet.line(points[:: len(points) // _MOST_DOTS + 1], _KEY["run"])
    sheet.line(
        np.append(records, len(margins) + 1j * least[-1]), _KEY["least so far"], drawstyle="steps-post"
    )
    sheet.line([x.low, x.high], _KEY["violated below"])
    return sheet.picture(name)
