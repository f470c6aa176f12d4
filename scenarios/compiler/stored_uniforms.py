"""The uniforms that a search set for each of its seeds, kept in a Parquet file so that its runs replay."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ...sim.errors import InputError

FILE_NAME, FORMAT_VERSION = "uniforms.parquet", 1
_VERSION_KEY = b"offing.uniforms.version"


def write_uniforms(path: Path, batches: Iterable[tuple[np.ndarray, Mapping[str, np.ndarray]]]) -> None:
    """A row for each seed. Where a name has a value for each copy of a system, its cell is a list."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    def column(values: np.ndarray) -> Any:
        if values.ndim == 1:
            return values
        return pa.ListArray.from_arrays(np.arange(len(values) + 1) * values.shape[1], values.ravel())

    tables = [
        pa.table({"seed": seeds.astype(np.int64), **{name: column(own) for name, own in uniforms.items()}})
        for seeds, uniforms in batches
    ] or [pa.table({"seed": np.zeros(0, np.int64)})]
    table = pa.concat_tables(tables, promote_options="default")
    pq.write_table(table.replace_schema_metadata({_VERSION_KEY: str(FORMAT_VERSION)}), path)


class StoredUniforms:
    def __init__(self, path: Path | None) -> None:
        self._table: Any = None if path is None else _read(path)

    def of(self, seeds: np.ndarray) -> dict[str, np.ndarray]:
        """By name, masked for the seeds that the file does not have."""
        if self._table is None:
            return {}
        stored = self._table["seed"].to_numpy().astype(np.uint64)
        found: dict[str, np.ndarray] = {}
        for index in np.flatnonzero(np.isin(stored, seeds)):
            for name, cell in self._table.slice(index, 1).to_pylist()[0].items():
                if name != "seed" and cell is not None:
                    blank = np.ma.masked_all((len(seeds), *np.shape(cell)))
                    found.setdefault(name, blank)[seeds == stored[index]] = cell
        return found


def _read(path: Path) -> Any:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.read_table(path)
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"Cannot read {path} as Parquet: {error}") from None
    version = (table.schema.metadata or {}).get(_VERSION_KEY)
    if version is None:
        raise InputError(f"Expected the {FILE_NAME} of `campaign --rare` or `falsify`, not {path}.")
    if version != str(FORMAT_VERSION).encode():
        raise InputError(f"{path} needs a newer Offing. This one reads version {FORMAT_VERSION}.")
    return table
