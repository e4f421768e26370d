"""A post, or a part of one, as a line of clean text."""

import re
from html import unescape

from .own_words import OwnWords

READ = 4_000  # characters of a post in which its start is looked for
_HELD = ":\0/"  # Stands for "://" while the rules run, which would cut a link down to its host.
_HALF_A_TAG = re.compile(r"<[a-zA-Z/][^<>]*+\Z")
_SLACK_LINK = re.compile(r"<(?:https?://|mailto:|#)[^ <>|]++\|([^<>]++)>|<(https?://[^ <>]++)>")
_MARKDOWN = re.compile(r"`++|^#++ |^[*-] |(?<!!)\[(?=[^\[\]]*+\]\([^ ()]*+\))", re.MULTILINE)
_STRESSED = re.compile(r"(?<![^\s(])\*(\w[^*\n]{0,200}+)(?<! )\*(?![\w*])")
_ENTITY = re.compile(r"&#?\w{1,30};")
_GAP = re.compile(r" (?=[.,;:!?)]++(?: |\Z))|(?<=\() ")  # where a tag or "**" has been


def plain_text(post: str, limit: int) -> str:
    """The post's own words without markup, in one line of at most `limit` characters."""
    start = post if len(post) <= READ else _HALF_A_TAG.sub("", post[:READ])
    start = _SLACK_LINK.sub(r"\1\2", start).replace("://", _HELD) if "://" in start else start
    bare = _MARKDOWN.sub(lambda mark: "```" if mark[0] == "```" else "", start)
    bare = _STRESSED.sub(r"\1", bare) if "*" in bare else bare
    own = OwnWords(bare).text
    text = " ".join(own.replace("```", " ").replace(_HELD, "://").split())
    if own != bare:
        text = _GAP.sub("", text)
    return shortened(_ENTITY.sub(lambda entity: unescape(entity[0]), text), limit)


def shortened(text: str, limit: int) -> str:
    """At most `limit` characters. A cut is marked, and falls between words if it can."""
    if len(text) <= limit:
        return text
    words = text[:limit].rpartition(" ")[0]
    return (words if 2 * len(words) > limit else text[: limit - 1]) + "…"
