"""What every importer yields."""

from collections.abc import Iterable
from typing import NamedTuple

# Why a post is left out, as the counts name it.
BOT = "bots' posts"
NOTICE = "joins and system notices"
PRIVATE = "private notes and messages"
DELETED = "hidden or deleted posts"

MORE = 10**9  # replies, for a thread of which it is only known that the export lacks some


class Post(NamedTuple):
    """A question or a reply. Posts may come in any order, and None is what is not known.

    Posts with one id are copies. They are merged, and the later one's values count.
    """

    id: str  # unique in the whole export
    text: str | None = None
    replies_to: tuple[str, ...] = ()  # The first of these posts that the export has is its parent.
    author: str | None = None
    time: float | None = None  # seconds since 1970
    left_out: str | None = None  # It still holds its thread together, and is counted.
    accepted: bool | None = None  # False, on a question too, if the service has such marks
    label: str | None = None
    place: float | None = None  # What orders a thread, if not the time.
    # The rest counts only for the post that opens a thread.
    title: str | None = None
    url: str | None = None
    closed: bool | None = None
    accepted_reply: str | None = None
    replies: int | None = None  # how many the service says that there are, left-out ones included
    may_open: bool = False  # It is a question if the export has nothing that it replies to.
    is_repeated: bool = False  # The thread's first reply is this post again.
    is_heading: bool = False  # It only names the thread, whose first reply is the question.


def attached(names: Iterable[str | None]) -> str:
    """What stands for a post that has only files."""
    return " ".join(f"[{name or 'file'}]" for name in names)
