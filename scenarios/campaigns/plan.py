"""What a campaign is asked to do: checked before any work, and written down so that it repeats or resumes."""

import hashlib
import os
import shlex
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from numbers import Real
from pathlib import Path
from typing import Any

from ...sim.errors import InputError, suggest
from ..compiler import CompiledScenario
from ..compiler.stored_uniforms import FILE_NAME as UNIFORMS
from ..folders import TableFormat
from ..provenance import Provenance
from ..search.rare import LEAST_RUNS
from ..search.space import Space
from ..source import Key
from .cases import Case

FORMAT_VERSION = 1
MAX_RUNS = 50_000_000  # over all cases


def checked_count(count: Any, what: str, most: int) -> int:
    if not (isinstance(count, Real) and 1 <= float(count) <= most and float(count).is_integer()):
        raise InputError(f"Expected 1 to {most:,} {what}, not {count!r}.")
    return int(float(count))


def check_seeds(first: int, count: int) -> None:
    if first + count > 2**63:
        raise InputError(f"Seeds end at {2**63 - 1}, and these would run past that. Start lower.")


def check_requirement(compiled: CompiledScenario, name: str) -> None:
    if name not in (names := [about.name for about in compiled.requirements]):
        advice = suggest(name, names) if names else "The scenario has none."
        raise InputError(f"Unknown requirement {name!r}. {advice}")


def case_file(number: int) -> str:
    return f"cases/{number}.yaml"


@dataclass
class Plan:
    base: CompiledScenario
    cases: list[Case]
    runs: int
    rare: str | None
    format: TableFormat

    def __post_init__(self) -> None:
        what = f"runs for each of {len(self.cases)} cases" if self.cases[1:] else "runs"
        self.runs = checked_count(self.runs, what, MAX_RUNS // len(self.cases))
        self.seed = self.base.scenario.seed
        check_seeds(self.seed, self.runs * (1 if self.rare is None else len(self.cases)))
        if self.format not in ("parquet", "csv"):
            raise InputError(f"The format is parquet or csv, not {self.format!r}.")
        for case in self.cases if self.rare is not None else ():
            check_requirement(case.compiled, str(self.rare))
            if self.runs < LEAST_RUNS:
                raise InputError(f"--rare needs at least {LEAST_RUNS:,} runs, and 10,000 for one in 100,000.")
            if not Space(case.compiled, self.runs).size:
                raise InputError("--rare steers a scenario's distributions, and this one has none.")
        self._provenance = Provenance(self.base, *(case.compiled for case in self.cases))

    @cached_property
    def provenance(self) -> dict[str, Any]:
        return self._provenance.describe() | {"command": self._command()}

    def describe(self) -> dict[str, Any]:
        """It must be the same to resume."""
        texts = {f"case {number}": text.encode() for number, text in enumerate(self._case_texts)}
        return {
            "version": FORMAT_VERSION,
            "offing": version("offing"),
            "runs": self.runs,
            "seed": self.seed,
            "rare": self.rare,
            "format": self.format,
            "cases": [", ".join(_labels(case)) for case in self.cases],
            "overrides": self.provenance["overrides"],
            "inputs": self.provenance["sha256"],
            "scenarios": {name: hashlib.sha256(text).hexdigest() for name, text in texts.items()},
        }

    def write_inputs(self, folder: Path) -> None:
        self._provenance.write_inputs(folder, self._steering(""))
        (folder / "cases").mkdir(exist_ok=True)
        for number, text in enumerate(self._case_texts):
            (folder / case_file(number)).write_text(text, encoding="utf-8")

    def replay_command(self, case: Case) -> str:
        """It lacks only the seed."""
        return shlex.join(
            ["offing", "run", case_file(case.number), *self._provenance.plugin_options, "--seed"]
        )

    @cached_property
    def _case_texts(self) -> list[str]:
        return [self._provenance.text_of(case.compiled, "..", self._steering("../")) for case in self.cases]

    def _steering(self, up: str) -> dict[Key, Any]:
        return {} if self.rare is None else {("uniforms",): up + UNIFORMS}

    def _command(self) -> str:
        """Repeats it, from the folder of its results."""
        words = ["offing", "campaign", "scenario.yaml", "--runs", str(self.runs), "--seed", str(self.seed)]
        sweeps = {key: [case.sweep[key] for case in self.cases] for key in self.cases[0].sweep}
        for option, key in (
            ("--agent", ("vessels", 0, "agent")),
            ("--forecaster", ("vessels", 0, "forecasters", 0)),
        ):
            unswept = [
                case for case in self.cases if case.sweep == self.cases[0].sweep and key in case.compiled.uses
            ]
            labels = dict.fromkeys(
                self._provenance.use_of(*case.compiled.uses[key]).label for case in unswept
            )
            words += [word for label in labels for word in (option, label)] * (len(labels) > 1)
        beside = self.base.scenario.source.path.absolute().parent
        for key, values in sweeps.items():
            kept = (self._kept(beside, value) or self._kept(Path.cwd(), value) or value for value in values)
            words += ["--sweep", f"{key}={','.join(dict.fromkeys(kept))}"]
        words += [] if self.rare is None else ["--rare", self.rare]
        return shlex.join(
            [*words, *self._provenance.plugin_options, *["--format", "csv"] * (self.format == "csv")]
        )

    def _kept(self, folder: Path, value: str) -> str | None:
        return self._provenance.kept_as(Path(os.path.normpath(folder / value)))


def _labels(case: Case) -> list[str]:
    about = case.describe()
    return [about["agent"], about["forecaster"], *(f"{key}={value}" for key, value in about["sweep"].items())]
