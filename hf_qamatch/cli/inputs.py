"""The data and the model that a command's options name."""

import logging
from argparse import Namespace
from typing import TYPE_CHECKING

from ..inference.matcher import Matcher
from ..models.errors import InputError

if TYPE_CHECKING:
    from ..data.columns import Columns
    from ..data.table import Table

logger = logging.getLogger(__name__)


def columns_of(args: Namespace) -> "Columns":
    from ..data.columns import Columns

    return Columns(args.question_column, args.answer_column, args.label_column, args.order_column)


def splits_of(args: Namespace, data: str | None = None) -> "dict[str, Table]":
    """DATA's splits, or those of other `data` in the same form."""
    from ..data.loading import load_splits

    options = {"encoding": args.encoding, "sheet": args.sheet}
    return load_splits(
        data or args.data, columns_of(args), None if data else args.corpus, **options
    )


def table_of(args: Namespace) -> "Table":
    from ..data.loading import choose_split

    table = choose_split(splits_of(args), args.split)
    table.pairs  # noqa: B018  # Bad rows are reported before the wait for a model.
    return table


def tell_thread_order(threads: bool, args: Namespace) -> None:
    if args.order_column and not threads:
        raise InputError("--order-column orders the replies of threads, so it needs --threads.")
    if threads and not args.order_column:
        logger.info("Row order is taken as posting order. --order-column names another.")


def matcher_of(args: Namespace) -> Matcher:
    matcher = Matcher.from_pretrained(args.model, backend=args.backend, device=args.device)
    if args.any_language:
        matcher.model.config.pieces_per_word = None
    return matcher
