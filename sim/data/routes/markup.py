"""XML parsed safely, with namespaces dropped: real files use many for the same format."""

import re
from itertools import islice
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from ...errors import InputError
from .route import MAX_WAYPOINTS, check_count

_WAYPOINT_TAG = re.compile(rb"<(?:\w{1,20}:)?(?:waypoint|wpt|rtept|trkpt|coord|Point)[\s>]")


def parse_xml(data: bytes, source: str) -> Element:
    # Counting first refuses an oversized file in a fraction of the time that parsing takes.
    check_count(sum(1 for _ in islice(_WAYPOINT_TAG.finditer(data), MAX_WAYPOINTS + 1)), source)
    try:
        root = ElementTree.fromstring(data.lstrip())
    except DefusedXmlException:
        raise InputError(f"{source}: XML entities are not read. Remove the <!DOCTYPE> declaration.") from None
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{source}: not well-formed XML: {error}. Correct it, or export it again.") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root
