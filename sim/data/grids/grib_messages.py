"""Splitting a GRIB file into messages of one field each.

Done here, not by ecCodes, for three reasons: a forecast's hundreds of unwanted fields are skipped from a few
bytes each, a damaged file is reported and not read in part, and ecCodes splits messages of several fields
only through a switch that is global to the process.
"""

import mmap
from collections.abc import Iterator
from typing import NamedTuple

from .sources import GRIB_START

Content = bytes | mmap.mmap

_END = b"7777"
_ECMWF = 98
_LARGE_GRIB1 = 0x800000
_BITMAP_AS_BEFORE = 254


class DamagedError(Exception):
    """The message that starts at the byte in `args[0]` is not whole."""


class Message(NamedTuple):
    edition: int
    code: str  # of the parameter, as the catalogue writes it
    is_on_pressure_level: bool
    spans: tuple[tuple[int, int], ...]  # of the file; for GRIB2, the sections from 0 to 7

    def assemble(self, content: Content) -> bytes:
        whole = b"".join(content[start:end] for start, end in self.spans)
        if self.edition == 1:
            return whole
        return whole[:8] + (len(whole) + len(_END)).to_bytes(8) + whole[16:] + _END


def split(content: Content) -> Iterator[Message]:
    """Bulletin headers and padding between messages are skipped."""
    end = 0
    while found := GRIB_START.search(content, end):
        start, edition = found.start(), found[0][-1]
        _check_between(content, end, start)
        end = _end_of(content, start, edition)
        if edition == 1:
            yield _grib1(content[start + 8 : start + 36], start, end)
        else:
            yield from _grib2(content, start, end)
    _check_between(content, end, len(content))


def _check_between(content: Content, start: int, end: int) -> None:
    """What is skipped must not be a message that lost its beginning, or all but its beginning."""
    skipped = content[start:end].strip(b"\0")
    if skipped.endswith(_END) or (skipped and b"GRIB".startswith(skipped[:4]) and len(skipped) < 8):
        raise DamagedError(start)


def _end_of(content: Content, start: int, edition: int) -> int:
    length = int.from_bytes(
        content[start + 4 : start + 7] if edition == 1 else content[start + 8 : start + 16]
    )
    if length >= 40 and content[start + length - 4 : start + length] == _END:
        return start + length
    if edition == 1 and length & _LARGE_GRIB1:  # ECMWF counts a long message in blocks of 120 bytes
        rounded = start + (length - _LARGE_GRIB1) * 120
        if (mark := content.rfind(_END, max(rounded - 120, start + 40), rounded + 4)) > 0:
            return mark + 4
    raise DamagedError(start)


def _grib1(product: bytes, start: int, end: int) -> Message:
    table, centre, number, level_type, subcentre = (product[at] for at in (3, 4, 8, 9, 25))
    if table <= 3 and number < 128:
        code = f"3.{number}"
    else:
        code = f"{table}.{number}@{_ECMWF if subcentre == _ECMWF else centre}"
    return Message(1, code, level_type == 100, ((start, end),))


def _grib2(content: Content, start: int, end: int) -> Iterator[Message]:
    """Sections 2 to 7 may repeat; each data section goes with the latest of the others."""
    sections, bitmap = {0: (start, start + 16)}, None
    at, number = start + 16, 0
    while at < end - len(_END):
        length, number = int.from_bytes(content[at : at + 4]), content[at + 4]
        if not (1 <= number <= 7 and 5 <= length <= end - len(_END) - at):
            raise DamagedError(start)
        sections[number] = (at, at + length)
        if number == 6 and content[at + 5] == 0:
            bitmap = sections[6]
        elif number == 6 and content[at + 5] == _BITMAP_AS_BEFORE and bitmap:
            sections[6] = bitmap
        elif number == 7:
            if not sections.keys() >= {1, 3, 4, 5, 6} or len(product := content[slice(*sections[4])]) < 11:
                raise DamagedError(start)
            code = f"{content[start + 6]}.{product[9]}.{product[10]}"
            if max(product[9:11]) >= 192:
                code += f"@{int.from_bytes(content[sections[1][0] + 5 : sections[1][0] + 7])}"
            has_usual_layout = int.from_bytes(product[7:9]) <= 15
            spans = tuple(span for _, span in sorted(sections.items()))
            yield Message(2, code, has_usual_layout and product[22:23] == b"\x64", spans)
        at += length
    if number != 7:
        raise DamagedError(start)
