"""Numbers, latitudes and longitudes as people write them."""

import re
import unicodedata
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from .layout import Table, words

_HEADINGS = {"lat": ("lat", "latitude"), "lon": ("lon", "longitude", "long", "lng")}
# A position may be spread over columns of degrees, minutes, seconds and hemisphere.
_PARTS = {
    "minutes": ("min", "mins", "minutes"),
    "seconds": ("sec", "secs", "seconds"),
    "hemisphere": ("hemisphere", "hem", "hemi", "dir", "direction", "ref", "ns", "ew"),
}
POSITION_FIELDS = {
    f"{axis}_{part}": [name + suffix for name in names for suffix in suffixes]
    for axis, names in _HEADINGS.items()
    for part, suffixes in _PARTS.items()
} | {axis: list(names) for axis, names in _HEADINGS.items()}
POSITION_FIELDS["lat_hemisphere"].append("ns")
POSITION_FIELDS["lon_hemisphere"].append("ew")

LIMITS = {"lat": 90.0, "lon": 360.0}
_HEMISPHERES = {"lat": ("north", "south"), "lon": ("east", "west")}
_TYPOGRAPHY = str.maketrans({"−": "-", "–": "-", ",": "."} | dict.fromkeys("°º˚'′’‘´\"″”“:", " "))
_LOST_MARK = re.compile(r"(?<=\d)\ufffd+")  # a degree or minute sign from a legacy code page
_ANGLE = re.compile(
    r"(?P<before>[NSEW])? ?(?P<sign>[-+])? ?"
    r"(?P<parts>(?:\d+[ -]){0,2}(?:\d+\.?\d*|\.\d+)(?:E[-+]?\d+)?)"
    r" ?(?P<after>[NSEW])?"
)


def plain(text: str) -> str:
    """A number or an angle with a decimal point, an ASCII minus sign, and spaces for its unit marks."""
    return " ".join(unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY)).split())


def parse_angle(text: str, axis: str) -> float:
    """Degrees of `lat` or `lon` from text such as `-76.69`, `076 41.357W` or `W 76°41'21"`."""
    marked = _LOST_MARK.sub(" ", text[:100])
    match = _ANGLE.fullmatch(plain(marked).upper())
    if not match:
        raise ValueError("is not an angle such as 34.58 or 34°34.8'N" if text.strip() else "is empty")
    letter = (match["before"] or "") + (match["after"] or "")
    positive, negative = (name[0].upper() for name in _HEMISPHERES[axis])
    if letter not in ("", positive, negative):
        raise ValueError(f"must be {positive} or {negative}; see whether the columns are swapped")
    if letter and match["sign"] == "-":
        raise ValueError("has both a minus sign and a hemisphere; keep one")
    degrees, *fractions = map(float, re.split(r"(?<!E)[ -]", match["parts"]))
    if any(fraction > 60 for fraction in fractions):  # 60 itself comes from rounding 59.9996
        raise ValueError("has minutes or seconds over 60")
    degrees += sum(fraction / 60**power for power, fraction in enumerate(fractions, start=1))
    return -degrees if match["sign"] == "-" or letter == negative else degrees


def wrap_longitude(lon: NDArray[np.float64]) -> NDArray[np.float64]:
    """Longitudes from −180 to 180; those already there keep every digit."""
    return np.where(np.abs(lon) > 180, (lon + 180) % 360 - 180, lon)


def positions(table: Table) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Latitude and longitude (−180 to 180) of every row of a table read with `POSITION_FIELDS`."""
    return _degrees(table, "lat"), wrap_longitude(_degrees(table, "lon"))


def parse_each(
    table: Table, field: str, cells: list[str], parse: Callable[[str], float]
) -> NDArray[np.float64]:
    """Each cell parsed; a `ValueError` finishes the sentence that names the line and the cell."""
    values = np.empty(len(cells))
    for row, cell in enumerate(cells):
        try:
            values[row] = parse(cell)
        except ValueError as error:
            raise table.error(row, f"{table.headings[field]} {cell.strip()!r:.60} {error}.") from None
    return values


def _angles(table: Table, axis: str) -> list[str]:
    parts = [table.cells[field] for part in _PARTS if (field := f"{axis}_{part}") in table.cells]
    return (
        [" ".join(row) for row in zip(table.cells[axis], *parts, strict=True)] if parts else table.cells[axis]
    )


def unchecked_degrees(table: Table, axis: str) -> NDArray[np.float64]:
    """The `lat` or `lon` of every row, even where it is out of range."""
    cells, heading = _angles(table, axis), table.headings[axis]
    try:
        degrees = np.array(cells, dtype=float)
    except ValueError:
        degrees = parse_each(table, axis, cells, lambda cell: parse_angle(cell, axis))

    said = set(words(heading))
    if said & {"rad", "radians"}:
        degrees = np.degrees(degrees)
    positive, negative = (said & {name, name[0]} for name in _HEMISPHERES[axis])
    if negative and not positive:
        # Under `Lon (°W)` a bare 76.7 is west. A letter in the cell speaks for itself.
        bare = [not re.search(r"^\s*[NE]|[NE]\s*$", cell, re.I) for cell in cells]
        degrees = np.where(bare, -np.abs(degrees), degrees)
    return degrees


def _degrees(table: Table, axis: str) -> NDArray[np.float64]:
    degrees = unchecked_degrees(table, axis)
    if (outside := np.flatnonzero(~(np.abs(degrees) <= LIMITS[axis]))).size:
        row = int(outside[0])
        raise table.error(
            row,
            f"{table.headings[axis]} {_angles(table, axis)[row].strip()!r:.60} is not within "
            f"±{LIMITS[axis]:.0f}°. "
            "Positions are WGS84 degrees; see whether the columns are swapped.",
        )
    return degrees
