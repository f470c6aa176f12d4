"""Conditions on a vessel's signals, such as `wind < 34 kn and wave_height <= 3 m`."""

import math
import re
from dataclasses import dataclass

from ..sim.errors import InputError, suggest
from ..sim.signals import SIGNALS
from .units import MEASURES, NUMBER, parse_quantity

MAX_COMPARISONS = 8
MAX_LENGTH = 1000

_SIDES = re.compile(r"(?P<negated>not )?(?P<signal>[a-z_]\w*) ?(?:(?P<sign>[<>]=?) ?(?P<limit>[^<>=]+))?")
_MULTIPLE = re.compile(
    rf"(?:(?P<before>{NUMBER}) ?\* ?)?(?P<signal>[a-z_]\w*)"
    rf"(?: ?\* ?(?P<after>{NUMBER})| ?/ ?(?P<divisor>{NUMBER}))? ?(?P<offset>[+-].+)?"
)


@dataclass(frozen=True)
class Comparison:
    """`signal` is above, or below, `threshold + factor * other`. A flag is 0 or 1, against 0.5."""

    signal: str
    above: bool
    strict: bool
    threshold: float
    other: str | None
    factor: float


@dataclass(frozen=True)
class Condition:
    """Holds when all the comparisons of any one group do."""

    text: str
    any_of: tuple[tuple[Comparison, ...], ...]

    @classmethod
    def parse(cls, text: str) -> "Condition":
        if len(text) > MAX_LENGTH:
            raise InputError(f"A condition has at most {MAX_LENGTH:,} characters.")
        text = " ".join(text.split())
        if "(" in text or ")" in text:
            raise InputError("A condition has no parentheses: 'and' binds tighter than 'or'.")
        plain = text.replace("≤", "<=").replace("≥", ">=").replace("×", "*")
        groups = [re.split(r"(?i) and ", group) for group in re.split(r"(?i) or ", plain)]
        if sum(map(len, groups)) > MAX_COMPARISONS:
            raise InputError(f"A condition has at most {MAX_COMPARISONS} comparisons.")
        return cls(text, tuple(tuple(map(_comparison, group)) for group in groups))

    @property
    def signals(self) -> set[str]:
        """The signals that it reads."""
        return {name for group in self.any_of for c in group for name in (c.signal, c.other) if name}


def _comparison(text: str) -> Comparison:
    if not (sides := _SIDES.fullmatch(text[:1].lower() + text[1:])):
        raise InputError(
            f"Cannot read {text!r}. Expected a signal, then one of < <= > >= and a limit, "
            "as in 'visibility >= 2 nmi', or a flag such as 'arrived'."
        )
    signal, sign, negated = sides["signal"], sides["sign"], bool(sides["negated"])
    unit = _unit_of(signal)
    if not unit:
        if sign:
            raise InputError(f"{signal!r} is a flag. Write '{signal}' or 'not {signal}', with no limit.")
        return Comparison(signal, not negated, False, 0.5, None, 0.0)
    if not sign:
        raise InputError(f"{signal!r} needs a limit, as in '{signal} <= {MEASURES[unit][1]}'.")
    above, strict = sign.startswith(">"), not sign.endswith("=")
    return Comparison(signal, above != negated, strict != negated, *_limit(sides["limit"], signal))


def _limit(text: str, signal: str) -> tuple[float, str | None, float]:
    """The threshold, the other signal and its factor."""
    unit = SIGNALS[signal]
    if not (multiple := _MULTIPLE.fullmatch(text)):
        return parse_quantity(text, unit), None, 0.0
    other = multiple["signal"]
    if _unit_of(other) != unit:
        raise InputError(f"{signal!r} is {MEASURES[unit][0]} and {other!r} is not, so they do not compare.")
    before, after, divisor = (float(multiple[part] or 1) for part in ("before", "after", "divisor"))
    if not divisor or not math.isfinite(factor := before * after / divisor):
        raise InputError(f"The factor in {text!r} is not a finite number.")
    offset = multiple["offset"]
    return parse_quantity(offset[0] + offset[1:].strip(), unit) if offset else 0.0, other, factor


def _unit_of(signal: str) -> str:
    if signal not in SIGNALS:
        raise InputError(f"Unknown signal {signal!r}. {suggest(signal, SIGNALS)}")
    return SIGNALS[signal]
