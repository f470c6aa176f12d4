"""CSV that reads back exactly and is safe to open in a spreadsheet."""

import re
from collections.abc import Iterator
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np

from ..archives import FilePath

if TYPE_CHECKING:
    import pandas as pd

_FORMULA = r"[=+\-@\t\r]"
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')  # some spreadsheets split at semicolons and tabs too
_ROWS_PER_BLOCK = 100_000


def write_csv(frame: "pd.DataFrame", file: FilePath | TextIO, *, headings: bool = True) -> None:
    """Write a frame, without its index, to a path (as UTF-8) or a text stream.

    Times are ISO 8601 in UTC, durations are seconds and missing values are empty. Text that a spreadsheet
    would run as a formula gets a leading apostrophe.
    """
    if isinstance(file, str | PathLike):
        with Path(file).open("w", encoding="utf-8", newline="") as stream:
            stream.writelines(islice(_blocks(frame), not headings, None))
    else:
        file.writelines(islice(_blocks(frame), not headings, None))


def restore_text(cell: str) -> str:
    """A text cell without the apostrophe that `write_csv` put before a formula."""
    return re.sub(f"^'(?={_FORMULA})", "", cell)


def _blocks(frame: "pd.DataFrame") -> Iterator[str]:
    import pyarrow.compute

    compute: Any = pyarrow.compute  # its functions are made at import, out of a type checker's sight
    yield ",".join(_cell(str(heading)) for heading in frame.columns) + "\n"
    columns = [_column(column) for _, column in frame.items()]
    for start in range(0, len(frame), _ROWS_PER_BLOCK):
        cells = [column.slice(start, _ROWS_PER_BLOCK).cast("string").fill_null("") for column in columns]
        yield "\n".join(compute.binary_join_element_wise(*cells, ",").to_pylist()) + "\n"


def _column(column: "pd.Series") -> Any:
    """An Arrow array whose cast to text is the column's cells."""
    import pandas as pd
    import pyarrow as pa

    if column.dtype.kind == "M":
        return _iso_times(column.to_numpy("datetime64[us]"))
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype.kind in "biuf":
        return pa.array(column, from_pandas=True)
    if column.dtype == object:
        return pa.array(
            [None if absent else _cell(value) for value, absent in zip(column, column.isna(), strict=True)],
            pa.string(),
        )
    codes, values = pd.factorize(column)  # text repeats, so each value is escaped once
    return pa.array([_cell(value) for value in values], pa.string()).take(pa.array(codes, mask=codes < 0))


def _iso_times(times: np.ndarray) -> Any:
    import pyarrow as pa
    import pyarrow.compute

    compute: Any = pyarrow.compute
    known = times[~np.isnat(times)]
    unit = next(unit for unit in ("s", "ms", "us") if (known.astype(f"datetime64[{unit}]") == known).all())
    text = pa.array(times.astype(f"datetime64[{unit}]"), from_pandas=True).cast("string")
    return compute.binary_join_element_wise(compute.replace_substring(text, " ", "T"), "Z", "")


def _cell(value: object) -> str:
    text = str(value)
    if not isinstance(value, int | float | np.number) and re.match(_FORMULA, text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
