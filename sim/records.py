"""Record types: the layout of the arrays that kernels work on."""

from collections.abc import Sequence
from typing import Any

import numpy as np

# One value in each of the 16 lanes of a kernel.
SINGLES = ("f4", 16)
INTEGERS = ("i4", 16)

VECTOR = ("f8", 3)
FRAME = ("f8", 12)  # the fields of geodesy.Frame, which begin with the position

# A horizontal vector is the complex number east + i north, so turning it is a multiplication.
HORIZONTAL = "c16"


def record(**fields: Any) -> np.dtype:
    return np.dtype(list(fields.items()), align=True)


def fill(rows: np.ndarray, **values: Any) -> None:
    """Set several fields of a record array."""
    for name, value in values.items():
        rows[name] = value


def opaque(rows: np.ndarray) -> np.ndarray:
    """A view of records as plain bytes, which NumPy copies at once and not field by field."""
    return rows.view(f"V{rows.itemsize}")


def rows_of(table: np.ndarray, rows: Any) -> np.ndarray:
    """`table[rows]`, copied as bytes."""
    return opaque(table)[rows].view(table.dtype)


def joined(tables: Sequence[np.ndarray]) -> np.ndarray:
    """Tables of one kind end to end, copied as bytes."""
    return np.concatenate([opaque(table) for table in tables]).view(tables[0].dtype)


def toward(bearing: Any) -> Any:
    """The horizontal unit vector of a bearing in degrees."""
    angle = np.radians(bearing)
    return np.sin(angle) + 1j * np.cos(angle)


def bearing_of(vector: Any) -> Any:
    """The bearing of a horizontal vector, from 0 up to but not including 360."""
    # The remainder of a tiny negative angle rounds up to 360.
    return np.degrees(np.arctan2(np.real(vector), np.imag(vector))) % 360 % 360
