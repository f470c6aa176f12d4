"""Joining a campaign's parts into one table, a few at a time, so that memory does not grow with it."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from ...sim.data.tables import write_csv
from ...sim.saved import replacing
from ..folders import TableFormat
from .cases import Case

_BYTES_AT_ONCE, _BYTES_OF_PARAMETERS, _MOST_FOR_CAUSES = 30_000_000, 100_000_000, 100_000
_UNSUMMARISED = ("worst_", "least.", "end_", "return", "closest_", "arrived", "passed")


class Sailed(NamedTuple):
    case: Case
    parts: Sequence[Callable[[], pa.Table]]  # in order
    extra: Mapping[str, np.ndarray] = {}  # columns that the whole case gave


class Runs(NamedTuple):
    """What the summary needs of a case."""

    outcomes: pd.DataFrame
    parameters: pd.DataFrame  # of the first runs, which are enough to find causes


def write_runs(folder: Path, format: TableFormat, sailed: Sequence[Sailed]) -> Iterator[Runs]:
    """The file appears once every case has been yielded."""
    schema = pa.unify_schemas([_labelled(one, one.parts[0](), 0).schema for one in sailed])
    with _writer(folder / f"runs.{format}", schema, format) as write:
        for one in sailed:
            outcomes, parameters, first, kept = [], [], 0, 0
            for table in _grouped(one.parts):
                write(_widened(_labelled(one, table, first), schema))
                drawn = table.column_names[table.column_names.index("redraws") + 1 :]
                wanted = [n for n in table.column_names if n not in drawn and not n.startswith(_UNSUMMARISED)]
                timed = [name for name in drawn if pa.types.is_timestamp(table.schema.field(name).type)]
                outcomes.append(table.select(wanted + timed))
                if first < _MOST_FOR_CAUSES and kept < _BYTES_OF_PARAMETERS:
                    parameters.append(table.select(["seed", *drawn]))
                    kept += parameters[-1].nbytes
                first += len(table)
            frames = [pa.concat_tables(tables).to_pandas() for tables in (outcomes, parameters)]
            del outcomes, parameters
            yield Runs(frames[0].assign(**one.extra), frames[1].drop(columns="seed"))


def _grouped(parts: Sequence[Callable[[], pa.Table]]) -> Iterator[pa.Table]:
    group, size = [], 0
    for number, read in enumerate(parts, start=1):
        group.append(read())
        size += 8 * group[-1].num_rows * group[-1].num_columns
        if size >= _BYTES_AT_ONCE or number == len(parts):
            yield pa.concat_tables(group).combine_chunks()
            group, size = [], 0


def _labelled(sailed: Sailed, table: pa.Table, first: int) -> pa.Table:
    about = sailed.case.describe()
    labels = {name: about[name] for name in ("agent", "forecaster", "case")}
    labels |= {f"sweep.{key}": text for key, text in about["sweep"].items()}
    columns = {name: pa.repeat(label, len(table)) for name, label in labels.items()}
    columns |= {name: pa.array(values[first : first + len(table)]) for name, values in sailed.extra.items()}
    for place, (name, column) in enumerate(columns.items(), start=1):
        table = table.add_column(place, name, column)
    return table


def _widened(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """With empty columns for what only other cases have."""
    own = set(table.column_names)
    return pa.table(
        [table[f.name] if f.name in own else pa.nulls(len(table), f.type) for f in schema], schema=schema
    )


@contextmanager
def _writer(path: Path, schema: pa.Schema, format: TableFormat) -> Iterator[Callable[[pa.Table], Any]]:
    with replacing(path) as file:
        if format == "csv":
            text = io.TextIOWrapper(file, encoding="utf-8", newline="", write_through=True)
            yield lambda table: write_csv(table.to_pandas(), text, headings=not file.tell())
            text.detach()
        else:
            indexed: Any = ["seed", "case"]
            repeating: Any = [field.name for field in schema if not pa.types.is_floating(field.type)][1:]
            with pq.ParquetWriter(file, schema, use_dictionary=repeating, write_statistics=indexed) as out:
                yield out.write_table
