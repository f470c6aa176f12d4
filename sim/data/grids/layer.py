"""What the NetCDF and GRIB readers find in a file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from .axes import Axes, Floats, Indices
from .catalogue import Part
from .sources import Source
from .units import Conversion

Values = NDArray[np.float32]
STEADY = -np.inf  # the one time of a layer that has no time axis

NOT_REGULAR = (
    "Offing reads grids of latitude rows and longitude columns: regrid it, "
    "for example with `cdo remapbil,r1440x721 IN OUT`"
)
ONE_MEMBER = "Offing replays one: select a member, or take their mean"


class UnusableError(Exception):
    """A variable is one that Offing replays, but cannot be read. The message continues from its name."""


@dataclass(frozen=True, eq=False)
class Layer:
    """One variable of one file, at one level."""

    source: Source
    name: str
    part: Part
    rank: int
    conversion: Conversion
    axes: Axes
    times: Floats  # of each stored sample; NaN where there is none
    leads: Floats  # seconds since the forecast began; 0 if the file does not say
    # Stored samples, rows and columns to [sample, row, column], in the file's unit with NaN for missing.
    read: Callable[[Indices, Indices, Indices], NDArray[np.floating]]
    depth: float = 0.0
    member: int | None = None

    def read_si(self, samples: Indices, rows: Indices, columns: Indices) -> Values:
        """Rows and columns are those of `axes`."""
        stored = self.read(
            samples, self.axes.stored_rows[rows], self.axes.stored_columns.take(columns, mode="wrap")
        )
        scale, offset = self.conversion
        with np.errstate(over="ignore"):
            values = (stored if (scale, offset) == (1, 0) else stored * scale + offset).astype(np.float32)
        values[np.isinf(values)] = np.nan
        return values


@dataclass
class Contents:
    format: str
    names: Callable[[], list[str]]  # of every variable; a call, because naming GRIB messages is slow
    layers: list[Layer] = field(default_factory=list)
    refusals: dict[Part, str] = field(default_factory=dict)

    def problems(self) -> list[str]:
        """The refusals that no other variable of the file makes up for."""
        held = {layer.part for layer in self.layers}
        whole = {part.quantity for part in held if part.role in ("east", "north")}
        return [
            reason
            for part, reason in self.refusals.items()
            if part not in held and (part.quantity not in whole or part.role in ("east", "north"))
        ]


def in_words(time: float) -> str:
    moment = datetime(1970, 1, 1, tzinfo=UTC) + timedelta(seconds=time)
    return f"{moment:%Y-%m-%d %H:%M} UTC"
