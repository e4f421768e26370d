"""The commands and their options."""

import tomllib
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import __version__


def parse(arguments: Sequence[str]) -> Namespace:
    main = ArgumentParser("qamatch", description="Tell which replies really answer a question.")
    main.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = main.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, handler: str, summary: str) -> ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary.capitalize() + ".")
        added.set_defaults(handler=handler)
        return added

    rank = command("rank", "scoring:rank", "order a question's replies, best first")
    rank.add_argument("question", metavar="QUESTION")
    rank.add_argument("answers", metavar="ANSWER", nargs="*")
    rank.add_argument("--top-k", type=int, metavar="K", help="print only the best K")
    _model(rank)
    _json(rank)

    explain = command(
        "explain", "scoring:explain", "show the words and the sentence that weigh most"
    )
    explain.add_argument("question", metavar="QUESTION")
    explain.add_argument("answer", metavar="ANSWER")
    explain.add_argument("--html", type=Path, metavar="FILE", help="also write a page")
    _model(explain)
    _json(explain)

    predict = command("predict", "scoring:predict", "add labels and scores to a table of pairs")
    _data(predict, split=True)
    predict.add_argument(
        "--output", type=Path, required=True, help="a .csv, .tsv, .json, .jsonl or .parquet file"
    )
    _model(predict)

    evaluate = command("evaluate", "measuring:evaluate", "measure a model or a file of predictions")
    _data(evaluate, split=True, labels=True)
    source = evaluate.add_mutually_exclusive_group()
    source.add_argument(
        "--predictions", type=Path, metavar="FILE", help="the output of predict, or a SemEval run"
    )
    _model(evaluate, source)
    _json(evaluate)

    compare = command("compare", "measuring:compare", "test whether two predictions really differ")
    _data(compare, split=True, labels=True)
    compare.add_argument("first", type=Path, metavar="FIRST", help="a file of predictions")
    compare.add_argument("second", type=Path, metavar="SECOND", help="another")
    _json(compare)

    train = command("train", "building:train", "train a model and write a checkpoint")
    _data(train, labels=True)
    train.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new folder")
    train.add_argument("--arch", help="bgmn (the default), omm, or a comparison model")
    train.add_argument("--recipe", metavar="NAME|FILE", help="default: the architecture's own")
    train.add_argument("--vocabulary", help="an encoder, a GloVe or word2vec file, or 'jieba'")
    train.add_argument("--seed", type=int)
    train.add_argument("--max-steps", type=int, metavar="N", help="stop after N optimiser steps")
    train.add_argument(
        "--set",
        type=_setting,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change the recipe, as in epochs=5 or model.hops=2; may repeat",
    )
    train.add_argument(
        "--search",
        type=int,
        nargs="?",
        const=True,
        default=False,
        metavar="N",
        help="try the recipe's grid, or N points of it, and keep the best model",
    )
    _json(train)

    command("corpora", "building:corpora", "list the known corpora and where to get them")
    args, extra = main.parse_known_args(arguments)
    if extra and args.handler == "scoring:rank":  # Its options may stand between its texts.
        return rank.parse_intermixed_args(arguments[1:])
    return main.parse_args(arguments)


def _data(command: ArgumentParser, split: bool = False, labels: bool = False) -> None:
    command.add_argument("data", metavar="DATA", help="a table, a corpus or a Hub dataset id")
    command.add_argument("--corpus", help="which corpus DATA is, if its file names do not say")
    if split:
        command.add_argument("--split", help="default: the only one, or else test")
    command.add_argument(
        "--question-column", action="append", default=[], metavar="NAME", help="may repeat"
    )
    command.add_argument("--answer-column", metavar="NAME")
    command.set_defaults(label_column=None)
    if labels:
        command.add_argument("--label-column", metavar="NAME")
        command.add_argument("--positive-label", metavar="LABEL", help="the label of a good answer")


def _model(command: ArgumentParser, group: Any = None) -> None:
    (group or command).add_argument(
        "--model", help="a folder or Hub id; default: the bundled model"
    )
    command.add_argument("--device", default="cpu", help="a torch device; default: cpu")


def _json(command: ArgumentParser) -> None:
    command.add_argument("--json", action="store_true", help="print JSON")


def _setting(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    try:
        spelled = value.lower() if value in ("True", "False") else value
        return key.strip(), tomllib.loads(f"value = {spelled}")["value"]
    except tomllib.TOMLDecodeError:
        return key.strip(), value  # A bare word is text.
