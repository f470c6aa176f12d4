"""Units of speed as column headings and properties spell them."""

from ..tables.layout import words
from .route import KNOT

# The first spelling of each unit names its field.
_UNITS = {
    ("kn", "kt", "kts", "knot", "knots"): KNOT,
    ("ms", "mps", "ms1"): 1.0,
    ("kmh", "kph", "kmph"): 1 / 3.6,
    ("mph",): 1609.344 / 3600,
}
SPEED_HEADINGS = ("speed", "plannedspeed", "legspeed", "stw", "sog")
SPEED_FIELDS = {
    f"speed_{spellings[0]}": [heading + unit for heading in SPEED_HEADINGS for unit in spellings]
    for spellings in _UNITS
}


def speed_unit(text: str) -> float | None:
    """Metres a second in one of a unit, or None if the unit is unknown."""
    unit = "".join(words(text))
    return next((factor for spellings, factor in _UNITS.items() if unit in spellings), None)
