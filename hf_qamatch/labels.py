"""Labels are matched by name, never by position."""

import re
import unicodedata
from collections.abc import Callable, Sequence

import numpy as np

from .models.batching import Ints
from .models.errors import InputError
from .models.missing import is_missing

Asked = str | Sequence[str] | None  # the positive labels that a user names

# These are matched with labels in lower case, whose words are run together.
GOOD = r"good|match(ing)?|accepted|correct|helpful|relevant"
POSITIVE = re.compile(rf"{GOOD}|1|true|yes|y|是|pass")
PRAISE = re.compile(rf"(very)?({GOOD})|yes|better|best|excellent|great|perfect|exact")
WORSE = re.compile(
    rf"(not?|non|un|in|ir|mis|partly|partially|somewhat)({GOOD}|useful|answer|ananswer)"
    r"|(very)?(bad|poor)|0|-1|false|no|n|否|rejected|wrong|fail|potential(lyuseful)?|partial|maybe"
    r"|fair|ok(ay)?|neutral|unsure|unclear|useless|spam|offtopic|dialogue|notenglish|other"
)
_WHOLE_NUMBER = re.compile(r"^(-?\d+)(\.0+|,00?)$")
_DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d\d?)$")


def identifier(value: object) -> str | None:
    """A cell as text to compare, or None if it is missing. The number 1.0 is "1"."""
    if is_missing(value):
        return None
    if isinstance(value, float | np.floating) and value.is_integer():
        value = int(value)
    return str(value).strip()


def label_name(value: object) -> str | None:
    """A cell's label, or None if it has none. The texts "1.0" and "1,0" are "1" too."""
    name = identifier(value)
    if name is None:
        return None
    name = _WHOLE_NUMBER.sub(r"\1", unicodedata.normalize("NFKC", name))
    return _DECIMAL_COMMA.sub(r"\1.\2", name)


def distinct_labels(names: Sequence[str]) -> list[str]:
    """Each label once, in its first spelling, sorted without regard to case."""
    spellings = {name.casefold(): name for name in reversed(names)}
    return [spellings[key] for key in sorted(spellings)]


def label_ids(
    names: Sequence[str], labels: Sequence[str], place: Callable[[int], object] = lambda i: i + 1
) -> Ints:
    """Each name's index among `labels`, whatever its case."""
    index = {label.casefold(): i for i, label in enumerate(labels)}
    for row, name in enumerate(names):
        if name.casefold() not in index:
            raise InputError(
                f"Row {place(row)} has the label {name!r}, "
                f"which is not one of: {', '.join(labels)}."
            )
    return np.array([index[name.casefold()] for name in names], np.int64)


def spelled(name: str, labels: Sequence[str]) -> str | None:
    """The label that `name` is, as `labels` spell it."""
    wanted = {name.casefold(), str(label_name(name)).casefold()}
    return next((label for label in labels if label.casefold() in wanted), None)


def positive_labels(labels: Sequence[str], asked: Asked = None) -> list[str]:
    """The labels that mean "answers the question".

    They are those `asked` for; or else the one that plainly does, if every other is plainly worse.
    """
    found = []
    for name in [asked] if isinstance(asked, str) else asked or ():
        label = spelled(name, labels)
        if label is None:
            raise InputError(f"The positive label {name!r} is not one of: {', '.join(labels)}.")
        found.append(label)
    if found:
        return list(dict.fromkeys(found))
    unbeaten = [label for label in labels if not is_worse(label)]
    is_plain = len(unbeaten) == 1 and POSITIVE.fullmatch(_key(unbeaten[0]))
    return unbeaten if is_plain else []


def positive_label(labels: Sequence[str], asked: Asked = None) -> str | None:
    """The first of `positive_labels`, whose name they share once they are merged."""
    return next(iter(positive_labels(labels, asked)), None)


def is_worse(label: str) -> bool:
    """Whether the label plainly means something less than an answer."""
    return bool(WORSE.fullmatch(_key(label)))


def looks_positive(labels: Sequence[str]) -> bool:
    """Whether these are judgements of replies, and not classes such as sentiments."""
    return bool(positive_labels(labels)) or any(PRAISE.fullmatch(_key(label)) for label in labels)


def settled_positives(labels: Sequence[str], asked: Asked = None) -> list[str]:
    """`positive_labels`; but where there seem to be some, and it cannot tell, the user is asked."""
    found = positive_labels(labels, asked)
    if not found and looks_positive(labels):
        raise InputError(
            f"Which of the labels {', '.join(labels):.500} mean that a reply answers the question? "
            "Name each with --positive-label."
        )
    return found


def likely_slip(labels: Sequence[str]) -> str | None:
    """A label that only punctuation tells from another, or that hides which of two is positive."""
    spellings: dict[str, str] = {}
    for label in sorted(labels, key=len):
        if spellings.setdefault(label.casefold().rstrip(".,;: "), label) != label:
            return label
    if len(labels) == 3 and not looks_positive(labels):
        for label in labels:
            others = [other for other in labels if other != label]
            if positive_labels(others) and not re.fullmatch(r"[-.\d]+", label):
                return label
    return None


def _key(label: str) -> str:
    return re.sub(r"[\s_.]|(?<=\w)-", "", label.casefold())
