"""The commands and their options."""

import tomllib
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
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
    rank.add_argument(
        "--author",
        action="append",
        metavar="NAME",
        help="once for each answer, which makes them a thread in posting order; '' if unknown",
    )
    rank.add_argument("--asker", metavar="NAME", help="who wrote the question")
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

    predict = command("predict", "predicting:predict", "add labels and scores to a table of pairs")
    _data(predict, split=True)
    predict.add_argument(
        "--output",
        type=Path,
        required=True,
        help="a .csv, .tsv, .xlsx, .json, .jsonl or .parquet file",
    )
    predict.add_argument("--launched", action="store_true", help=SUPPRESS)  # by scripts/predict.py
    _threads(predict)
    _model(predict)

    evaluate = command("evaluate", "measuring:evaluate", "measure a model or a file of predictions")
    _data(evaluate, split=True, labels=True)
    source = evaluate.add_mutually_exclusive_group()
    source.add_argument(
        "--predictions", type=Path, metavar="FILE", help="the output of predict, or a SemEval run"
    )
    _threads(evaluate)
    _model(evaluate, source)
    _json(evaluate)

    compare = command("compare", "measuring:compare", "test whether two predictions really differ")
    _data(compare, split=True, labels=True)
    compare.add_argument("first", type=Path, metavar="FIRST", help="a file of predictions")
    compare.add_argument("second", type=Path, metavar="SECOND", help="another")
    _json(compare)

    train = command("train", "building:train", "train a model and write a checkpoint")
    _data(train, labels=True)
    _training(train)

    push = command("push", "sharing:push", "upload a checkpoint, or a corpus, to the Hub")
    push.add_argument("folder", metavar="DIR")
    push.add_argument("repo", metavar="ORG/NAME")
    push.add_argument("--corpus", help="DIR holds this corpus: push it as a Parquet dataset")
    _public(push)

    export = command("export", "sharing:export", "add the graphs that --backend onnx runs")
    export.add_argument("folder", metavar="DIR", nargs="?", help="a checkpoint, changed in place")
    export.add_argument("--model", help="a folder or Hub id; default: the bundled model")
    export.add_argument("--output", type=Path, metavar="DIR", help="a new folder for a copy")

    serve = command("serve", "serving:serve", "rank and label replies over HTTP")
    serve.add_argument("--host", default="127.0.0.1", help="default: only this machine")
    serve.add_argument("--port", type=int, default=8000, help="default: 8000")
    serve.add_argument("--api-key", metavar="KEY", help="default: $QAMATCH_API_KEY, or none")
    serve.add_argument("--max-queue", type=int, metavar="PAIRS", help="past it, requests get 429")
    _model(serve)

    command("corpora", "building:corpora", "list the known corpora and where to get them")
    args, extra = main.parse_known_args(arguments)
    if extra and args.handler == "scoring:rank":  # Its options may stand between its texts.
        return rank.parse_intermixed_args(arguments[1:])
    return main.parse_args(arguments)


def _training(train: ArgumentParser) -> None:
    train.add_argument("--output", type=Path, required=True, metavar="DIR", help="a new folder")
    train.add_argument("--arch", help="bgmn (the default), omm, or a comparison model")
    train.add_argument("--recipe", metavar="NAME|FILE", help="default: the architecture's own")
    train.add_argument("--vocabulary", help="an encoder, a GloVe or word2vec file, or 'jieba'")
    start = train.add_mutually_exclusive_group()
    start.add_argument("--base", metavar="MODEL", help="a checkpoint to train on from")
    start.add_argument("--from-scratch", action="store_true", help="not from the bundled model")
    _threads(train, default=None)
    train.add_argument(
        "--all-good", action="store_true", default=None, help="every answer is good: mine negatives"
    )
    train.add_argument("--teacher", metavar="MODEL", help="a cross-encoder to distil")
    train.add_argument(
        "--extra-data", action="append", default=[], metavar="DATA", help="more to train on"
    )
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
    train.add_argument("--push-to-hub", metavar="ORG/NAME", help="upload the model when done")
    _public(train)
    _json(train)


def _data(command: ArgumentParser, split: bool = False, labels: bool = False) -> None:
    command.add_argument("data", metavar="DATA", help="a table, a corpus or a Hub dataset id")
    command.add_argument("--corpus", help="which corpus DATA is, if its file names do not say")
    if split:
        command.add_argument("--split", help="default: the only one, or else test")
    command.add_argument(
        "--question-column", action="append", default=[], metavar="NAME", help="may repeat"
    )
    command.add_argument("--answer-column", metavar="NAME")
    command.add_argument("--encoding", help="of a text file; default: UTF-8")
    command.add_argument("--sheet", help="of a workbook that has pairs on several")
    command.set_defaults(label_column=None, order_column=None)
    if labels:
        command.add_argument("--label-column", metavar="NAME")
        command.add_argument("--positive-label", metavar="LABEL", help="the label of a good answer")


def _threads(command: ArgumentParser, default: bool | None = False) -> None:
    command.add_argument(
        "--threads",
        action="store_true",
        default=default,
        help="rows of one question_id are a thread",
    )
    command.add_argument("--order-column", metavar="NAME", help="posting order; default: row order")


def _public(command: ArgumentParser) -> None:
    command.add_argument("--public", action="store_true", help="allow a public repository")


def _model(command: ArgumentParser, group: Any = None) -> None:
    (group or command).add_argument(
        "--model", help="a folder or Hub id; default: the bundled model"
    )
    command.add_argument("--any-language", action="store_true", help="skip the language check")
    command.add_argument("--backend", choices=["torch", "onnx"], default="torch")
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
