"""From posts in any order to a source of rows in the one schema."""

import logging
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NoReturn

from tqdm import tqdm

from ...models.encoding import MAX_CHARACTERS
from ...models.errors import InputError
from ..checking import is_empty, join_question
from ..formats.blocks import Block, Cell, Cells, Row, as_block, in_blocks
from ..left_out import LeftOut
from ..reader import Source
from ..sources import is_unicode
from .grouping import Grouping
from .posts import Post
from .spill import Spill
from .threads import PARTIAL, Thread, sift

OF_QUESTION = (
    "question_id",
    "title",
    "url",
    "question",
    "question_author",
    "question_time",
    "closed",
)
OF_REPLY = ("answer_id", "answer", "answer_author", "time", "parent_id", "accepted", "label")
LAST_TIME = datetime(9999, 1, 1, tzinfo=UTC).timestamp()
SURROGATE = re.compile("[\ud800-\udfff]")

logger = logging.getLogger(__name__)


def progress_bar(action: str, total: int, unit: str) -> "tqdm[NoReturn]":
    """It shows where messages do, once the work has taken a second."""
    is_quiet = not logger.isEnabledFor(logging.INFO)
    return tqdm(desc=action, total=total, unit=unit, unit_scale=True, delay=1, disable=is_quiet)


def import_posts(
    posts: Iterable[Post], what: str, left_out: LeftOut, has_labels: bool = False
) -> Source:
    """Read them all, and keep the rows on disk. `what` they come from is for messages."""
    grouping = Grouping()
    for post in posts:
        grouping.add(post)
    questions = replies = 0

    def rows() -> Iterator[Row]:
        nonlocal questions, replies
        with progress_bar("Sorting", len(grouping.posts), " posts") as bar:
            for together in grouping.threads():
                bar.update(len(together))
                thread = sift(together, left_out)
                if thread is not None:
                    questions += 1
                    replies += len(thread.replies)
                    yield from _rows(thread)

    names = OF_QUESTION + (OF_REPLY if has_labels else OF_REPLY[:-1])
    stored: Spill[Cells] = Spill()
    total = 0
    for some in in_blocks(rows()) if len(grouping.posts) else ():
        stored.append(as_block(some, dict(enumerate(names))).cells)
        total += len(some)
    grouping.posts.close()
    if left_out[PARTIAL] and not replies:  # The rest would show a site on which nobody replies.
        raise InputError(
            f"This is {what} without the replies that its threads have. Export those too, "
            "and put all files in one folder."
        )
    if not questions:
        counts = f" Left out: {left_out}." if left_out else ""
        raise InputError(f"This is {what}, but it has no question.{counts}")

    def blocks() -> Iterator[Block]:
        return (Block(stored[number]) for number in range(len(stored)))

    counted = f"{what} (questions: {questions:,}; replies: {replies:,})"
    return Source(blocks, rows=total, imported=counted, left_out=left_out)


def _rows(thread: Thread) -> Iterator[Row]:
    """In the order of OF_QUESTION and OF_REPLY."""
    question, replies = thread
    title = _text(question.title)
    text = _text(join_question([title, _text(question.text)])) or ""
    shared: list[Cell] = [_text(question.id), title, _text(question.url), text]
    shared += [_text(question.author), _date(question.time), question.closed]
    if not replies:
        yield 0, [*shared, None, None, None, None, None, question.accepted, None], len(text)
    kept = {reply.id for reply in replies}
    for reply in replies:
        parent = next((each for each in reply.replies_to if each in kept), None)
        accepted = reply.id == question.accepted_reply or reply.accepted
        if accepted is None:
            accepted = None if question.accepted is None else False
        answer = _text(reply.text) or ""
        own: list[Cell] = [_text(reply.id), answer, _text(reply.author), _date(reply.time)]
        own += [_text(parent), accepted, reply.label]
        yield 0, shared + own, len(text) + len(answer)


def _text(text: str | None) -> str | None:
    """Nobody can mend an export, so half an emoji is replaced, and a text past the limit is cut."""
    if text is None or is_empty(text):
        return None
    text = text[:MAX_CHARACTERS]
    return text if is_unicode(text) else SURROGATE.sub("\ufffd", text)


def _date(seconds: float | None) -> str | None:
    if seconds is None or not 0 <= seconds < LAST_TIME:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
