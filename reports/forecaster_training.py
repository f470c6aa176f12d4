"""The report of a forecaster's training."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .backtest.words import heading, metres
from .page import publish_page
from .palette import FORECASTERS, READINGS
from .plot import Axis, plot
from .sheet import Key, Picture, dots, house_style, short
from .tables import words
from .units import duration, moment

if TYPE_CHECKING:
    from ..scenarios import Training

_MOST_PARTS = 8
_LINES = {"loss": ("training", READINGS), "validation_loss": ("validation", FORECASTERS[0])}


def write_forecaster_page(training: Training) -> Path:
    summary, curve = training.summary, training.curve
    parts = list(curve.groupby("part", sort=False, observed=True)) if len(curve) else []
    with house_style():
        curves = [_chart(number, str(part), own) for number, (part, own) in enumerate(parts[:_MOST_PARTS], 1)]
    spacing = summary.get("spacing_deg")
    facts = {
        "Trained on": " to ".join(
            moment(summary[end]) for end in ("train_from", "train_until") if summary[end]
        ),
        "Maps" if spacing else "Samples": f"{summary['samples']:,}",
        "Events of fog": summary.get("events")
        and f"{summary['events']:,}, of {metres(summary['threshold_m'])} or less",
        "Regions": "; ".join(summary.get("regions", ())),
        "Cells": spacing and "{:.3g}° of latitude by {:.3g}° of longitude".format(*spacing),
        "Simulated runs": summary.get("runs") and f"{summary['runs']:,}",
        "Options": ", ".join(f"{key}={value}" for key, value in summary.get("options", {}).items()),
        "Reads": words(", ".join(summary["inputs"])),
        "Reads every": summary["interval_s"] and duration(summary["interval_s"]),
        "Leads": ", ".join(map(duration, summary["leads_s"])),
        "Forecasts are capped at": summary["cap_m"] and metres(summary["cap_m"]),
    }
    return publish_page(
        "forecaster-training.html",
        training.folder,
        curves,
        summary=summary,
        title=heading([summary["trained"]], summary["sources"]),
        took=duration(summary["elapsed_s"]),
        facts=facts,
        curves=curves,
        left_out=len(parts) - len(curves),
    )


def _chart(number: int, part: str, curve: Any) -> Picture:
    """A loss that falls more than tenfold gets a logarithmic axis, or its later course would not show."""
    epochs, losses = curve["epoch"].to_numpy(float), curve[list(_LINES)].to_numpy(float)
    known = losses[np.isfinite(losses)]
    if len(known) and 0 < 10 * known.min() < known.max():
        losses = np.log10(losses)
        powers = np.arange(np.floor(np.log10(known.min())), np.ceil(np.log10(known.max())) + 1)
        up = Axis(powers[0], powers[-1], [(at, f"{10**at:g}") for at in powers[:: len(powers) // 8 + 1]])
    else:
        up = Axis.over([0, *known], "{:g}".format)
    across = Axis.over([0, 5, *epochs], "{:,g}".format, "Epoch")
    drawn = {
        key: line for key, line in zip(_LINES.values(), losses.T, strict=True) if np.isfinite(line).any()
    }
    key: Key = {label: {"color": colour, "lw": 1.5} for label, colour in drawn}
    sheet = plot(f"Loss: {short(part, 48)}" if part else "Loss", across, up, key)
    for (label, colour), line in drawn.items():
        points = (epochs + 1j * line)[np.isfinite(line)]
        sheet.line(points, key[label] if len(points) > 1 else dots(colour, 4))
    return sheet.picture(f"loss-{number}")
