"""Taking one mail apart. Attachments, which are most of an archive's bytes, are never parsed."""

import re
from collections.abc import Iterator
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message

from .posts import attached

MAX_DEPTH = 10  # of parts within parts
END_OF_HEADERS = re.compile(rb"\n\r?\n")
# An archive holds a hundred headers for each one that matters.
READ = re.compile(
    r"\n(from|date|subject|message-id|in-reply-to|references|archived-at|precedence|auto-submitted"
    r"|content-(?:type|transfer-encoding|disposition)"
    r"|x-(?:autoreply|autorespond|original-sender|gmail-labels|mozilla-status))"
    r":(.*(?:\n[ \t].*)*)",
    re.IGNORECASE | re.ASCII,
)
SCRUBBED = "-------------- next part --------------"  # A list's archive says what it removed.


class Mail:
    """A message, or a part of one."""

    def __init__(self, source: bytes) -> None:
        source = b"\n" + source
        end = END_OF_HEADERS.search(source)
        head, self.body = (source[: end.start()], source[end.end() :]) if end else (source, b"")
        found = READ.findall(head.decode(errors="replace"))
        self._headers = {name.lower(): " ".join(value.split()) for name, value in reversed(found)}
        self._has_body = end is not None
        self.content = Message()  # It interprets the headers that describe the body.
        for name, value in self._headers.items():
            if name.startswith("content-"):
                self.content[name] = value[:1000]

    def header(self, name: str) -> str:
        return self._headers.get(name, "")

    @property
    def is_cut(self) -> bool:
        boundary = self.content.get_boundary()
        return not self._has_body or bool(boundary and f"--{boundary}--".encode() not in self.body)

    def text(self) -> str:
        """The plain text; or else the HTML, which a model cleans; or else the files' names."""
        parts = list(self._leaves(MAX_DEPTH))
        written = [p for p in parts if p.content.get_content_disposition() != "attachment"]
        for kind in ("text/plain", "text/html"):
            for part in written:
                text = part._decoded() if part.content.get_content_type() == kind else ""
                if text:
                    return text
        names = (part.content.get_filename() for part in parts)
        return attached(decoded(name) for name in names if name)

    def _leaves(self, depth: int) -> Iterator["Mail"]:
        is_multipart = self.content.get_content_maintype() == "multipart"
        boundary = is_multipart and depth and self.content.get_boundary()
        if not boundary:
            yield self
            return
        for part in (b"\n" + self.body).split(f"\n--{boundary}".encode())[1:]:
            rest_of_line, _, source = part.partition(b"\n")
            if not rest_of_line.strip():  # The last boundary has two more dashes.
                yield from Mail(source)._leaves(depth - 1)

    def _decoded(self) -> str:
        self.content.set_payload(self.body.decode("ascii", "surrogateescape"))
        data = self.content.get_payload(decode=True)
        assert isinstance(data, bytes), "It has one payload."
        text = _text(data, self.content.get_content_charset())
        return text.partition(SCRUBBED)[0].replace("\r\n", "\n").strip()


def decoded(header: str) -> str:
    """A header with its encoded words spelled out."""
    if "=?" not in header:
        return header
    try:
        words = decode_header(header[:2000])
    except HeaderParseError:
        return header
    return "".join(
        word if isinstance(word, str) else _text(word, charset or "raw-unicode-escape")
        for word, charset in words
    )


def _text(data: bytes, charset: str | None) -> str:
    try:
        return data.decode(charset or "utf-8", "replace")
    except (LookupError, ValueError):  # One mail's made-up charset must not stop an archive.
        return data.decode(errors="replace")
