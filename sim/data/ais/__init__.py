"""AIS position reports, read from tables of any size and joined into tracks.

`blocks` streams the wanted columns of a file, `cells` gives them their meaning, `scan` keeps the reports
of a region and a time, and `tracks` decides which report follows which.
"""

from .blocks import is_ais
from .record import LONE, MAX_SILENCE, AisRecord, read_ais
from .tracks import MAX_GAP

__all__ = ["LONE", "MAX_GAP", "MAX_SILENCE", "AisRecord", "is_ais", "read_ais"]
