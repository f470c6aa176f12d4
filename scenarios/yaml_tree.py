"""YAML as a tree of mappings, lists and text, which knows where each value was typed.

Every scalar but null stays text, and the schema says what it means. So `045`, `NO` and `12:30` reach the
schema as they were typed, and no tag ever builds an object.
"""

import copy
import io
import re
import warnings
from collections.abc import Mapping
from datetime import date, time
from itertools import pairwise
from numbers import Real
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.resolver import VersionedResolver

from ..sim.errors import InputError
from .units import COMMA_ADVICE

MAX_DEPTH = 20
MAX_VALUES = 1_000_000  # with aliases written out

Place = int | str  # a line of the file, or the dotted key of the override that set the value

_TAG = "tag:yaml.org,2002:"
_NULL, _MERGE = _TAG + "null", _TAG + "merge"
_TEXT_TAGS = {_TAG + name for name in ("str", "int", "float", "bool", "timestamp", "value")}
_DATA_TAGS = {*_TEXT_TAGS, _NULL, _MERGE, _TAG + "map", _TAG + "seq"}
_CONTROL = re.compile("[\0-\b\v-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_TOO_DEEP = f"Values are nested more than {MAX_DEPTH} deep, or contain themselves."
_RESOLVER = VersionedResolver()


class YamlError(InputError):
    def __init__(self, place: Place | None, message: str) -> None:
        super().__init__(message)
        self.place = place


class Entries(dict[str, Any]):
    places: dict[str, Place]


class Items(list[Any]):
    places: dict[int, Place]


class Origin(NamedTuple):
    """Stands for the position in the file of a node that an override made."""

    override: str


def compose(text: str) -> Node | None:
    """The nodes of a document, with its comments. None if it is empty."""
    if directive := re.search(r"^%YAML\s+(?!1\.2\b)\S+", text, re.MULTILINE):
        message = f"Scenarios are YAML 1.2. Remove the line {directive[0]!r}."
        raise YamlError(text.count("\n", 0, directive.start()) + 1, message)
    if re.search(r"[\[{]{100}", text):  # the parser would take seconds to give up
        raise YamlError(None, _TOO_DEEP)
    try:
        with warnings.catch_warnings(action="ignore"):  # of an anchor name used twice, which YAML allows
            return YAML().compose(text)
    except MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except RecursionError:
        raise YamlError(None, _TOO_DEEP) from None
    except (YAMLError, ValueError, OverflowError, AssertionError, NotImplementedError) as error:
        line = text.count("\n", 0, error.position) + 1 if isinstance(error, ReaderError) else None
        cause = str(error).partition("\n")[0]
        raise YamlError(line, f"Not valid YAML: {cause}.") from None


def _syntax_error(error: MarkedYAMLError, text: str) -> YamlError:
    mark = error.problem_mark or error.context_mark
    if "\t" in text[mark.index - mark.column : mark.index + 1]:
        return YamlError(mark.line + 1, "This line has a tab. YAML is laid out with spaces.")
    if stray := re.search(r"(?m)(?:^ *|:)[\u00a0\u202f]", text[: mark.index + 1]):
        line = text.count("\n", 0, stray.start()) + 1
        return YamlError(line, "This line has a no-break space. Replace it with an ordinary one.")
    context = f", {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
    advice = "Check the indentation and brackets, and quote text that holds ': ' or starts with a symbol."
    return YamlError(mark.line + 1, f"Not valid YAML: {error.problem}{context}. {advice}")


def serialize(root: Node) -> str:
    yaml, stream = YAML(), io.StringIO()
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.width = 1 << 20
    yaml.serialize(root, stream)
    return stream.getvalue()


def to_data(root: Node | None) -> Any:
    """`Entries`, `Items`, text and None. What an alias repeats is read once, and shared."""
    done: dict[int, tuple[Any, int]] = {}

    def read(node: Node, depth: int) -> tuple[Any, int]:
        if id(node) in done:
            return done[id(node)]
        if node.tag not in _DATA_TAGS:
            tag = str(node.tag).replace(_TAG, "!!")
            raise YamlError(_place(node), f"A scenario is plain data, so the tag {tag} is not allowed.")
        if isinstance(node, ScalarNode):
            return None if node.tag == _NULL else _text(node), 1
        if depth > MAX_DEPTH:
            raise YamlError(_place(node), _TOO_DEEP)
        _refuse_split_numbers(node)
        if isinstance(node, SequenceNode):
            parts = [read(item, depth + 1) for item in node.value]
            data = Items(value for value, _ in parts)
            data.places = {index: _place(item) for index, item in enumerate(node.value)}
        else:
            parts = [read(value, depth + 1) for _, value in node.value]
            data = _entries(node, [value for value, _ in parts])
        size = 1 + sum(size for _, size in parts)
        if size > MAX_VALUES:
            raise YamlError(_place(node), f"More than {MAX_VALUES:,} values, with each alias written out.")
        return done.setdefault(id(node), (data, size))

    return None if root is None else read(root, 0)[0]


def _entries(node: Node, values: list[Any]) -> Entries:
    entries, merged = Entries(), []
    entries.places = {}
    for (key, value_node), value in zip(node.value, values, strict=True):
        if not isinstance(key, ScalarNode) or key.tag not in _DATA_TAGS:
            raise YamlError(_place(key), "A key must be plain text.")
        name = _text(key)
        if name in entries:
            message = f"The key {name!r} is repeated: it is also on line {entries.places[name]}. Keep one."
            raise YamlError(_place(key), message)
        entries[name] = value
        entries.places[name] = _place(value_node if isinstance(value_node.start_mark, Origin) else key)
        if key.tag == _MERGE:
            merged = value if isinstance(value, list) else [value]
    for base in merged:
        if not isinstance(base, Entries):
            raise YamlError(entries.places["<<"], "'<<' takes an alias of a mapping, or a list of them.")
        entries.pop("<<", None)
        entries.update(base | entries)
        entries.places = base.places | entries.places
    return entries


def _text(node: Node) -> str:
    if getattr(node, "style", None) == ">":
        # The parser marks where lines were folded, and the writer fails on some of its marks.
        node.value = node.value.replace("\a", "")
    if control := _CONTROL.search(node.value):
        advice = "Within double quotes a backslash starts an escape: use single quotes."
        raise YamlError(_place(node), f"The text holds the control character {control[0]!r}. {advice}")
    return node.value


def _place(node: Node) -> Place:
    mark = node.start_mark
    return mark.override if isinstance(mark, Origin) else mark.line + 1


def _refuse_split_numbers(node: Node) -> None:
    """Within brackets, YAML reads `1,5 km` as two values."""
    if isinstance(node, SequenceNode):
        neighbours, pattern = pairwise(node.value), r"[+-]?[0-9]+,[0-9]+ ?[a-zA-Z%][^-:0-9]*"
    else:
        neighbours = ((a, b) for (_, a), (b, value) in pairwise(node.value) if value.tag == _NULL)
        pattern = r".*[0-9],[0-9].*"
    for a, b in neighbours:
        scalars = isinstance(a, ScalarNode) and isinstance(b, ScalarNode)
        touch = scalars and a.end_mark and b.end_mark and b.start_mark.index == a.end_mark.index + 1
        if touch and re.fullmatch(pattern, typed := f"{a.value},{b.value}"):
            raise YamlError(_place(a), f"{typed!r} has a comma in its number. {COMMA_ADVICE}")


def to_node(value: Any, origin: Origin, depth: int = 0) -> Node:
    """The node that `to_data` reads back as a Python value, or as the text of it."""
    if depth > MAX_DEPTH:
        raise YamlError(origin.override, _TOO_DEEP)
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        pairs = [(to_node(str(k), origin), to_node(v, origin, depth + 1)) for k, v in value.items()]
        return MappingNode(_TAG + "map", pairs, origin, flow_style=True)
    if isinstance(value, list | tuple):
        items = [to_node(item, origin, depth + 1) for item in value]
        return SequenceNode(_TAG + "seq", items, origin, flow_style=True)
    if value is None:
        return ScalarNode(_NULL, "null", origin)
    if not isinstance(value, str | Real | date | time | PathLike):
        message = f"Expected text, a number, a list or a mapping, not {type(value).__name__}."
        raise YamlError(origin.override, message)
    text = str(value).lower() if isinstance(value, bool) else str(value)
    # The tag that a reader would guess keeps the text free of quotes.
    tag = str(_RESOLVER.resolve(ScalarNode, text, (True, False)))
    return ScalarNode(tag if tag in _TEXT_TAGS else _TAG + "str", text, origin)


def find(mapping: Node, name: str) -> Node | None:
    """The value under a key of a mapping, or of one that is merged into it."""
    bases = []
    for key, value in mapping.value:
        if key.tag == _MERGE:
            bases = value.value if isinstance(value, SequenceNode) else [value]
        elif key.value == name:
            return value
    return next(filter(None, (find(base, name) for base in bases)), None)


def unshared(node: Node) -> Node:
    """A copy that no alias refers to, in whole or in part."""
    twin = copy.copy(node)
    twin.anchor = None
    if isinstance(node, SequenceNode):
        twin.value = [unshared(item) for item in node.value]
    elif isinstance(node, MappingNode):
        twin.value = [(unshared(key), unshared(value)) for key, value in node.value]
    return twin


def keep_comment(old: Node | None, new: Node) -> None:
    """Moves the comment that follows a value to the value that replaces it."""
    is_block = getattr(old, "flow_style", None) is False or getattr(old, "style", None) in ("|", ">")
    if old and old.comment and not is_block:
        new.comment = [old.comment[0], None]


def is_null(node: Node) -> bool:
    return node.tag == _NULL
