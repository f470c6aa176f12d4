"""The page's plots."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ....forecasters.scores.names import AGE_ALONE, ALWAYS_YES, CLIMATOLOGY
from ....scenarios.phrases import quantity_in_words
from ....sim.variables import SUN
from ...palette import ALARM, INK, MUTED
from ...plot import Axis, plot
from ...sheet import Key, Picture, dots, short
from ...units import clock, duration, number
from ..events import height_of, visibility_axis
from ..results import Results
from ..score_plots import (
    FEWEST_IN_BIN,
    diagonal_plot,
    key_of,
    lead_axis,
    line_plot,
    lines_of,
    percent,
    ranked_plot,
    trace,
)
from ..words import metres

_HEIGHT, _MOST_EXPLAINED = 110, 14
_DASHED = {"color": ALARM, "lw": 0.7, "dashes": (3, 3)}


def overview_plots(results: Results) -> Iterator[Picture]:
    scores, across = results.summary["scores"], lead_axis(results)
    kinds = {"brier": "Brier score: lower is better", "csi": "CSI: higher is better"}
    for key, title in kinds.items() if len(results.leads) > 1 else ():
        shown = [score for score in scores if key == "csi" or score["forecaster"] != ALWAYS_YES]
        if lines := lines_of(results, shown, "lead_s", results.leads, key):
            yield line_plot(results, title, across, lines, number).picture(key)


def lead_plots(results: Results, lead: float) -> Iterator[Picture]:
    suffix = f"{lead:.10g}s"
    lines = {
        label: np.array(
            [
                complex(one["forecast"], one["observed"])
                for one in results.find("reliability", lead_s=lead, forecaster=label)
                if one["count"] >= FEWEST_IN_BIN
            ]
        )
        for label in results.labels
        if label != ALWAYS_YES
    }
    captions = "Forecast chance", "How often it cleared"
    if sheet := diagonal_plot(results, f"Reliability, within {duration(lead)}", captions, lines):
        yield sheet.picture(f"reliability-{suffix}")
    ranked = [
        (one["forecaster"], [one[key] for key in ("skill", "skill_low", "skill_high")])
        for one in results.find("scores", lead_s=lead)
        if one["forecaster"] not in (CLIMATOLOGY, ALWAYS_YES) and one["skill"] is not None
    ]
    if ranked := sorted(ranked, key=lambda row: row[1][0]):
        title = "Brier skill, with any 95% interval"
        yield ranked_plot(results, title, ranked, CLIMATOLOGY).picture(f"skill-{suffix}")


def importance_plots(results: Results) -> Iterator[Picture]:
    for count, label in enumerate(results.subjects[:_MOST_EXPLAINED], start=1):
        if not (entries := results.find("importance", forecaster=label)[::-1]):
            continue
        # The paper's features keep its names.
        names = [entry["feature"] for entry in entries]
        names = [
            "sun and date" if name == SUN else name if "vis" in names else quantity_in_words(name)
            for name in names
        ]
        rises = np.array([entry["brier_rise"] for entry in entries])
        across = Axis.over([0, *rises], "{:g}".format, "Rise in the Brier score", most=4)
        sheet = plot(results.name(label), across, Axis.of(names), height=13 * len(names) + 6)
        style = {"color": results.colours.get(label, MUTED), "lw": 7, "solid_capstyle": "butt"}
        for row, rise in enumerate(rises):
            sheet.line(np.array([0, rise]) + 1j * row, style)
        yield sheet.picture(f"importance-{count}")


def example_plots(results: Results, table: Any) -> Iterator[Picture]:
    example, lead = results.summary["example"], results.leads[-1]
    onset, threshold = example["onset_s"], height_of(results.summary["threshold_m"])
    times = (np.array(example["times_s"]) - onset) / 3600
    seen = height_of(np.array(example["visibility_m"], float))
    across = Axis.over(times, "{:g} h".format, "From its onset", most=7).cut_to(times[0], times[-1])
    place = ", ".join(dict.fromkeys([example["site"], example["record"]]))
    up = visibility_axis(np.append(seen, threshold), f"{short(place, 40)} · {clock(onset)[:16]} UTC")
    key: Key = {"visibility": {"color": INK, "lw": 1.4}, metres(results.summary["threshold_m"]): _DASHED}
    sheet = plot("What came", across, up, key, _HEIGHT)
    sheet.line(np.array([across.low, across.high]) + 1j * threshold, _DASHED)
    sheet.line(times + 1j * seen, key["visibility"])
    yield sheet.picture("example-visibility")

    rows = table[(table["record"] == example["record"]) & (table["site"] == example["site"])]
    rows = rows[(rows["lead_s"] == lead) & (np.abs(_seconds(rows["onset"]) - onset) < 1)]
    rows = rows.assign(at=(_seconds(rows["issued"]) - onset) / 3600)
    shown = [label for label in (*results.subjects, AGE_ALONE) if label in results.colours]
    lines = {label: rows[rows["forecaster"] == label] for label in shown}
    key = key_of(results, lines) | {"what came": dots("white", 6, "o", INK)}
    up = Axis.over([0, 1], percent, "At each reading in fog")
    sheet = plot(f"The chance of clearing within {duration(lead)}", across, up, key, _HEIGHT)
    for label, own in reversed(lines.items()):
        trace(sheet, (own["at"] + 1j * own["probability"]).to_numpy(), results.colours[label])
    came = rows[rows["forecaster"] == ALWAYS_YES]
    sheet.line((came["at"] + 1j * came["cleared"]).to_numpy(), key["what came"], clip_on=False)
    yield sheet.picture("example-chances")


def _seconds(times: Any) -> np.ndarray:
    return times.to_numpy("datetime64[ms]").astype(np.int64) / 1000
