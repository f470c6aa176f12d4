"""Plots of a backtest's scores, with a colour for each forecaster."""

import calendar
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from ...forecasters.scores.names import CLIMATOLOGY, PERSISTENCE
from ..campaign.words import Json
from ..palette import INK, MUTED
from ..plot import Axis, plot
from ..sheet import ROW, Key, Picture, Sheet, dots, joined
from ..units import duration, number
from .results import Results
from .words import metres

_HEIGHT, _SQUARE = 135, 170
FEWEST_IN_BIN, _MOST_THRESHOLDS = 10, 4
_PERFECT = {"color": INK, "lw": 0.7, "dashes": (3, 3)}

Lines = dict[str, np.ndarray]  # by forecaster
Form = Callable[[float], str]


def percent(value: float) -> str:
    return f"{number(100 * value)}%"


def lines_of(
    results: Results, entries: Sequence[Json], key: str, places: Sequence[object], score: str
) -> Lines:
    """Each plotted forecaster's score at each place, or NaN. A forecaster with none is left out."""
    found = {(entry["forecaster"], entry[key]): entry[score] for entry in entries}
    lines = {label: np.array([found.get((label, at)) for at in places], float) for label in results.colours}
    return {label: line for label, line in lines.items() if np.isfinite(line).any()}


def key_of(results: Results, lines: Lines, marker: str = "o") -> Key:
    return {results.name(label): dots(results.colours[label], 5, marker) for label in lines}


def trace(sheet: Sheet, points: np.ndarray, colour: str) -> None:
    sheet.line(points, {"color": colour, "lw": 1.2, "marker": "o", "ms": 4, "mec": "none", "zorder": 3})


def _values(lines: Lines) -> np.ndarray:
    return np.concatenate([[0.0], *lines.values()])


def lead_axis(results: Results) -> Axis:
    return Axis.of([duration(lead) for lead in results.leads], "Lead")


def lead_plots(results: Results, form: Form = metres) -> Iterator[Picture]:
    scores, across = results.summary["scores"], lead_axis(results)
    skill, low, high, errors = (
        lines_of(results, scores, "lead_s", results.leads, key)
        for key in ("skill", "skill_low", "skill_high", "rmse")
    )
    if skill.keys() - {PERSISTENCE}:
        yield _skill_plot(results, across, skill, low, high).picture("skill")
    if errors:
        yield line_plot(results, "Error (RMSE)", across, errors, form).picture("rmse")


def line_plot(results: Results, title: str, across: Axis, lines: Lines, form: Form = metres) -> Sheet:
    sheet = plot(title, across, Axis.over(_values(lines), form), key_of(results, lines), _HEIGHT)
    for label, line in reversed(lines.items()):
        trace(sheet, np.arange(len(line)) + 1j * line, results.colours[label])
    return sheet


def _skill_plot(results: Results, across: Axis, skill: Lines, low: Lines, high: Lines) -> Sheet:
    """At short leads climatology is far below the rest, so it does not set the foot of the scale."""
    shown = [label for label in skill if label != PERSISTENCE]
    floor = 0.0 if shown != [CLIMATOLOGY] else -np.inf
    spans = [
        np.fmax(line, floor) if label == CLIMATOLOGY else line
        for lines in (skill, low, high)
        for label, line in lines.items()
    ]
    up = Axis.over(np.concatenate(spans), percent)
    key = key_of(results, {label: skill[label] for label in shown}) | {
        PERSISTENCE: {"color": MUTED, "lw": 1.2}
    }
    sunk = {label: skill[label] < up.low for label in shown}
    key |= {"below the scale": dots("white", 5, "v", MUTED)} if np.any(list(sunk.values())) else {}
    title = "Skill over persistence" + ", with its 95% interval" * bool(low)
    sheet = plot(title, across, up, key, _HEIGHT)
    sheet.line([across.low, across.high], key[PERSISTENCE])
    for rank, label in enumerate(shown):
        colour = results.colours[label]
        places = np.arange(len(skill[label])) + (rank - (len(shown) - 1) / 2) * min(0.08, 0.6 / len(shown))
        if label in low:
            bars = places[:, None] + 1j * np.column_stack([low[label], high[label]])
            sheet.line(joined(bars), {"color": colour, "lw": 1.3})
        sheet.line(places + 1j * skill[label], dots(colour, 5), zorder=3)
        sheet.line(places[sunk[label]] + 1j * up.low, dots(colour, 5, "v"), clip_on=False)
    return sheet


def ranked_plot(
    results: Results, title: str, ranked: Sequence[tuple[str, Sequence[float | None]]], baseline: str
) -> Sheet:
    """A row for each label, with its skill and the two ends of an interval."""
    rows = Axis.of([results.name(label) for label, _ in ranked])._replace(ruled=True)
    values, zero = np.array([own for _, own in ranked], float), {"color": MUTED, "lw": 1.2}
    across = Axis.over([0, *values.ravel()], percent, most=4)
    sheet = plot(title, across, rows, {baseline: zero}, (ROW + 2) * len(ranked))
    sheet.line([1j * rows.low, 1j * rows.high], zero)
    for row, ((label, _), (skill, *ends)) in enumerate(zip(ranked, values, strict=True)):
        colour = results.colours.get(label, MUTED)
        sheet.line(np.array(ends) + 1j * row, {"color": colour, "lw": 1.5})
        sheet.line([skill + 1j * row], dots(colour, 6), zorder=3)
    return sheet


def band_plots(results: Results, lead: float, suffix: str) -> Iterator[Picture]:
    entries = results.find("bands", lead_s=lead)
    bands = list(dict.fromkeys(entry["band"] for entry in entries))
    kinds: list[tuple[str, str, str, Form]] = [
        ("rmse", "Error (RMSE), by what was observed", "band-error", metres),
        ("false_alarm_ratio", "False-alarm ratio, by what was forecast", "band-false-alarms", percent),
    ]
    for score, title, name, form in kinds:
        if lines := lines_of(results, entries, "band", bands, score):
            up = Axis.over(_values(lines), form)
            across = Axis.of([band.replace("under ", "< ") for band in bands])
            sheet = plot(title, across, up, key_of(results, lines, "s"), _HEIGHT)
            width = 0.72 / len(lines)
            for rank, (label, line) in enumerate(lines.items()):
                places = np.arange(len(bands)) + (rank - (len(lines) - 1) / 2) * width
                style = {"lw": 0.88 * width * sheet.width / len(bands), "solid_capstyle": "butt"}
                bars = np.column_stack([places, places + 1j * np.maximum(line, 0.004 * up.high)])
                sheet.line(joined(bars), style, color=results.colours[label], zorder=3)
            yield sheet.picture(f"{name}-{suffix}")


def reliability_plots(results: Results, lead: float, suffix: str) -> Iterator[Picture]:
    for threshold in results.summary["thresholds_m"][:_MOST_THRESHOLDS]:
        entries = results.find("thresholds", lead_s=lead, threshold_m=threshold)
        lines = {
            entry["forecaster"]: np.array(
                [
                    complex(one["forecast"], one["observed"])
                    for one in entry["probability"]["reliability"]
                    if one["count"] >= FEWEST_IN_BIN
                ]
            )
            for entry in entries
            if entry["probability"] and entry["events"]
        }
        captions = "Forecast probability", "How often it came"
        if sheet := diagonal_plot(results, f"Reliability under {metres(threshold)}", captions, lines):
            yield sheet.picture(f"reliability-{threshold:g}m-{suffix}")


def calibration_plots(results: Results, lead: float, suffix: str) -> Iterator[Picture]:
    """Rounded observations often equal a quantile, so a share is right if the ties allow it."""
    lines = {
        label: np.array(
            [
                complex(one["level"], np.clip(one["level"], one["below"], one["at_or_below"]))
                for one in results.find("calibration", lead_s=lead, forecaster=label)
                if one["count"] >= FEWEST_IN_BIN
            ]
        )
        for label in results.colours
    }
    captions = "Level of the quantile", "Observations under it"
    if sheet := diagonal_plot(results, "Calibration of the quantiles", captions, lines):
        yield sheet.picture(f"calibration-{suffix}")


def diagonal_plot(
    results: Results,
    title: str,
    captions: tuple[str, str],
    lines: Lines,
    top: float = 1,
    form: Form = percent,
) -> Sheet | None:
    lines = {label: line for label, line in lines.items() if label in results.colours and len(line)}
    if not lines:
        return None
    across, up = (Axis.over([0, top], form, caption) for caption in captions)
    sheet = plot(title, across, up, key_of(results, lines) | {"perfect": _PERFECT}, _SQUARE)
    sheet.line([0, min(across.high, up.high) * (1 + 1j)], _PERFECT)
    for label, line in reversed(lines.items()):
        trace(sheet, line, results.colours[label])
    return sheet


def month_plots(results: Results, lead: float, suffix: str) -> Iterator[Picture]:
    entries = results.find("months", lead_s=lead)
    if len(months := sorted({entry["month"] for entry in entries})) < 2:
        return
    across = Axis.of([calendar.month_abbr[month] for month in months])
    errors, skill = (lines_of(results, entries, "month", months, score) for score in ("rmse", "skill"))
    if skill.keys() - {PERSISTENCE}:
        yield _skill_plot(results, across, skill, {}, {}).picture(f"month-skill-{suffix}")
    yield line_plot(results, "Error (RMSE)", across, errors).picture(f"month-error-{suffix}")
