"""rank and explain."""

import os
import sys
from argparse import Namespace
from dataclasses import asdict

from ..explain.terminal import explanation_text
from ..models.errors import InputError
from .inputs import matcher_of
from .printing import print_json, print_table


def rank(args: Namespace) -> None:
    thread = {"asker": args.asker, "authors": args.author or None}
    ranked = matcher_of(args).rank(args.question, args.answers, args.top_k, **thread)
    if args.json:
        print_json([asdict(answer) for answer in ranked])
    else:
        print_table([(f"{answer.score:.3f}", answer.label, answer.text) for answer in ranked])


def explain(args: Namespace) -> None:
    if args.html and args.html.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"--html takes a file that ends in .html, not {args.html.name}.")
    explanation = matcher_of(args).explain(args.question, args.answer)
    if args.html:
        args.html.write_text(explanation.to_html(), "utf-8")
    if args.json:
        print_json(asdict(explanation))
    else:
        print(explanation_text(explanation, sys.stdout.isatty() and not os.environ.get("NO_COLOR")))
