"""A campaign's folder while it runs: its plan, and each finished batch in a file of its own."""

import json
import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import filelock
import pyarrow as pa
import pyarrow.parquet as pq

from ...sim.errors import InputError
from ...sim.saved import replacing
from ..compiler.stored_uniforms import FILE_NAME as UNIFORMS
from ..folders import SUMMARY, folder_to_fill, write_json

log = logging.getLogger("offing")

PLAN, PARTS = "plan.json", "unfinished"
_WRITTEN = (
    PLAN,
    PARTS,
    UNIFORMS,
    "scenario.yaml",
    "inputs",
    "cases",
    "runs.parquet",
    "runs.csv",
    "junit.xml",
)
_REPORTED = ("report.html", "figures", "worst")


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder, self._parts = folder, folder / PARTS

    @property
    def finished(self) -> bool:
        return (self.folder / SUMMARY).exists()

    def keep(self, case: int, first: int, rows: pa.Table) -> None:
        with replacing(self._path(case, first)) as file:
            pq.write_table(rows, file, compression="none", use_dictionary=False, write_statistics=False)

    def holds(self, case: int, first: int) -> bool:
        """A part that was damaged does not count, so it is sailed again."""
        with suppress(OSError, pa.ArrowException):
            return pq.read_metadata(self._path(case, first)).num_rows > 0
        return False

    def read(self, case: int, first: int) -> pa.Table:
        return pq.ParquetFile(self._path(case, first)).read(use_threads=False)

    def _path(self, case: int, first: int) -> Path:
        return self._parts / f"{case:04}-{first:09}.parquet"


@contextmanager
def open_journal(out: str | Path | None, name: str, plan: dict[str, Any], resume: bool) -> Iterator[Journal]:
    """Its parts are removed once the campaign's summary is there."""
    plan = json.loads(json.dumps(plan))
    folder = _earlier_folder(plan) if resume and out is None else out and Path(out).expanduser()
    if not (resume and folder and (folder / PLAN).is_file()):
        if folder and (folder / PLAN).is_file() and not (folder / SUMMARY).exists():
            raise InputError(
                f"{out} holds an unfinished campaign. Go on with --resume, or choose another folder."
            )
        if resume:
            log.warning("%s holds no campaign to resume, so this one starts from its first run.", out)
        folder = folder_to_fill(folder, name, (*_WRITTEN, *_REPORTED), "Choose another folder.")
    assert isinstance(folder, Path)
    lock = filelock.FileLock(folder / ".lock", timeout=0)
    try:
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"Another campaign is running in {folder}.") from None
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    journal = Journal(folder)
    try:
        if (folder / PLAN).exists():
            if changes := _changes(_read_plan(folder), plan):
                raise InputError(f"Cannot resume {folder}: {'; '.join(changes)}.")
        else:
            write_json(folder / PLAN, plan)
        (folder / PARTS).mkdir(exist_ok=True)
        yield journal
    finally:
        if journal.finished:
            for leftover in (folder / PARTS, *folder.glob(".unfinished-*")):
                shutil.rmtree(leftover, ignore_errors=True)
            (folder / ".lock").unlink(missing_ok=True)
        lock.release()


def _earlier_folder(plan: dict[str, Any]) -> Path:
    """The newest under runs/ that this campaign left unfinished; or else finished, perhaps with no report."""
    plans = Path("runs").glob(f"*/{PLAN}")
    for file in sorted(plans, key=lambda file: (not (file.parent / SUMMARY).exists(), file), reverse=True):
        with suppress(InputError):
            if not _changes(_read_plan(file.parent), plan):
                return file.parent
    raise InputError("runs/ has no campaign with these inputs and options. Name its folder with --out.")


def _read_plan(folder: Path) -> dict[str, Any]:
    with suppress(OSError, ValueError):
        if isinstance(plan := json.loads((folder / PLAN).read_bytes()), dict):
            return plan
    raise InputError(f"{folder / PLAN} is damaged, so the campaign cannot be resumed.")


def _changes(earlier: dict[str, Any], plan: dict[str, Any]) -> list[str]:
    changes = []
    for key, now in plan.items():
        then = earlier.get(key)
        if isinstance(now, dict) and isinstance(then, dict):
            differing = sorted(name for name in now | then if now.get(name) != then.get(name))
            changes += [f"{name} has changed (in its {key})" for name in differing]
        elif now != then:
            changes.append(f"it had the {key} {json.dumps(then)}, not {json.dumps(now)}")
    return changes
