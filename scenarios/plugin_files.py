"""The files that plug-ins need: the modules beside them, trained models, and what their options name."""

import ast
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..sim.plugins import Choice
from ..sim.saved import MANIFEST, read_manifest


def modules_beside(plugins: Iterable[Path]) -> dict[Path, Path]:
    """What these files import from their own folders, directly or not; and its path from that folder."""
    found: dict[Path, Path] = {}
    for plugin in (plugins := list(plugins)):
        folder, unread = plugin.parent, [plugin]
        while unread:
            for name in _imported_names(unread.pop()) - {"offing"}:
                for file in (folder / f"{name}.py", *sorted((folder / name).rglob("*.py"))):
                    if file.is_file() and file not in found and file not in plugins:
                        found[file] = file.relative_to(folder)
                        unread.append(file)
    return dict(sorted(found.items()))


def _imported_names(file: Path) -> set[str]:
    names = []
    with suppress(SyntaxError, ValueError):  # a module that cannot be parsed was never imported
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom) and not node.level:
                names.append(node.module or "")
    return {name.partition(".")[0] for name in names}


def path_options(choice: Choice[Any]) -> dict[str, Path]:
    """The options that name a trained model or a file that exists."""
    options = getattr(choice.make, "keywords", {})
    return {
        name: path
        for name, path in options.items()
        if isinstance(path, Path) and (path.is_file() or (path / MANIFEST).is_file())
    }


def files_of(option: Path) -> list[Path]:
    if option.is_file():
        return [option]
    return [option / name for name in (MANIFEST, *read_manifest(option)["files"])]
