"""Taking the earlier messages out of a reply.

A model's own cleaning keeps a quote that follows a colon or a link, as a forum's writer may have
led up to it. In a reply by mail, a quote is nearly always of the mail before.
"""

import re

LONGEST_ATTRIBUTION = 200  # characters of a line
QUOTE = re.compile(r"((?:\n>[^\n]*+)++)")
PROMPTS = re.compile(r"(?:\n>>> [^\n]*+|\n>From [^\n]*+)++")  # Python's, and an mbox's escape
LEADS_UP = re.compile(r"[:：]\Z")
# What shows that a line names a mail: an address, the time of sending, or "wrote" in some language.
SENT = re.compile(r"\b(?:19|20)\d\d.{0,40}\d:\d\d")
SENDER = re.compile(
    r"(?:@| at )[^<> ]+>|^(?:Quoting|Zitat von) |\b(?:wrote|writes|schrieb|écrit|escribió"
    r"|escreveu|scritto|schreef|skrev|napisał|писал|пишет)|写道|寫道"
)
# Outlook puts these lines above the earlier message, and marks none of it.
HEADERS = re.compile(
    r"\n(?:[-_]{5}[^\n]{0,80}\n++)?"
    r"\*?(?:From|Von|De|Da|Van|Från|Fra|Od|От|发件人|差出人) ?[:：].*\n"
    r"\*?(?:Sent|Gesendet|Envoyé|Enviad[oa](?: el| em)?|Inviato|Verzonden|Skickat|Sendt|Wysłano"
    r"|Отправлено|发送时间|送信日時) ?[:：]"
)


def without_quotes(text: str) -> str:
    """A quote that the writer leads up to stays, and so does a text that is nothing else."""
    headers = HEADERS.search(text)
    parts = QUOTE.split("\n" + text[: headers.start() if headers else None])
    kept = []
    for before, quote in zip(parts[::2], parts[1::2], strict=False):
        lines = before.rstrip().split("\n")
        attribution = _attribution_lines(lines)
        if PROMPTS.fullmatch(quote) or (not attribution and LEADS_UP.search(lines[-1])):
            kept.append(before + quote)
        else:
            kept.append("\n".join(lines[: len(lines) - attribution]).rstrip() + "\n")
    return re.sub(r"\n{3,}", "\n\n", "".join(kept) + parts[-1]).strip() or text


def _attribution_lines(lines: list[str]) -> int:
    """How many of the last lines say whose quote follows. A long attribution is wrapped."""
    last = lines[-1]
    if len(last) > LONGEST_ATTRIBUTION or not LEADS_UP.search(last):
        return 0
    if SENT.search(last):
        return 1
    above = lines[-2][:LONGEST_ATTRIBUTION] if len(lines) > 1 else ""
    if not SENDER.search(last):
        return 0
    return 2 if SENT.search(above) else 1
