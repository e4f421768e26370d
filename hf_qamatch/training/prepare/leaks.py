"""The leak check: which training rows ask a question that an evaluation split also asks."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ...data.nesting import RowNumber
from ...data.table import Table, normalise

MIN_BODY = 40  # Letters. A shorter body, such as "Thanks in advance", identifies no question.
MIN_SHARED_IDS = 10


def leaked_rows(table: Table, own: Sequence[Table], others: Sequence[Table]) -> NDArray[np.bool_]:
    """[rows]: true where the question is in the evaluation splits of its `own` corpus or `others`.

    Within a corpus a question is known by its id, and across corpora by its text.
    """
    leaked = np.zeros(len(table), bool)
    for split in own:
        texts = dict(zip(split.question_keys, split.questions, strict=True))
        same = _same_texts(table, texts)
        # Each file may count its ids from the start. If too few are shared to tell, both count.
        if same is None or 2 * sum(same) < len(same):
            others = [*others, split]
        if same is not None and (2 * sum(same) >= len(same) or len(same) < MIN_SHARED_IDS):
            leaked |= np.array([key in texts for key in table.question_keys], bool)
    seen = {key for split in others for text in set(split.questions) for key in _spellings(text)}
    known = {text for text in set(table.questions) if not seen.isdisjoint(_spellings(text))}
    return leaked | np.array([text in known for text in table.questions], bool)


def _same_texts(table: Table, texts: dict[object, str]) -> list[bool] | None:
    """For each id that both have, whether its text agrees. None if their ids are not comparable."""
    own = dict(zip(table.question_keys, table.questions, strict=True))
    generated = (isinstance(key, RowNumber) for key in table.optional("question_id") or ())
    if any(generated) or set(map(type, own)) != set(map(type, texts)):
        return None
    return [normalise(own[key]) == normalise(texts[key]) for key in own.keys() & texts.keys()]


def _spellings(question: str) -> set[str]:
    """Its letters and digits, with and without its title: corpora clean a text differently."""
    whole, body = (
        re.sub(r"<[^<>]*>|&#?\w+;|[\W_]", "", normalise(text))
        for text in (question, question.partition("\n")[2])
    )
    return {whole or question, body} if len(body) >= MIN_BODY else {whole or question}
