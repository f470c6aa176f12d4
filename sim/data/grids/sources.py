"""Telling grid files by their content, and taking them out of ZIP archives."""

import mmap
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...errors import InputError
from ..archives import is_zip, members

MAX_BYTES = 4 * 10**9  # of one loaded field, and of an unpacked archive
GRIB_START = re.compile(rb"GRIB...[\x01\x02]", re.DOTALL)
_HEAD_BYTES = 4096
_HDF5_START = b"\x89HDF\r\n\x1a\n"


@dataclass(frozen=True)
class Source:
    """One NetCDF or GRIB file, on disk or unpacked from the archive at `path`."""

    path: Path
    label: str
    format: str
    unpacked: bytes | None = field(default=None, repr=False)

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.unpacked is None else len(self.unpacked)

    def damaged(self, cause: object) -> InputError:
        return InputError(f"{self.label}: is damaged or cut short ({cause}). Download it again.")

    @contextmanager
    def content(self) -> Iterator[bytes | mmap.mmap]:
        if self.unpacked is not None:
            yield self.unpacked
            return
        with self.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped:
            yield mapped


def _format(head: bytes) -> str | None:
    # HDF5 may follow a user block, and GRIB a bulletin's header.
    if re.match(rb"CDF[\x01\x02\x05]", head) or any(
        head.startswith(_HDF5_START, at) for at in (0, 512, 1024, 2048)
    ):
        return "NetCDF"
    if is_zip(head):
        return "ZIP"
    return "GRIB" if GRIB_START.search(head) else None


def _format_of(path: Path) -> str | None:
    with path.open("rb") as file:
        return _format(file.read(_HEAD_BYTES))


def is_grid(path: Path) -> bool:
    """Whether the file is NetCDF, GRIB or a ZIP archive with such a file in it, whatever its name."""
    try:
        if (found := _format_of(Path(path))) != "ZIP":
            return found is not None
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                with archive.open(entry) as member:
                    if _format(member.read(_HEAD_BYTES)) in ("NetCDF", "GRIB"):
                        return True
    except Exception:  # zipfile and its codecs raise many types; the file's reader reports the cause
        return False
    return False


def sources_in(path: Path) -> list[Source]:
    try:
        found = _format_of(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    if found is None:
        raise InputError(
            f"{path}: is not NetCDF, GRIB or a ZIP archive of them. If it is compressed, unpack it."
        )
    if found != "ZIP":
        return [Source(path, str(path), found)]

    sources = [
        Source(path, f"{path} ({name})", found, content)
        for name, content in members(path, MAX_BYTES) or []
        if (found := _format(content[:_HEAD_BYTES])) in ("NetCDF", "GRIB")
    ]
    if not sources:
        raise InputError(f"{path}: is a ZIP archive with no NetCDF or GRIB file in it.")
    return sources
