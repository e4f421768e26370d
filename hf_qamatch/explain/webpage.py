"""Explanations as HTML, with no script and nothing to fetch. All of the users' text is escaped."""

from html import escape

from .findings import Findings
from .shading import Shaded, sentence_rows, verdict, view_rows

# The colours are translucent, so they suit light and dark notebooks alike.
STYLE = """
.qamatch { font: 16px/1.6 system-ui, sans-serif; max-width: 56em; overflow-wrap: anywhere }
.qamatch p { margin: .3em 0 }
.qamatch table { border-collapse: collapse; margin: 1em 0 }
.qamatch caption { text-align: left; font-size: 85%; opacity: .7; white-space: nowrap }
.qamatch th, .qamatch td { padding: .15em .6em; text-align: left; vertical-align: top }
.qamatch th { font-weight: normal; white-space: nowrap }
.qamatch span { border-radius: 3px }
"""


def figure(explanation: Findings) -> str:
    """A fragment, for a notebook or a larger page."""
    facts = {"Question": explanation.question, "Answer": explanation.answer}
    facts["Label"] = verdict(explanation)
    if explanation.best_sentence:
        facts["Best sentence"] = explanation.best_sentence.text
    header = "".join(f"<p><b>{name}:</b> {escape(text)}</p>" for name, text in facts.items())
    sentences = "".join(
        f'<tr><th style="background: rgba(230, 60, 50, {0.8 * weight:.2f})">{weight:.2f}</th>'
        f"<td>{_words(runs)}</td></tr>"
        for weight, runs in sentence_rows(explanation)
    )
    views = "".join(
        f"<tr><th>{title}</th><td>{_words(runs)}</td></tr>"
        for title, runs in view_rows(explanation)
    )
    return (
        f'<style>{STYLE}</style><div class="qamatch">{header}'
        f"<table><caption>Sentences in red, words in blue</caption>{sentences}</table>"
        f"<table><caption>Each pass of attention</caption>{views}</table></div>"
    )


def page(explanation: Findings) -> str:
    return (
        '<!doctype html>\n<html><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<title>qamatch explanation</title></head><body style="margin: 1.2em">'
        f"{figure(explanation)}</body></html>\n"
    )


def _words(runs: Shaded) -> str:
    return "".join(
        f'<span style="background: rgba(40, 120, 255, {0.6 * strength:.2f})">{escape(text)}</span>'
        if strength
        else escape(text)
        for text, strength in runs
    )
