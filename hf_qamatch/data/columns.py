"""Which column of a user's table holds what."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..models.errors import InputError

USUAL_NAMES = {
    "question": ("question", "query", "premise", "sentence1", "questions"),
    "answer": (
        "answer",
        "reply",
        "response",
        "accepted_answer",
        "hypothesis",
        "sentence2",
        "comment",
    ),
    "label": ("label", "gold_label", "labels"),
    "replies": ("answers", "replies", "comments", "other_replies"),
    "question_id": ("question_id", "thread_id"),
    "question_author": ("question_author", "asker"),
    "answer_author": ("answer_author", "reply_author", "comment_author", "author"),
}


@dataclass(frozen=True)
class Columns:
    """The columns that a user names. Any that is not named is found by its usual name."""

    question: Sequence[str] = ()  # several are joined, as title and body
    answer: str | None = None
    label: str | None = None
    order: str | None = None  # when a reply was posted; by default the rows' own order

    def are_among(self, names: Collection[str]) -> bool:
        """Whether a row with these cells could be the header."""
        answers = [self.answer] if self.answer else USUAL_NAMES["answer"] + USUAL_NAMES["replies"]
        found = set(map(plain_name, names))
        sides = self.question or USUAL_NAMES["question"], answers
        return all(not found.isdisjoint(map(plain_name, side)) for side in sides)


def find_column(names: Collection[str], role: str, named: str | None = None) -> str | None:
    """The column called `named`, or else by a usual name for `role`, in any case."""
    for wanted in [named] if named is not None else USUAL_NAMES.get(role, [role]):
        if wanted in names:
            return wanted
        found = [name for name in names if plain_name(name) == plain_name(wanted)]
        if len(found) > 1:
            raise InputError(f"The columns {found} could each be the {role}: rename one.")
        if found:
            return found[0]
    return None


def plain_name(name: str) -> str:
    """A column's name as it is compared: case, spaces and underscores do not matter."""
    return re.sub(r"[\s_\ufeff-]", "", name).casefold()
