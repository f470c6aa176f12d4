"""A sheet with two labelled axes, for plots of one figure against another."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.ticker import MaxNLocator

from .palette import RULE
from .sheet import WIDTH, Key, Sheet, text_width

_GRID = {"color": RULE, "lw": 0.7}


class Axis(NamedTuple):
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    title: str = ""
    ruled: bool = True

    @classmethod
    def over(cls, values: Any, form: Callable[[float], str], title: str = "", most: int = 5) -> "Axis":
        """Round ticks that enclose the values."""
        known = np.asarray(values, float)[np.isfinite(values)]
        low, high = (known.min(), known.max()) if known.size else (0.0, 1.0)
        high = high if high - low > 1e-9 * abs(high) else low + 0.01 * (abs(low) or 1)
        levels = MaxNLocator(most, steps=[1, 2, 5, 10]).tick_values(low, high)
        room = 0.02 * np.ptp(levels)
        return cls(
            levels[0] - room, levels[-1] + room, [(at, form(float(f"{at:.10g}"))) for at in levels], title
        )

    @classmethod
    def of(cls, labels: Sequence[str], title: str = "") -> "Axis":
        """A place for each label, at 0, 1, 2 and so on."""
        return cls(-0.5, len(labels) - 0.5, list(enumerate(labels)), title, ruled=False)

    def cut_to(self, low: float, high: float) -> "Axis":
        return self._replace(
            low=low, high=high, ticks=[tick for tick in self.ticks if low <= tick[0] <= high] or self.ticks
        )

    def thinned(self, width: float) -> "Axis":
        """With only as many labels as fit side by side."""
        widest = max(text_width(label) for _, label in self.ticks) + 7
        return self._replace(ticks=self.ticks[:: int(np.ceil(widest * len(self.ticks) / width))])


def plot(title: str, x: Axis, y: Axis, key: Key | None = None, height: float = 150) -> Sheet:
    left = max(text_width(label) for _, label in y.ticks) + 8
    width = WIDTH - left - 16
    sheet = Sheet(title, (left, width, height), key or {}, captions=(x.title, y.title))
    sheet.limit(complex(x.low, y.low), complex(x.high, y.high))
    for at, label in y.ticks:
        sheet.line([complex(x.low, at), complex(x.high, at)] * y.ruled, _GRID)
        sheet.label(complex(x.low, at), label, -4, ha="right")
    for at, label in x.thinned(width).ticks:
        sheet.line([complex(at, y.low), complex(at, y.high)] * (x.ruled and not y.ruled), _GRID)
        sheet.label(complex(at, y.low), label, -8j, ha="center")
    return sheet
