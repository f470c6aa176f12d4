"""The start of a scenario: an instant, or a distribution of instants, in Unix seconds."""

import re
from collections.abc import Iterator
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from pydantic import ValidationInfo

from ...sim.errors import InputError
from ..distributions import Choice, Distribution, Number, Periods
from .base import JsonSchema, Listed, Model, Problem, setting
from .quantities import MAX_CHOICES, Whole
from .values import Text

FIRST_YEAR, LAST_YEAR = 1800, 2150
MAX_INSTANTS = 500_000

_CLOCK = r"([0-9]{1,2}):([0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?)"
_INSTANT = re.compile(
    rf"([0-9]{{4}})-([0-9]{{1,2}})-([0-9]{{1,2}})(?:(?:T| +){_CLOCK} *(Z|UTC|GMT|[+-][0-9:]{{2,5}})?)?"
)


class Instant(Text):
    """A date, or a date and time with or without an offset."""

    expected = "a time such as 2019-04-15T13:00:00Z, or a date such as 2019-04-15"

    def convert(self, text: str, info: ValidationInfo) -> date | datetime:
        if not (parts := _INSTANT.fullmatch(text.strip().upper())):
            raise InputError(f"Cannot read {text!r}. Expected {self.expected}.")
        year, month, day, hour, rest, offset = parts.groups("")
        if not FIRST_YEAR <= int(year) <= LAST_YEAR:
            raise InputError(f"The year must be from {FIRST_YEAR} to {LAST_YEAR}, not {year}.")
        try:
            typed = date(int(year), int(month), int(day))
            zone = "Z" if offset.isalpha() else offset
            return datetime.fromisoformat(f"{typed}T{hour:0>2}:{rest}{zone}") if hour else typed
        except ValueError:
            raise InputError(f"There is no such time as {text!r}. Expected {self.expected}.") from None

    def json_schema(self) -> JsonSchema:
        # Text, said in a way that also admits the date objects that YAML libraries make of it.
        return {"not": {"type": ["object", "array", "number", "boolean", "null"]}}


class ClockTime(Text):
    expected = "a time of day from 00:00 to 23:59"

    def convert(self, text: str, info: ValidationInfo) -> time:
        parts = re.fullmatch(_CLOCK, text)
        try:
            return time.fromisoformat(f"{parts[1]:0>2}:{parts[2]}" if parts else "")
        except ValueError:
            raise InputError(f"Expected {self.expected}, not {text!r}.") from None


class TimeZone(Text):
    expected = "a time zone such as Europe/Amsterdam"

    def convert(self, text: str, info: ValidationInfo) -> tzinfo:
        try:
            if text != "localtime":  # the machine's own
                return UTC if text.upper() == "UTC" else ZoneInfo(text)
        except (KeyError, ValueError, OSError):
            pass
        raise InputError(f"Expected {self.expected}, not {text!r}.")


class DrawnStart(Model):
    """A start that is drawn for each run: give either `between` or `choice`."""

    between: Annotated[list[Annotated[date, Instant()]] | None, Listed(2, 2)] = setting(
        "The earliest and the latest start. An end that is a date includes that day.", None
    )
    choice: Annotated[list[Annotated[date, Instant()]] | None, Listed(MAX_CHOICES, 1)] = setting(
        "Equally likely starts.", None
    )
    months: Annotated[list[Annotated[int, Whole(1, 12)]], Listed(12, 1, alone=True)] = setting(
        "The allowed local months.", list(range(1, 13))
    )
    times: Annotated[list[Annotated[time, ClockTime()]] | None, Listed(1440, 1, alone=True)] = setting(
        "The allowed local clock times. Omitted: any.", None
    )
    zone: Annotated[tzinfo, TimeZone()] = setting("The zone of times that have no offset.", "UTC")

    def _problems(self) -> Iterator[Problem]:
        if (self.between is None) == (self.choice is None):
            yield (), "Give either between or choice."
        elif self.choice:
            for key in sorted({"months", "times"} & self.model_fields_set):
                yield (key,), "This goes with between, not with choice."
        elif (span := self._span())[0] >= span[1]:
            yield ("between",), "Put the earlier time first."
        elif (span[1] - span[0]) / 86400 * len(self.times or ()) > MAX_INSTANTS:
            yield ("times",), f"The days and times make more than {MAX_INSTANTS:,} starts. Omit times."

    def distribution(self) -> Distribution:
        if self.choice:
            return Choice(tuple(_seconds(instant, self.zone) for instant in self.choice))
        periods = tuple(self._periods())
        if self.times and (instants := tuple(self._instants(periods, sorted(set(self.times))))):
            return Choice(instants)
        if periods and not self.times:
            return Periods(periods)
        raise InputError("No start is left: nothing in between has these months and times.")

    def _span(self) -> tuple[int, int]:
        """The first second that is allowed, and the one after the last."""
        first, last = self.between or []
        if isinstance(last, datetime):
            return int(_seconds(first, self.zone)), int(_seconds(last, self.zone)) + 1
        return int(_seconds(first, self.zone)), int(_seconds(last + timedelta(days=1), self.zone))

    def _periods(self) -> Iterator[tuple[int, int]]:
        """The part of the span in each allowed month."""
        begin, end = self._span()
        month = datetime.fromtimestamp(begin, self.zone).date().replace(day=1)
        while begin < end:
            following = (month + timedelta(days=31)).replace(day=1)
            boundary = int(_seconds(following, self.zone))
            if month.month in self.months:
                yield begin, min(boundary, end)
            month, begin = following, boundary

    def _instants(self, periods: tuple[tuple[int, int], ...], times: list[time]) -> Iterator[float]:
        for begin, end in periods:
            first, last = (datetime.fromtimestamp(t, self.zone).toordinal() for t in (begin, end - 1))
            for day in map(date.fromordinal, range(first, last + 1)):
                for clock in times:
                    seconds = datetime.combine(day, clock, self.zone).timestamp()
                    # The clocks skip some times when they go forward.
                    if begin <= seconds < end and datetime.fromtimestamp(seconds, self.zone).time() == clock:
                        yield seconds


def zone_of(typed: Any) -> tzinfo:
    """The zone in which a start that was drawn counts its months and hours."""
    return DrawnStart.model_validate(typed).zone if isinstance(typed, dict) else UTC


def _seconds(instant: date, zone: tzinfo) -> float:
    moment = instant if isinstance(instant, datetime) else datetime.combine(instant, time())
    return moment.replace(tzinfo=moment.tzinfo or zone).timestamp()


class Start(Instant):
    def read(self, value: Any, info: ValidationInfo) -> Number:
        if isinstance(value, dict):
            return DrawnStart.model_validate(value).distribution()
        return _seconds(super().read(value, info), UTC)

    def json_schema(self) -> JsonSchema:
        return {"anyOf": [super().json_schema(), DrawnStart.model_json_schema()]}
