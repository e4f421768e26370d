"""The leak check: which training rows ask a question that an evaluation split also asks."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..data.table import Table, normalise

MIN_BODY = 40  # Letters. A shorter body, such as "Thanks in advance", identifies no question.
MIN_SHARED_IDS = 10


def leaked_rows(table: Table, own: Sequence[Table], others: Sequence[Table]) -> NDArray[np.bool_]:
    """[rows]: true where the question is in the evaluation splits of its `own` corpus or `others`.

    Within a corpus a question is known by its id, and across corpora by its text.
    """
    leaked = np.zeros(len(table), bool)
    for split in own:
        texts = dict(zip(split.question_keys, split.questions, strict=True))
        if _numbered_apart(table, texts):
            others = [*others, split]
        else:
            leaked |= np.array([key in texts for key in table.question_keys], bool)
    seen = {key for split in others for text in set(split.questions) for key in _spellings(text)}
    known = {text for text in set(table.questions) if not seen.isdisjoint(_spellings(text))}
    return leaked | np.array([text in known for text in table.questions], bool)


def _numbered_apart(table: Table, texts: dict[object, str]) -> bool:
    """Whether the ids cannot be compared: only one side has any, or each counts from the start."""
    own = dict(zip(table.question_keys, table.questions, strict=True))
    if any(isinstance(key, str) for key in own) != any(isinstance(key, str) for key in texts):
        return True
    same = [normalise(own[key]) == normalise(texts[key]) for key in own.keys() & texts.keys()]
    return len(same) >= MIN_SHARED_IDS and 2 * sum(same) < len(same)


def _spellings(question: str) -> set[str]:
    """Its letters and digits, with and without its title: corpora clean a text differently."""
    whole, body = (
        re.sub(r"<[^<>]*>|&#?\w+;|[\W_]", "", normalise(text))
        for text in (question, question.partition("\n")[2])
    )
    return {whole or question, body} if len(body) >= MIN_BODY else {whole or question}
