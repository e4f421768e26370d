"""Cells as the text that we write: strict JSON, and nothing that a spreadsheet would run."""

import json
import re
from math import isfinite

from .blocks import Cell

_NUMBER = r"[$€£¥]?[\d.,]+(?:[eE][-+]?\d+|%)?"
# A number, or a dash that stands for nothing, starts like a formula and is none.
_FORMULA = re.compile(rf"(?![-+]{_NUMBER}\Z|-+\Z)(?:[\t\r]\s*)?[=+\-@]")
_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, default=str).encode


def is_formula(text: str) -> bool:
    """Whether a spreadsheet would run this text, if it found it in a CSV."""
    return text[:1] in "=+-@\t\r" and _FORMULA.match(text) is not None


def to_json(value: Cell) -> str:
    """JSON has no NaN and no infinity, so they become null."""
    try:
        return _encode(value)
    except ValueError:
        return _encode(_finite(value))


def _finite(value: Cell) -> Cell:
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not isfinite(value) else value
