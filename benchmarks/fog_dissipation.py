"""The paper's twelve models beside the default, on later events and in the paper's random split of rows.

    python benchmarks/fog_dissipation.py FOLDER FILE... [--test-from 2021-01-01]

The backtests are kept in FOLDER. The same command takes up one that was stopped, or prints the table again.
"""

import argparse
from functools import partial
from pathlib import Path

import pandas as pd
from kept import summary_in

from offing.forecasters.clearing.settings import PAPER_METHODS
from offing.scenarios import backtest

HISTORIES = ("0h", "1h", "3h")
OTHERS = ("fog-dissipation", "age-alone", "climatology", "always-yes")


def label(method, history):
    return f"fog-dissipation:method={method},history={history}"


def cells(scores, name):
    own = scores[scores["forecaster"] == name]
    skills = "; ".join(f"{100 * skill:z.1f}" for skill in own["skill"])
    return [skills, *(f"{own[key].iloc[-1]:z.2f}".replace("nan", "") for key in ("csi", "r2"))]


def main():
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--test-from", default="2021-01-01")
    given = parser.parse_args()

    def scores_of(name, histories, **split):
        labels = [OTHERS[0], *(label(method, history) for method in PAPER_METHODS for history in histories)]
        summary = summary_in(given.folder / name, partial(backtest, given.files, labels, **split))
        return pd.DataFrame(summary["scores"]).astype({"r2": float})

    later = scores_of("later-events", HISTORIES, test_from=given.test_from)
    random = scores_of("random-rows", HISTORIES[-1:], split="rows")
    means = later.groupby("forecaster")["skill"].mean()
    print("| Method | Later events: history | Skill, % | CSI | R² | Random rows: skill, % | CSI | R² |")
    print("|---" * 8 + "|")
    for method in PAPER_METHODS:
        best = max(HISTORIES, key=lambda history: means[label(method, history)])
        both = *cells(later, label(method, best)), *cells(random, label(method, HISTORIES[-1]))
        print(f"| `{method}` | {best[0]} h | {' | '.join(both)} |")
    for name in OTHERS:
        print(f"| `{name}` | | {' | '.join([*cells(later, name), *cells(random, name)])} |")
    print("\nThe best of the twelve on later events, with any history:")
    for lead, own in later[~later["forecaster"].isin(OTHERS)].groupby("lead_s"):
        best = own.loc[own["skill"].idxmax()]
        print(f"{lead / 3600:g} h: {best['skill']:.1%}, {best['forecaster']}")


if __name__ == "__main__":
    main()
