"""A finished campaign or search, as its folder holds it."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow.dataset as ds
from pyarrow import csv

from ...sim.errors import InputError
from ..compiler import CompiledScenario
from ..folders import SUMMARY
from ..opening import open_scenario
from ..registry import PluginSource
from .plan import FORMAT_VERSION, case_file

if TYPE_CHECKING:
    from ..result import RunResult


class Findings:
    """`summary` is what summary.json holds."""

    kind = ""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser()
        try:
            self.summary: dict[str, Any] = json.loads((self.folder / SUMMARY).read_bytes())
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{folder} holds no finished {self.kind}. {SUMMARY}: {cause}.") from None
        if not isinstance(self.summary, dict) or self.summary.get("kind") != self.kind:
            raise InputError(f"{folder} holds results, but not those of a {self.kind}.")
        if self.summary.get("version") != FORMAT_VERSION:
            raise InputError(f"{folder} needs a newer Offing. This one reads version {FORMAT_VERSION}.")

    @property
    def passed(self) -> bool:
        return self.summary["passed"]

    @property
    def errors(self) -> int:
        """How many runs a plug-in failed in."""
        return self.summary["errors"]

    @cached_property
    def runs(self) -> pd.DataFrame:
        return self.read()

    def read(
        self, columns: Sequence[str] | None = None, case: int | None = None, most: int | None = None
    ) -> pd.DataFrame:
        """Part of the table of runs, which may be large: at `most` so many of one `case`."""
        path, wanted = self.folder / self.summary["table"], columns and list({*columns, "case"})
        source: Any = path
        if path.suffix == ".csv":
            cells = csv.ConvertOptions(include_columns=wanted, null_values=[""], strings_can_be_null=True)
            source = csv.read_csv(path, None, csv.ParseOptions(newlines_in_values=True), cells)
        chosen: Any = None if case is None else ds.field("case") == case
        scanner = ds.dataset(source).scanner(
            columns and list(dict.fromkeys(columns)), filter=chosen, batch_readahead=1
        )
        return (scanner.to_table() if most is None else scanner.head(most)).to_pandas()


class Campaign(Findings):
    kind = "campaign"

    def __init__(self, folder: str | Path, plugins: Sequence[Iterable[PluginSource]]) -> None:
        super().__init__(folder)
        self._plugins = plugins  # for each case, or one set for all

    @property
    def risks(self) -> pd.DataFrame:
        """A row for each case and requirement."""
        keys = ("probability", "low", "high", "violations", "undecided", "runs", "allowed", "verdict")
        return pd.DataFrame(
            {name: case[name] for name in ("case", "agent", "forecaster")}
            | {f"sweep.{key}": value for key, value in case["sweep"].items()}
            | {"requirement": name, **{key: risk[key] for key in keys}}
            for case in self.summary["cases"]
            for name, risk in case["requirements"].items()
        )

    def scenario(self, case: int = 0) -> CompiledScenario:
        return open_scenario(self._file(case), plugins=self._plugins[case % len(self._plugins)])

    def replay(self, seed: int, case: int = 0) -> "RunResult":
        """One of its runs again, with everything recorded."""
        from ..simulation import run

        return run(self._file(case), seed=seed, plugins=self._plugins[case % len(self._plugins)])

    def _file(self, case: int) -> Path:
        if case not in range(count := len(self.summary["cases"])):
            raise InputError(f"The cases are numbered 0 to {count - 1}, not {case!r}.")
        return self.folder / case_file(case)


def open_campaign(folder: str | Path, plugins: Iterable[PluginSource] = ()) -> Campaign:
    """A campaign that was run before. Replaying its runs needs the plug-ins that it had."""
    return Campaign(folder, [plugins])
