"""A calibration's figures and verdicts in words, for the terminal and the page alike."""

import re
from typing import NamedTuple

from ...scenarios.phrases import counted
from ..campaign.words import Json
from ..columns import aligned
from ..units import ABSENT, CELSIUS, Scale, duration, number, speed

TONES = {"close": "passed", "within chance": ""} | dict.fromkeys(
    ("too high", "too low", "never simulated"), "failed"
)
RAIN = Scale("mm/d", 1e-3 / 86400)
PERIODS = {"fitted": "fitted", "later": "not fitted"}

_ON_THE_TERMINAL = (
    *("fog_share", "median_spell", "long_spell"),
    *(f"autocorrelation_{hours}h" for hours in (1, 3, 12)),
    *("mean_wind", "gale_share", "mean_temperature", "mean_humidity"),
)


class Finding(NamedTuple):
    tone: str
    words: str
    text: str


def share(value: float) -> str:
    return f"{number(100 * value, 3 if value >= 0.01 else 2)}%"


def distance(metres: float) -> str:
    return f"{number(metres)} m" if metres < 1000 else f"{number(metres / 1000)} km"


_FORMS = {
    "share": share,
    "m": distance,
    "s": duration,
    "m/s": speed,
    "celsius": lambda value: f"{CELSIUS(value):z.1f} °C",
    "rain": lambda value: f"{number(RAIN(value), 2)} {RAIN.unit}",
    "K": "{:.1f} K".format,
    "Pa": lambda value: f"{value / 100:.1f} hPa",
    "1": "{:z.2f}".format,
}


def amount(figure: Json, key: str) -> str:
    unit = "K" if (key, figure["unit"]) == ("tolerance", "celsius") else figure["unit"]
    return ABSENT if figure[key] is None else _FORMS[unit](figure[key])


def range_of(figure: Json) -> str:
    """With its unit once, where both ends have the same."""
    low, high = amount(figure, "low"), amount(figure, "high")
    return (
        low
        if low == high
        else re.sub(r"^([-\d.,]+)(\D*) to ([-\d.,]+)\2$", r"\1 to \3\2", f"{low} to {high}")
    )


def span(period: Json) -> str:
    """In years if it is long, and in days otherwise. A report at midnight ends the day before."""
    first, last = period["from"], period["until"]
    years = int(first[:4]), int(last[:4]) - last.endswith("01-01T00:00:00Z")
    return f"{years[0]}–{years[1]}" if years[1] - years[0] > 1 else f"{first[:10]} to {last[:10]}"


def _in_a_sentence(title: str) -> str:
    return title[0].lower() + title[1:]


def _differs(figure: Json) -> bool:
    return TONES[figure["verdict"]] == "failed"


def finding(name: str, period: Json) -> Finding:
    figures = period["figures"]
    verdicts = [figure["verdict"] for figure in figures]
    unlike = [
        f"{_in_a_sentence(one['title'])} ({amount(one, 'simulated')} against {amount(one, 'record')})"
        for one in figures
        if _differs(one)
    ]
    close, by_chance = verdicts.count("close"), verdicts.count("within chance")
    text = f"For {span(period)}{', which the fit never saw' * (name == 'later')}, "
    text += f"{close} of {counted(len(figures), 'figure')} {'is' if close == 1 else 'are'} close"
    text += f" and {by_chance} within chance" * bool(by_chance)
    if not unlike:
        return Finding("passed", f"Like the {name} record", f"{text}.")
    text += f". The simulation differs in {'; '.join(unlike)}."
    if len(unlike) > len(figures) / 4:
        return Finding("failed", f"Unlike the {name} record", text)
    return Finding("doubtful", f"Mostly like the {name} record", text)


def calibration_lines(summary: Json) -> list[str]:
    """For each period its main figures and any that differ, then what was assumed."""
    lines = []
    for name, period in summary["periods"].items():
        shown = [one for one in period["figures"] if one["key"] in _ON_THE_TERMINAL or _differs(one)]
        rows = [
            (f"  {one['title']}", amount(one, "record"), amount(one, "simulated"), one["verdict"])
            for one in shown or period["figures"]
        ]
        heading = f"{summary['station']['name']}, {span(period)}, {PERIODS[name]}", "record", "simulated", ""
        lines += [*aligned([heading, *rows], (0, 3)), ""]
    return [*lines, *summary["notes"]]
