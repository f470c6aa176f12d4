"""A scenario as it was typed: its text, its overrides, and where each key came from."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from ..sim.errors import InputError
from . import yaml_tree
from .yaml_tree import Entries, Items, Origin, Place, YamlError

LIBRARY = Path(__file__).absolute().with_name("library")

MAX_CHARACTERS = 2_000_000
MAX_ERRORS_SHOWN = 20
MAX_ERROR_LENGTH = 600

Key = tuple[str | int, ...]

# The key that a bare value stands for, so that `vessels.0.type.length` can be set on `type: ferry`.
_LONG_FORMS = {"agent": "use", "forecasters": "use", "route": "file", "zones": "file"}
_LONG_FORMS["type"] = _LONG_FORMS["climate"] = "like"
_LONG_FORMS["traffic"] = _LONG_FORMS["station"] = "files"


@dataclass(frozen=True)
class Source:
    path: Path
    overrides: dict[str, Any]
    original: str = field(repr=False)
    data: Entries = field(repr=False, compare=False)
    references: dict[Key, Path | list[Path]] = field(default_factory=dict, repr=False)
    implied: dict[Key, str] = field(default_factory=dict, repr=False)  # names taken from names of files

    @classmethod
    def read(cls, path: Path, overrides: Mapping[str, Any]) -> "Source":
        text = _read_text(path)
        try:
            _, data = _overridden(text, overrides)
        except YamlError as error:
            raise InputError(f"{_where(path, error.place)}: {error}") from None
        return cls(path, dict(overrides), text, data)

    def error(self, key: Key, message: str) -> InputError:
        """An error that gives the file, the line and the key. `key` is as in the model, or as typed."""
        return self.errors([(key, message)])

    @contextmanager
    def locating(self, key: Key) -> Iterator[None]:
        """Puts the file, the line and the key before any InputError that is raised within."""
        try:
            yield
        except InputError as error:
            raise self.error(key, str(error)) from None

    def errors(self, problems: Iterable[tuple[Key, str]]) -> InputError:
        """One error with a line for each problem, in the order of the file."""
        located = [(*self._locate(key), message) for key, message in problems]
        located.sort(key=lambda problem: problem[1] if isinstance(problem[1], int) else 0)
        lines = [
            ": ".join(filter(None, (_where(self.path, place), _shorten(dotted(key)), _shorten(message))))
            for key, place, message in located[:MAX_ERRORS_SHOWN]
        ]
        if hidden := len(located) - len(lines):
            lines.append(f"… and {hidden:,} more.")
        return InputError("\n".join(lines))

    def folder_for(self, key: Key) -> Path:
        """What a trained model's path is relative to: the scenario if the file names it, or else here."""
        folder = self.path.absolute().parent
        return folder if isinstance(self._locate(key)[1], int) and folder != LIBRARY else Path.cwd()

    def text(self, paths: Mapping[Path, str] | None = None, values: Mapping[Key, Any] | None = None) -> str:
        """The YAML with its comments, the overrides applied and `version` stated.

        `paths` gives new text for referenced files. With it, names that came from the names of files are
        written out, so that the copy means the same whatever it and they are called. `values` replace others.
        """
        edits: dict[Key, Any] = {self._locate(key)[0]: value for key, value in (values or {}).items()}
        for key, files in self.references.items():
            listed = files if isinstance(files, list) else [files]
            if paths and any(file in paths for file in listed):
                texts = [paths.get(file, str(file)) for file in listed]
                edits[self._locate(key)[0]] = texts if isinstance(files, list) else texts[0]
        if paths is not None:
            edits |= self.implied
        if self.data.get("version") is None:
            edits["version",] = 1
        if not edits and not self.overrides:
            return self.original
        root, _ = _overridden(self.original, self.overrides)
        for key, value in edits.items():
            _assign(root, [str(part) for part in key], value, Origin(dotted(key)))
        return yaml_tree.serialize(root)

    def _locate(self, key: Key) -> tuple[Key, Place | None]:
        """The key as typed, and the place of it or of its nearest ancestor."""
        value, typed, place = self.data, [], None
        parts = [str(part)[:-1] if part in ("from_", "for_") else part for part in key]
        for depth, part in enumerate(parts):
            container: Any = value
            if isinstance(value, Entries | Items) and part in value.places:
                value, place = container[part], container.places[part]
                typed.append(part)
            elif value is None or isinstance(value, Items if isinstance(part, int) else Entries):
                return (*typed, *parts[depth:]), place
            # Otherwise a shorthand left this level out.
        return tuple(typed), place


def bundled_scenarios() -> dict[str, Path]:
    """The file of each bundled scenario, by name."""
    return {path.stem: path for path in sorted(LIBRARY.glob("*.yaml"), key=lambda path: path.stem)}


def _read_text(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(MAX_CHARACTERS + 1)
    except UnicodeDecodeError:
        raise InputError(f"{path}: This is not UTF-8 text. Save the scenario as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if len(text) > MAX_CHARACTERS:
        raise InputError(
            f"{path}: A scenario is at most {MAX_CHARACTERS / 1e6:g} MB. Put long routes in files."
        )
    return text


def _overridden(text: str, overrides: Mapping[str, Any]) -> tuple[Node, Entries]:
    root = yaml_tree.compose(text)
    data = yaml_tree.to_data(root)  # first, so that no override copies an alias bomb
    if not isinstance(root, MappingNode):
        raise YamlError(None, "Expected a scenario: YAML with the keys start, duration and vessels.")
    for key, value in overrides.items():
        parts = str(key).split(".")
        if not all(parts) or len(parts) > yaml_tree.MAX_DEPTH:
            raise YamlError(key, "Expected a dotted key, such as weather.storms.0.core_radius.")
        try:
            typed = yaml_tree.to_data(yaml_tree.compose(value)) if isinstance(value, str) else value
        except YamlError as error:
            raise YamlError(key, str(error)) from None
        if typed is None and parts[:-1] == ["requirements"]:
            _drop_requirement(root, parts[-1], key)
        else:
            _assign(root, parts, typed, Origin(key))
    return root, yaml_tree.to_data(root) if overrides else data


def _drop_requirement(root: Node, name: str, override: str) -> None:
    requirements = yaml_tree.find(root, "requirements")
    if not isinstance(requirements, MappingNode) or (index := _index_of(requirements, name)) is None:
        raise YamlError(override, "There is no such requirement to remove.")
    del requirements.value[index]


def _assign(root: Node, parts: Sequence[str], value: Any, origin: Origin) -> None:
    """Sets a value, leaving alone whatever else an alias ties to its place."""
    parent = root
    for depth, part in enumerate(parts):
        old = _child(parent, parts[: depth + 1], origin)
        if depth == len(parts) - 1:
            new = yaml_tree.to_node(value, origin)
            yaml_tree.keep_comment(old, new)
        else:
            new = _container(old, parts[: depth + 1], parts[depth + 1], origin)
        if isinstance(parent, SequenceNode):
            parent.value[int(part)] = new
        elif (index := _index_of(parent, part)) is not None:
            parent.value[index] = (parent.value[index][0], new)
        else:
            at = 0 if parent is root and part in ("version", "name") else len(parent.value)
            new = yaml_tree.unshared(new) if old else new  # it came through a merge key
            parent.value.insert(at, (yaml_tree.to_node(part, origin), new))
        parent = new


def _index_of(mapping: Node, name: str) -> int | None:
    return next((index for index, (key, _) in enumerate(mapping.value) if key.value == name), None)


def _child(parent: Node, parts: Sequence[str], origin: Origin) -> Node | None:
    part = parts[-1]
    if isinstance(parent, MappingNode):
        return yaml_tree.find(parent, part)
    if part in map(str, range(count := len(parent.value))):
        return parent.value[int(part)]
    entries = f"entries are numbered 0 to {count - 1}" if count else "list is empty: set the whole of it"
    raise YamlError(origin.override, f"{dotted(parts[:-1])} has no entry {part!r}. Its {entries}.")


def _container(node: Node | None, parts: Sequence[str], wanted: str, origin: Origin) -> Node:
    """The node at `parts`, made ready for a change to its child `wanted`."""
    numbered = wanted.isdecimal()
    if node is None or yaml_tree.is_null(node):
        return yaml_tree.to_node([] if numbered else {}, origin)
    node = yaml_tree.unshared(node) if node.anchor else node
    name = next((part for part in reversed(parts) if not part.isdecimal()), "")
    if isinstance(node, ScalarNode) and name in _LONG_FORMS and not numbered:
        long_form = _LONG_FORMS[name]
    elif isinstance(node, SequenceNode) and name == "route" and not numbered:
        long_form = "waypoints"
    elif isinstance(node, SequenceNode) and dotted(parts) in ("traffic", "weather.station") and not numbered:
        long_form = "files"
    elif isinstance(node, ScalarNode):
        raise YamlError(origin.override, f"{dotted(parts)} is a single value, with no {wanted!r} in it.")
    else:
        return node
    pairs = [(yaml_tree.to_node(long_form, origin), node)]
    return MappingNode(yaml_tree.to_node({}, origin).tag, pairs, node.start_mark, flow_style=False)


def _where(path: Path, place: Place | None) -> str:
    if place is None:
        return str(path)
    return f"{path}, line {place}" if isinstance(place, int) else f"{path}, override {place}"


def dotted(key: Sequence[str | int]) -> str:
    return ".".join(map(str, key))


def _shorten(text: str) -> str:
    half = MAX_ERROR_LENGTH // 2
    return text if len(text) <= MAX_ERROR_LENGTH else f"{text[:half]} … {text[-half:]}"
