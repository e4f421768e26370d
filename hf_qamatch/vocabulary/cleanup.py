"""Text clean-up, as tokenizer normalizers: users' text gets exactly what training text got."""

from tokenizers import Regex
from tokenizers.normalizers import Normalizer, Replace

BOUNDARY = "¶"

# Only real HTML counts as a tag, so `a<b and c>d` and `vector<int>` stay as they are.
_BLOCK_TAGS = "blockquote|br|center|div|h[1-6]|hr|li|ol|p|pre|table|tbody|td|th|tr|ul"
_INLINE_TAGS = "a|b|code|em|embed|font|i|iframe|img|object|param|s|span|strong|sub|sup|u"
_SPACES = "&(?:nbsp|#160);"
_SPELLINGS = {
    "&(?:quot|ldquo|rdquo|#34|#822[01]);|[“”]": '"',
    "&(?:apos|lsquo|rsquo|#0?39|#x27|#821[67]);|[‘’]": "'",
    "&hellip;|…": "...",
    "&lt;": "<",
    "&gt;": ">",
    "&amp;": "&",
}
ENTITY = "|".join(pattern.partition(";")[0] + ";" for pattern in _SPELLINGS)

# A URL ends before the punctuation that trails it.
_URL = r"(?i:https?://|www\.)[!-~]*[0-9A-Za-z/]"
_CLAUSE_MARKS = [
    r"[，。！？；!?;\r\n]",
    r"(?<![0-9]),|,(?![0-9])",  # not in 8,000
    r"\.(?![0-9A-Za-z])|(?<=\.)\.",  # not in 3.5 or example.com
    r"(?<=[a-z]{2})\.(?=[A-Z][a-z])",  # a missing space.Like this
]


def _tag(names: str) -> str:
    return rf"</?(?i:{names})(?:\s[^<>=]*+=[^<>]*+|\s*+/?)>"


def html_cleanup() -> list[Normalizer]:
    """Turn tags into white space, and common entities and curly quotes into plain ASCII."""
    return [
        Replace(Regex(_tag(_BLOCK_TAGS)), "\n"),
        Replace(Regex(f"{_tag(_INLINE_TAGS)}|{_SPACES}"), " "),
        *(Replace(Regex(entity), character) for entity, character in _SPELLINGS.items()),
    ]


def clause_boundaries() -> Normalizer:
    """Insert `BOUNDARY` after each clause mark and at each line break, but never inside a URL."""
    # A URL is consumed and then discarded; \K keeps the marks out of what is replaced.
    marks = "|".join(_CLAUSE_MARKS)
    return Replace(Regex(rf"{_URL}(*SKIP)(*FAIL)|(?:{marks})++\K"), BOUNDARY)
