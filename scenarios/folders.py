"""Result folders: written out of sight, published whole, and never on top of earlier results."""

import json
import math
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ..sim.errors import InputError, RunError
from ..sim.saved import replacing

# It is moved last, so a folder that has it is complete.
SUMMARY = "summary.json"

TableFormat = Literal["parquet", "csv"]


@dataclass
class Results:
    draft: Path  # where to write
    path: Path  # where that ends up


def check_free(folder: str | Path | None) -> None:
    """Refuse, before any work is done, a folder that results cannot go to."""
    if folder is None:
        return
    path = Path(folder).expanduser()
    try:
        if (path / SUMMARY).exists():
            raise InputError(f"{folder} already holds results. Choose another folder, or delete this one.")
        nearest = next(one for one in (path, *path.absolute().parents) if one.exists())
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, so {folder} cannot be a folder.")
    if not os.access(nearest, os.W_OK):
        raise InputError(f"Cannot write to {folder}: {nearest} is read-only.")


@contextmanager
def new_results(folder: str | Path | None, name: str) -> Iterator[Results]:
    """`folder` may hold other files, but none is replaced. By default it is a new one under runs/."""
    path = folder_to_fill(folder, name, ())
    try:
        results = Results(Path(tempfile.mkdtemp(prefix=".unfinished-", dir=path)), path)
    except OSError as error:
        raise InputError(f"Cannot write to {path}: {error.strerror}.") from None
    try:
        yield results
        _publish(results)
    except OSError as error:
        raise RunError(f"Cannot write the results to {path}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(results.draft, ignore_errors=True)


def folder_to_fill(
    folder: str | Path | None,
    name: str,
    files: Iterable[str],
    advice: str = "Choose another folder, or go on with --resume.",
) -> Path:
    """A folder for work that saves as it goes. It may hold other files, but none of those named."""
    check_free(folder)
    try:
        path = _fresh_folder(name) if folder is None else Path(folder).expanduser()
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {folder or 'runs'}: {error.strerror}.") from None
    for file in files:
        if (path / file).exists():
            raise InputError(f"{folder} already holds {file}. {advice}")
    return path


def json_ready(value: Any) -> Any:
    """A figure that does not apply is null."""
    if isinstance(value, dict):
        return {key: json_ready(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_ready(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if value == "" or (isinstance(value, float) and not math.isfinite(value)) else value


def write_json(path: Path, content: Any) -> None:
    with replacing(path) as file:
        file.write(json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False).encode() + b"\n")


def slug(name: str) -> str:
    """A name is text and never a path, so only its letters and digits are used in one."""
    return "-".join(re.findall("[A-Za-z0-9]+", name))[:60]


def _fresh_folder(name: str) -> Path:
    stem = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{slug(name) or 'run'}"
    Path("runs").mkdir(exist_ok=True)
    path, numbers = Path("runs", stem), count(2)
    while True:
        try:
            path.mkdir()
            return path
        except FileExistsError:
            path = Path("runs", f"{stem}-{next(numbers)}")


def _publish(results: Results) -> None:
    entries = sorted(results.draft.iterdir(), key=lambda entry: entry.name == SUMMARY)
    if any((results.path / entry.name).exists() for entry in entries):
        # Something of the user's, or of another run's, has one of these names.
        results.path = Path(tempfile.mkdtemp(prefix="results-", dir=results.path))
    for entry in entries:
        entry.rename(results.path / entry.name)
