"""What a post itself says: rules that take out markup, quoted messages, signatures and logs.

The rules are the first steps of a checkpoint's `tokenizer.json`, so whatever uses that tokenizer
cleans in the same way, and offsets point at the user's own characters. `clean` runs the same rules
on Python's `re`, which is many times faster. So the patterns keep to the syntax that `re` and
Oniguruma share, and each takes time in proportion to the text.

A checkpoint is recognised by its rules. If they change, its own must stay here too.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from tokenizers import Regex
from tokenizers.normalizers import Replace

ANY = r"[\s\S]"
START, END = r"\A", rf"(?!{ANY})"
LINE_START, LINE_END = r"(?<![^\n])", r"(?![^\n])"
CODE_KEPT = 160  # characters of a block of code


@dataclass(frozen=True)
class Rule:
    """Each case is what must come first and stays, and then what is replaced."""

    signs: Sequence[str]  # A text with none of these cannot match.
    cases: Sequence[tuple[str, str]]
    replacement: str = ""

    @property
    def pattern(self) -> str:
        """For the tokenizer's normalizer."""
        return "|".join(
            rf"(?:{kept})\K(?:{gone})" if kept else f"(?:{gone})" for kept, gone in self.cases
        )

    @cached_property
    def apply(self) -> Callable[[str], str]:
        cases = (f"({kept})(?:{gone})" if kept else gone for kept, gone in self.cases)
        compiled = re.compile("|".join(cases))
        groups = "".join(rf"\g<{number + 1}>" for number in range(compiled.groups))
        return partial(compiled.sub, groups + self.replacement)


def _rule(signs: Sequence[str], pattern: str, replacement: str = "") -> Rule:
    return Rule(signs, [("", pattern)], replacement)


def _any_case(words: str) -> str:
    """Spelled out, because the two engines fold a few letters differently."""
    return "(?:" + "".join(f"[{c}{c.upper()}]" if c.isalpha() else c for c in words) + ")"


def _element(name: str, attributes: str = r"(?![a-z])") -> str:
    """An element with its content. It ends before another of its name, so nothing is read twice."""
    return rf"{_OPEN}{name}{attributes}(?:[^<]++|<(?!/?{name}(?![a-z])))*+</{name}>"


def _tag(names: str) -> str:
    """Only real HTML counts as a tag, so `a<b and c>d` and `vector<int>` stay as they are."""
    return rf"{_OPEN}/?{_any_case(names)}(?:[ \n][^<>=]*+=[^<>]*+|[ \n]*+/?)>"


_OPEN = "<(?<!`<)"  # After a backtick, a tag is what the text is about.
_ATTRIBUTES = r"[^<>]{0,200}?"
_HIDDEN = [
    *map(_element, ("head", "style", "script", "svg")),
    r"<!--(?:[^<-]++|<(?!!--)|-(?!->))*+-->",
    rf"<!{_any_case('doctype')}[^<>]*+>",
    _element("div", ' class="meta"'),  # Discourse's name and size of a picture
    _element("aside", ' class="quote'),
]
_REST_OF_MAIL = (
    rf"<(?:div|pre) {_ATTRIBUTES}"
    rf"(?:gmail_signature|moz-signature|divRplyFwdMsg|yahoo_quoted){ANY}*+"
)
_BLOCKQUOTE = _element("blockquote")
_TAGS_BETWEEN = r"(?>(?:[ \n]|</?(?:a|b|br|div|em|i|p|strong)(?: [^<>]{0,200})?/?>){0,12})"
_SAID = "(?:wrote|said|writes)"
# A quote that the writer leads up to, as with "The manual says:", is part of the answer.
_LEAD = (
    r"(?::(?<!wrote:)(?<!said:)(?<!writes:)| (?:this|following|docs|documentation|says|run|try))"
)
_QUOTED_LINES = r"(?!>>> |>[0-9=])(?:[ ]{0,3}(?:>|&gt;)[^\n]*+\n?)++"  # no prompt, and no "over"
_ATTRIBUTION = rf"On [^\n]{{4,160}}?(?:\n[^\n]{{0,80}}?)?wrote:[ ]*+{LINE_END}"
_DATED = r"(?=On [^\n]{0,40}?(?:[0-9]|day))"
_CLOCK = "[0-9]{2}:[0-9]{2}:[0-9]{2}"
_DATE = "(?:[0-9]{2,4}[-/.][0-9]{2}[-/.][0-9]{2,4}[T ]|[A-Z][a-z]{2} [ 0-9]?[0-9] )"
_LOG_STARTS = [
    rf"\[?{_DATE}{_CLOCK}",
    rf"\[{_CLOCK}|{_CLOCK}[.,][0-9]{{3}}|\[ *+[0-9]++\.[0-9]++\]",
    r"\[?(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL|npm ERR!)(?![A-Za-z])",
    r'at [A-Za-z0-9_$.<>]++ ?\(|#[0-9]++ ++0x|File "[^\n"]++", line [^\n]*+\n  ',  # stack traces
]
_LOG_LINE = rf"[ \t]*+(?:{'|'.join(_LOG_STARTS)})[^\n]*+"
_LOG = rf"{_LOG_LINE}\n{_LOG_LINE}(?:\n{_LOG_LINE})++"
_NAME = r"[A-Z][A-Za-z.'-]*+(?: [A-Z][A-Za-z.'-]*+){0,3},?"
_FAREWELL = r"(?:(?:[A-Za-z]++ ){0,3}(?:[Rr]egards|[Ss]incerely)|Cheers|Best wishes),?[ ]*+\n++"
_FEW_LINES = rf"(?=(?>(?:[^\n]{{0,100}}\n){{0,12}}[^\n]{{0,100}}){END}){ANY}*+"  # up to the end
_REST_OF_LINK = r"(?:[!#-'*-;=?-{}~]*[A-Za-z0-9/=])?"  # without the punctuation that trails it
_QUOTE = _any_case("quote")
_START_OF_CODE = rf"```(?>(?:(?!```){ANY}){{0,{CODE_KEPT}}})"
_REST_OF_CODE = r"(?:[^`]++|`(?!``))*+```"
_BLOCK_TAGS = (
    "article|aside|blockquote|body|br|center|dd|details|div|dl|dt|h1|h2|h3|h4|h5|h6|header|hr|html|li|ol|p"
    "|summary|table|tbody|td|th|thead|tr|ul"
)
_INLINE_TAGS = (
    "a|b|code|del|em|embed|font|i|iframe|img|kbd|meta|o:p|object|param|s|span|strike|strong|sub"
    "|sup|u"
)
_EMOJI = "[©®™\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff]"

_HTML = [
    _rule(["<"], "|".join(_HIDDEN), "\n"),
    _rule(["onebox"], _element("aside", ' class="onebox'), " http "),  # a link's preview
    _rule(["gmail_signature", "moz-", "divRply", "yahoo_"], _REST_OF_MAIL),
    _rule(  # "NAME said", and the quote
        ["<blockquote"],
        rf"<em><p>[^<>]{{0,80}}(?:<a [^<>]{{0,200}}>{_SAID}</a>)?</p></em> ?{_BLOCKQUOTE}",
    ),
    Rule(
        ["<blockquote"],
        [
            (rf"{START}{_TAGS_BETWEEN}{_BLOCKQUOTE}{_TAGS_BETWEEN}{END}", ""),  # all that is said
            (rf"(?:{_LEAD}|</a>){_TAGS_BETWEEN}{_BLOCKQUOTE}", ""),
            ("", _BLOCKQUOTE),
        ],
        "\n>\n",  # An empty quote, so that what follows is known to be the writer's own.
    ),
    _rule(["<pre", "</pre>"], r"</?pre(?: [^<>]*+)?>", "\n```\n"),
    _rule(["<"], _tag(_BLOCK_TAGS), "\n"),
    _rule(["<"], _tag(_INLINE_TAGS), " "),
]
_MESSAGES = [
    _rule(["[/quote]", "[/QUOTE]"], rf"\[{_QUOTE}(?:[^\[]++|\[(?!/?{_QUOTE}))*+\[/{_QUOTE}\]"),
    # Below "On Monday, NAME wrote:", a quote without marks runs to the end.
    _rule(["wrote:"], rf"(?<=[^\n]\n)\n*+{_DATED}{_ATTRIBUTION}[ \n]*+(?!>|&gt;){ANY}*+"),
    _rule(["wrote:"], rf"{LINE_START}{_ATTRIBUTION}"),
    _rule(
        ["--", "From:"],
        rf"\n(?:-{{2,9}} ?{_any_case('original message|forwarded message')}"
        rf"|From: [^\n]*+\n++(?:Sent|Date): [^\n]*+\n++(?:To|Subject): ){ANY}*+",
    ),
    Rule(
        [">", "&gt;", "```"],
        [
            (rf"{START}\n*+{_QUOTED_LINES}[ \n]*+{END}", ""),
            (rf"(?:{_LEAD}|https?://(?>[!-~]{{1,200}}))[ ]*+\n++{_QUOTED_LINES}", ""),
            (f"```{_REST_OF_CODE}", ""),  # There, ">" is a prompt.
            ("", LINE_START + _QUOTED_LINES),
        ],
        "\n",
    ),
    _rule(["\n>\n"], r"\n>(?=\n)"),
    _rule(["\n--"], rf"\n--(?: \n|\n(?={_NAME}{LINE_END}|Sent from )){_FEW_LINES}"),
    _rule(
        ["egards", "incerely", "Cheers", "wishes"],
        rf"\n{_FAREWELL}(?={_NAME}{LINE_END}){_FEW_LINES}",
    ),
    _rule(["Sent from ", "Get Outlook"], r"\n(?:Sent from my|Get Outlook for) [^\n]{1,40}"),
]
_CODE_AND_LINKS = [
    _rule(["\n"], START + _LOG, "\nlog"),
    _rule(["\n"], rf"\n{_LOG}", "\nlog"),
    Rule(["```"], [(_START_OF_CODE, _REST_OF_CODE)], "\n"),
    _rule(["!["], r"!\[[^\[\]]*+\]\([^ ()]*+\)", " "),  # a picture
    _rule(["]("], r"\]\([^ ()]*+\)", " "),  # A link's words stay, as they do in HTML.
    Rule(["://"], [(r"://[A-Za-z0-9.-]*+", _REST_OF_LINK)], " "),  # Of a bare one, the host.
    _rule(["<@"], r"<@[A-Z0-9!&]++(?:\|[^<>]*+)?>", "@user"),  # Slack's and Discord's mentions
    _rule(["**", "--", "==", "__"], r"\*\*++|---++|===++|___++", " "),
]
_EMOJI_RULE = _rule([], f"{_EMOJI}++", " ☺ ")  # The word that one touches would be unknown too.
RULES = [_rule(["\r"], r"\r\n?", "\n"), *_HTML, *_MESSAGES, *_CODE_AND_LINKS]
_SIGNS = [(sign, rule) for rule in RULES for sign in rule.signs]
_MARKUP = re.compile(r"[\n\r<>\]`*=_:&]")  # Most replies have nothing that any rule looks for.


def normalizer_steps() -> list[Replace]:
    return [Replace(Regex(rule.pattern), rule.replacement) for rule in [*RULES, _EMOJI_RULE]]


def clean(text: str) -> str:
    applied = None
    may_match = _MARKUP.search(text) or "--" in text
    for sign, rule in _SIGNS if may_match else ():
        if sign in text and rule is not applied:
            text, applied = rule.apply(text), rule
    return text if text.isascii() else _EMOJI_RULE.apply(text)
