"""Choosing a campaign's worst voyages, and giving each a report of its own."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...scenarios.campaigns.dispatch import WORKER_DIED
from ...scenarios.folders import SUMMARY, new_results
from ...sim.errors import InputError, RunError
from ..page import write_page
from .words import WRECK, Json

if TYPE_CHECKING:
    from ...scenarios import Campaign, RunResult

_LISTED = 10


class Voyage(NamedTuple):
    case: int
    seed: int
    requirement: str | None
    why: str
    margin: float | None = None
    link: str | None = None


def worst_voyages(campaign: Campaign, reports: int) -> list[Voyage]:
    """So many of them link to a report."""
    ranks = zip_longest(*_queues(campaign.summary["cases"]))
    found: dict[tuple[int, int], Voyage] = {}
    for voyage in (voyage for rank in ranks for voyage in rank if voyage):
        found.setdefault((voyage.case, voyage.seed), voyage)
    listed = list(found.values())[: max(reports, _LISTED)]
    for place, voyage in enumerate(listed[:reports]):
        if not voyage.why.startswith(WORKER_DIED):  # it would take this process with it
            replay = partial(campaign.replay, voyage.seed, voyage.case)
            link = own_report(campaign.folder, f"worst/{voyage.case}-{voyage.seed}", replay)
            listed[place] = voyage._replace(link=link)
    return listed


def _queues(cases: Sequence[Json]) -> Iterator[list[Voyage]]:
    """Undecided runs and wrecks; then each requirement's worst of all, and worst of its safest case."""
    yield [
        Voyage(case["case"], run["seed"], None, run["why"])
        for case in cases
        for run in case["first_undecided"][:1]
    ]
    yield [
        Voyage(case["case"], run["seed"], None, WRECK) for case in cases for run in case["wrecks"]["worst"]
    ]
    for name in dict.fromkeys(name for case in cases for name in case["requirements"]):
        failing = [case for case in cases if case["requirements"].get(name, {}).get("worst")]
        failing.sort(key=lambda case: case["requirements"][name]["probability"])
        for group in (failing, failing[:1]) if failing[1:] else (failing,):
            runs = [(case["case"], run) for case in group for run in case["requirements"][name]["worst"]]
            by_seed: dict[int, Voyage] = {}
            for case, run in sorted(runs, key=lambda one: one[1]["margin"] or -float("inf")):
                by_seed.setdefault(run["seed"], Voyage(case, run["seed"], name, name, run["margin"]))
            yield list(by_seed.values())


def own_report(folder: Path, name: str, replay: Callable[[], RunResult]) -> str | None:
    """Run one voyage with everything recorded, unless that was done before. Returns the link to its page."""
    if not (folder / name / SUMMARY).exists():
        try:
            result: Any = replay()
        except (InputError, RunError) as error:  # a ship that left the data has no report
            if (result := getattr(error, "result", None)) is None:
                return None
        with new_results(folder / name, "") as results:
            result.write(results.draft)
            write_page(result, results.draft)
        name = results.path.relative_to(folder).as_posix()
    return f"{name}/report.html"
