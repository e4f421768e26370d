"""The columns that callers pass, as plain lists."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from ..labels import identifier
from ..models.errors import InputError
from ..models.missing import is_missing

Item = TypeVar("Item")


def listed(values: Iterable[Item], name: str, dimensions: int = 1) -> list[Item]:
    """Looping over a table gives its columns or their names, and those must never be scored."""
    kind = type(values).__name__
    if hasattr(values, "columns") or hasattr(values, "column_names"):
        example = "zip(table['question'], table['answer'])" if dimensions == 2 else "one column"
        raise TypeError(f"{name} must be a list, not a whole {kind}. Pass {example}.")
    is_too_deep = getattr(values, "ndim", 1) > dimensions
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable) or is_too_deep:
        raise TypeError(f"{name} must be a list, not {kind}.")
    as_python = getattr(values, "to_pylist", None)  # Arrow's own items are not Python's.
    return as_python() if as_python else list(values)


def identifiers(values: Iterable[object] | None, name: str, count: int) -> list[str | None]:
    if values is None:
        return [None] * count
    found = [None if is_missing(value) else identifier(value) for value in listed(values, name)]
    if len(found) != count:
        raise InputError(f"There are {len(found)} {name} for {count} answers.")
    return found
