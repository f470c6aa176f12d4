"""The records that describe requirements, and hold how each has fared."""

from ..records import VECTOR, record

# `signal` against threshold + factor × `other`. A condition is a range of these: alternatives, each a run of
# comparisons that must all hold.
COMPARISON = record(
    signal="i4",
    other="i4",
    factor="f4",
    threshold="f4",
    sign="f4",  # 1 if the signal must lie above
    strict="?",
    ends_alternative="?",
    least="f4",  # its own margin so far, in a check that `has_parts`
)

CHECK = record(
    always="?",  # or else eventually
    has_parts="?",  # it is an `always` of several comparisons, which must all hold
    on_flags="?",  # its margin is a time, since a flag has no size
    awaits_arrival="?",
    condition=("i4", 2),
    when=("i4", 2),  # an empty range always holds
    grace="f8",
    within="f8",
    margin="f8",  # the least so far, or for `eventually` the greatest; infinite until exercised
    margin_at="f8",
    worst_place=VECTOR,  # where the ship was then, once an `always` is violated
    when_since="f8",  # when `when` last began to hold
    met_at="f8",
    violating="?",
    violated_for="f8",
    breaches="i4",  # how often a violation began
)
