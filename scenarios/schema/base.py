"""What all parts of the schema share: how mappings and lists are read, and how mistakes are gathered."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, model_validator
from pydantic_core import CoreSchema, core_schema

from ...sim.errors import InputError, suggest
from ..source import Key

Problem = tuple[Key, str]
JsonSchema = dict[str, Any]

MISSING = "This key is required."


class Problems(InputError):
    """Mistakes, each with its key below the value that was being read."""

    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = list(problems)
        super().__init__(self.problems[0][1])


def problems_in(error: ValidationError) -> Iterator[Problem]:
    for detail in error.errors(include_url=False):
        key = tuple(part for part in detail["loc"] if part != "[key]")
        cause = detail.get("ctx", {}).get("error")
        if isinstance(cause, Problems):
            yield from (((*key, *below), message) for below, message in cause.problems)
        elif detail["type"] == "dict_type":
            yield key, f"Expected a mapping of names to values, not {describe(detail['input'])}."
        else:
            yield key, MISSING if detail["type"] == "missing" else str(cause or detail["msg"])


def describe(value: Any) -> str:
    """A value of the wrong shape, for a message."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "a mapping"
    return "an empty value" if value is None else repr(value)


def repeats(names: Iterable[str]) -> Iterator[tuple[int, str]]:
    """The index of each name that came before, and the name."""
    seen = set()
    for index, name in enumerate(names):
        if name in seen:
            yield index, name
        seen.add(name)


def setting(description: str, default: Any = ..., *, key: str | None = None) -> Any:
    """A field. Its default is written as a user would type it."""
    return Field(default, description=description, alias=key, validate_default=default is not None)


class Model(BaseModel):
    """A mapping in a scenario. A key with no value counts as omitted."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @classmethod
    def _complete(cls, typed: dict[str, Any]) -> dict[str, Any]:
        """Adds the defaults that depend on other keys."""
        return typed

    def _problems(self) -> Iterable[Problem]:
        """Mistakes that involve several keys, each valid by itself."""
        return ()

    @classmethod
    @cache
    def _keys(cls) -> tuple[str, ...]:
        return tuple(field.alias or name for name, field in cls.model_fields.items())

    @model_validator(mode="wrap")
    @classmethod
    def _read(cls, value: Any, handler: Callable[[Any], Self]) -> Self:
        if isinstance(value, cls):
            return value
        keys = cls._keys()
        if not isinstance(value, dict):
            raise InputError(f"Expected a mapping with keys from {', '.join(keys)}; not {describe(value)}.")
        typed = cls._complete({key: item for key, item in value.items() if key in keys and item is not None})
        unknown = [((key,), _unknown_key(key, keys)) for key in value if key not in keys]
        try:
            model = handler(typed)
        except ValidationError as error:
            # A misspelt key is one mistake, and not also a missing key.
            advice = " ".join(message for _, message in unknown)
            rest = (p for p in problems_in(error) if p[1] != MISSING or f"mean {p[0][0]!r}" not in advice)
            raise Problems([*unknown, *rest]) from None
        if problems := unknown or list(model._problems()):
            raise Problems(problems)
        return model


def _unknown_key(key: str, keys: Iterable[str]) -> str:
    return f"Unknown key. {'Put a space after the colon.' if ':' in key else suggest(key, keys)}"


class Kind(ABC):
    """An annotation that reads a value from what was typed, and describes that for editors."""

    @abstractmethod
    def read(self, value: Any, info: ValidationInfo) -> Any: ...

    @abstractmethod
    def json_schema(self) -> JsonSchema: ...

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> CoreSchema:
        return core_schema.with_info_plain_validator_function(self.read)

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: Any) -> JsonSchema:
        return self.json_schema()


class Reshaped(ABC):
    """An annotation that puts what was typed into its long form, before the annotated type reads it."""

    @abstractmethod
    def reshape(self, value: Any) -> Any: ...

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> CoreSchema:
        return core_schema.no_info_before_validator_function(self.reshape, handler(source))


@dataclass(frozen=True)
class Listed(Reshaped):
    """A list of limited length. With `alone`, one entry may stand without a list."""

    most: int
    least: int = 0
    alone: bool = False

    def reshape(self, value: Any) -> list[Any]:
        if not isinstance(value, list):
            if self.alone:
                return [value]
            raise InputError(
                f"Expected a list, not {describe(value)}. Start each entry with '- ', or use [ ]."
            )
        if not self.least <= len(value) <= self.most:
            allowed = f"{self.least:,} to {self.most:,}" if self.least < self.most else self.most
            raise InputError(f"Expected {allowed} entries, not {len(value):,}.")
        return value

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: Any) -> JsonSchema:
        listed = {**handler(schema), "minItems": self.least, "maxItems": self.most}
        listed = {**listed.pop("anyOf", [{}])[0], **listed}  # of an optional list, the list
        return {"anyOf": [listed, listed["items"]]} if self.alone else listed


@dataclass(frozen=True)
class Shorthand(Reshaped):
    """Bare text stands for the mapping `{text_key: text}`, and a list for `{list_key: list}`."""

    text_key: str
    list_key: str | None = None

    def reshape(self, value: Any) -> Any:
        if isinstance(value, list) and self.list_key:
            return {self.list_key: value}
        return {self.text_key: value} if isinstance(value, str) else value

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: Any) -> JsonSchema:
        long_form = handler(schema)
        keys = handler.resolve_ref_schema(long_form)["properties"]
        return {"anyOf": [*(keys[key] for key in (self.text_key, self.list_key) if key), long_form]}
