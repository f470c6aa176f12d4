"""The choice of an agent or a forecaster, with its options."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationInfo

from ...sim.errors import InputError
from .base import JsonSchema
from .values import Text

_FORM = "NAME or NAME:key=value,key=value"


@dataclass(frozen=True)
class Use:
    """A plug-in by name. Its options are text as typed, and `label` stands for it in results."""

    name: str
    options: dict[str, Any] = field(hash=False)
    label: str

    @classmethod
    def of(cls, name: str, options: dict[str, Any]) -> "Use":
        texts = [
            f"{key}={item if isinstance(item, str) else json.dumps(item)}" for key, item in options.items()
        ]
        return cls(name, options, f"{name}:{','.join(texts)}" if texts else name)

    @classmethod
    def parse(cls, text: str) -> "Use":
        """Reads `NAME` or `NAME:key=value,key=value`."""
        label = text.strip()
        # The name may be a folder, as in C:\models\mine.
        name, *rest = re.split(r":(?![\\/])", label, maxsplit=1)
        if not name or "=" in name:
            raise InputError(f"Cannot read {text!r}. Expected {_FORM}, in quotes if it is within brackets.")
        options = {}
        for option in rest[0].split(",") if rest else ():
            key, _, value = (part.strip() for part in option.partition("="))
            if not (key and value):
                raise InputError(f"Cannot read the option {option!r} in {text!r}. Expected {_FORM}.")
            if key in options:
                raise InputError(f"The option {key!r} is repeated in {text!r}.")
            options[key] = value
        return cls(name.strip(), options, label)


class PlugIn(Text):
    expected = f"{_FORM}, or {{use: NAME, key: value}}"

    def read(self, value: Any, info: ValidationInfo) -> Use:
        if not isinstance(value, dict):
            return Use.parse(super().read(value, info))
        if not isinstance(value.get("use"), str):
            raise InputError("Name the plug-in with 'use', as in {use: NAME, key: value}.")
        use = Use.parse(value["use"])
        stated = {key: item for key, item in value.items() if key != "use" and item is not None}
        return Use.of(use.name, use.options | stated)

    def json_schema(self) -> JsonSchema:
        return {"type": ["string", "object"], "properties": {"use": {"type": "string"}}, "required": ["use"]}
