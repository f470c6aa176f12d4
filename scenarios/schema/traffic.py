"""Other ships, which follow a record of AIS tracks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import ValidationInfo

from ...sim.data.ais import MAX_GAP, MAX_SILENCE
from ..distributions import Number
from .base import Listed, Model, Problem, setting
from .quantities import Quantity
from .start import Start
from .values import Files, Name, Text

MAX_CHOSEN = 10_000

_Ships = Annotated[list[Annotated[str, Name()]], Listed(MAX_CHOSEN, alone=True)]


class RecordStart(Start):
    def read(self, value: Any, info: ValidationInfo) -> Any:
        return "any" if isinstance(value, str) and value.lower() == "any" else super().read(value, info)


class Traffic(Model):
    """Ships that follow AIS tracks, and do not react to the vessels."""

    files: Annotated[list[Path], Files()] = setting("AIS tables: a path, a pattern, or a list of them.")
    start: Annotated[Number | Literal["any"] | None, RecordStart()] = setting(
        "The moment of the record at which the run starts, or any. Omitted: the scenario's start.", None
    )
    ships: _Ships = setting("The MMSIs or names of the only ships to take. Omitted: all.", [])
    exclude: _Ships = setting("Those to leave out, such as the ship that a vessel stands for.", [])
    range: Annotated[float, Quantity("m", "1 nmi", "1000 km", fixed=True)] = setting(
        "Ships are read this far around the routes.", "60 nmi"
    )
    max_gap: Annotated[float, Quantity("s", "1 s", "24 h", fixed=True)] = setting(
        "A ship that moves unreported for longer than this is absent until it reports again.",
        f"{MAX_GAP / 60:g} min",
    )
    max_silence: Annotated[float, Quantity("s", "1 min", "100 years", fixed=True)] = setting(
        "A longer time with no report at all is a hole in the record, and not an empty sea.",
        f"{MAX_SILENCE / 3600:g} h",
    )
    columns: dict[Annotated[str, Name()], Annotated[str, Text()]] = setting(
        "The headings in the files, as in {mmsi: Ship, time: Received}.", {}
    )
    timezone: Annotated[str | None, Name()] = setting("The zone of times that have none. Omitted: UTC.", None)

    def _problems(self) -> Iterator[Problem]:
        if not self.files:
            yield ("files",), "Give at least one file."
