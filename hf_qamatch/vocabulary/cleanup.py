"""Text clean-up, as tokenizer normalizers: users' text gets exactly what training text got."""

from tokenizers import Regex
from tokenizers.normalizers import Normalizer, Replace

from ..models.cleaning import normalizer_steps

BOUNDARY = "¶"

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


def cleanup() -> list[Normalizer]:
    """Keep what a post itself says, and turn common entities and curly quotes into plain ASCII."""
    spellings = [Replace(Regex(entity), character) for entity, character in _SPELLINGS.items()]
    return [*normalizer_steps(), Replace(Regex(_SPACES), " "), *spellings]


def clause_boundaries() -> Normalizer:
    """Insert `BOUNDARY` after each clause mark and at each line break, but never inside a URL."""
    # A URL is consumed and then discarded; \K keeps the marks out of what is replaced.
    marks = "|".join(_CLAUSE_MARKS)
    return Replace(Regex(rf"{_URL}(*SKIP)(*FAIL)|(?:{marks})++\K"), BOUNDARY)
