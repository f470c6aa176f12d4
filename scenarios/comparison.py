"""A table of agents on scenarios and suites."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .. import agents as bundled
from .evaluation import evaluate, read_seeds
from .opening import AgentSource, one_or_more, open_scenario
from .registry import PluginSource, Registry
from .suites import with_levels

if TYPE_CHECKING:
    import pandas as pd


def compare(
    sources: str | Path | Iterable[str | Path],
    agents: Sequence[AgentSource] | None = None,
    forecasters: Sequence[str] | None = None,
    seeds: int | Iterable[int] = 100,
    *,
    overrides: Mapping[str, Any] | None = None,
    plugins: Iterable[PluginSource] = (),
    progress: Callable[[float], None] | None = None,
) -> "pd.DataFrame":
    """A row for each scenario, agent and forecaster, all on the same seeds.

    By default it takes every bundled agent, and each scenario's own forecasters.
    """
    import pandas as pd

    seeds, plugins = read_seeds(seeds), Registry(plugins).sources
    cases: list[dict[str, Any]] = [
        {
            "source": source,
            "agent": agent,
            "forecasters": forecaster,
            "overrides": overrides,
            "plugins": plugins,
        }
        for source, agent, forecaster in product(
            with_levels(one_or_more(sources)),
            one_or_more(agents or [agent.name for agent in bundled.BUNDLED]),
            one_or_more(forecasters),
        )
    ]
    names = [open_scenario(**case).scenario.name for case in cases]  # so that a mistake shows at once
    rows = []
    for number, (name, case) in enumerate(zip(names, cases, strict=True)):
        tell = progress and (lambda share, done=number: progress((done + share) / len(cases)))
        voyages = evaluate(seeds=seeds, progress=tell, **case)
        arrivals, margins = voyages[voyages["arrived"]], voyages.filter(regex=r"^margin\.")
        rows.append(
            {
                "scenario": name,
                **voyages.loc[0, ["agent", "forecaster"]],
                "voyages": len(voyages),
                **voyages[["arrived", "passed", "return"]].mean(),
                **arrivals[["elapsed_s", "fuel_kg"]].mean(),
                **{f"broke.{str(key)[7:]}": (margin < 0).mean() for key, margin in margins.items()},
            }
        )
    return pd.DataFrame(rows)
