"""A backtest's summary, arranged for the page's tables and plots."""

from ...forecasters.scores.names import AGE_ALONE, ALWAYS_YES, CLIMATOLOGY, PERSISTENCE
from ..campaign.words import Json
from ..logbook import evenly
from ..palette import MUTED, SERIES
from ..sheet import short

MOST_LEADS = 8  # shown in detail

_BASELINE_COLOURS = {PERSISTENCE: MUTED, AGE_ALONE: MUTED, CLIMATOLOGY: "#b4bdc7", ALWAYS_YES: "#d9cdb8"}
_COLOURS = (*SERIES[:-1], "#c9b400", "#d1242f", "#12355b")  # the last of the series is the observations'


def _brief(label: str) -> str:
    """The paper's twelve models of clearing go by their own names."""
    return short(label.removeprefix("fog-dissipation:method="), 40)


class Results:
    def __init__(self, summary: Json) -> None:
        self.summary = summary
        self.derived = {one["label"] for one in summary["forecasters"] if one["from_truth"]}
        scored = dict.fromkeys(score["forecaster"] for score in summary["scores"])
        # What was put to the test comes first, then what knows the truth, then the baselines.
        self.subjects = sorted(
            (label for label in scored if label not in _BASELINE_COLOURS), key=self.derived.__contains__
        )
        baselines = {label: colour for label, colour in _BASELINE_COLOURS.items() if label in scored}
        self.labels = [*self.subjects, *baselines]
        self.colours = dict(zip(self.subjects, _COLOURS, strict=False)) | baselines  # of those in the plots
        self.leads = sorted({score["lead_s"] for score in summary["scores"]})
        self.scored_leads = sorted({score["lead_s"] for score in summary["scores"] if score["count"]})

    def detailed_leads(self) -> list[float]:
        return [self.scored_leads[number] for number in evenly(len(self.scored_leads), MOST_LEADS)]

    def find(self, part: str, **where: object) -> list[Json]:
        """Entries of one of the summary's lists, in the page's order of forecasters."""
        found = [entry for entry in self.summary[part] if where.items() <= entry.items()]
        return sorted(found, key=lambda entry: self.labels.index(entry["forecaster"]))

    def name(self, label: str) -> str:
        """For the key of a plot. Labels that differ only past their start are numbered."""
        alike = [other for other in self.labels if _brief(other) == _brief(label)]
        return (
            _brief(label) + f" ({alike.index(label) + 1})" * (len(alike) > 1) + "*" * (label in self.derived)
        )
