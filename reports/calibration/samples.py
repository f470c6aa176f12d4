"""A fortnight of the record beside one of the simulation, on the same scales."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...scenarios.calibration.statistics import FOG
from ..palette import ALARM, INK, READINGS
from ..plot import Axis, plot
from ..sheet import Key, Picture, dots
from ..units import SCALES, number
from .plots import visibility_axis

_HEIGHT = 75
_ROWS = {
    "Visibility": ("visibility",),
    "Temperature": ("air_temperature", "dew_point"),
    "Wind": ("wind_speed",),
}
_COLOURS = {"record": INK, "simulated": READINGS}
_FOG_LINE = {"color": ALARM, "lw": 0.7, "dashes": (3, 3)}


def sample_plots(samples: dict[str, pd.DataFrame]) -> Iterator[Picture]:
    for title, variables in _ROWS.items():
        if (first := variables[0]) not in samples["record"]:
            continue
        names = [name for name in variables if name in samples["record"]]
        scale = np.log10 if first == "visibility" else SCALES[first]
        values = np.concatenate([table[names].to_numpy().ravel() for table in samples.values()])
        if first == "visibility":
            up = visibility_axis(np.nanmin([100, *values]), np.nanmax([10_000, *values]))
            up = up._replace(ticks=up.ticks[::2])
        else:
            up = Axis.over(scale(values), lambda at, unit=SCALES[first].unit: f"{number(at)} {unit}", most=3)
        for side, table in samples.items():
            days, across = _days(pd.DatetimeIndex(table.index))
            key: Key = {"fog": _FOG_LINE} if first == "visibility" else {}
            lines = {name: {"color": _COLOURS[side], "lw": 0.9, "zorder": 3} for name in names}
            if "dew_point" in lines:
                key = {"dew point": lines["dew_point"]}
                lines["dew_point"]["alpha"] = 0.45
            sheet = plot(f"{title}: {side}", across, up, key, _HEIGHT)
            for name, style in lines.items():
                points = days + 1j * scale(table[name].to_numpy())
                sheet.line(points, style)
                lone = np.isnan(np.roll(points, 1)) & np.isnan(np.roll(points, -1))
                sheet.line(points[lone], dots(_COLOURS[side], 1.5))
            if first == "visibility":
                sheet.line(np.array([across.low, across.high]) + 1j * np.log10(FOG), _FOG_LINE)
            yield sheet.picture(f"sample-{first.replace('_', '-')}-{side}")


def _days(times: pd.DatetimeIndex) -> tuple[np.ndarray, Axis]:
    day, midnights = pd.Timedelta(days=1), pd.date_range(times[0].ceil("D"), times[-1])
    days = np.asarray((times - times[0]) / day)
    return days, Axis(0, days[-1], [((at - times[0]) / day, f"{at.day} {at:%b}") for at in midnights])
