"""The records that describe ports, their berths and pilots, and the calls that vessels make."""

import math

from ..records import VECTOR, record

# What a vessel wants of a port, by its key in the scenario.
ROLES = ("from", "via", "to")
LEAVES, PASSES, ENTERS = range(len(ROLES))

PORT = record(
    # The closure.
    closed="?",
    since="f8",  # when it last closed or opened
    clear_since="f8",  # when its readings rose over `reopens_over`; inf unless they are
    site="i4",
    first_heeded="i8",  # the number of its first reading that counts; earlier ones are for forecasters
    closes_under="f4",
    reopens_over="f4",
    reopens_after="f8",
    # The queue. Other ships are numbered as they arrive, and each one's times are a hash of its number.
    served_to="f8",  # no ship can move before this
    arrived="i8",
    next_arrival="f8",
    admitted="i8",
    first_in_line="f8",  # when the next of them to be admitted arrived, or will
    key="i8",
    arrival_gap="f8",  # the mean; inf without other ships
    pilotage="f8",
    stay="f8",  # the mean
    stay_log_sd="f8",
    berths=("i4", 2),  # its ranges of servers; an empty one is no limit
    pilots=("i4", 2),
    position=VECTOR,
    radius="f8",
)

# A pilot is busy until then. A berth's ship is ready to leave then.
SERVER = record(until="f8")
VACANT = math.inf

CALL = record(
    asked_at="f8",  # inf until it has happened
    admitted_at="f8",
    vessel="i4",
    port="i4",
    role="i4",
    remaining="f8",  # metres of the route beyond where it waits
)
