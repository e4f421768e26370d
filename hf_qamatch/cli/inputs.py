"""The data and the model that a command's options name."""

from argparse import Namespace
from typing import TYPE_CHECKING

from ..data.loading import choose_split, load_splits
from ..data.table import Columns, Table

if TYPE_CHECKING:
    from ..inference.matcher import Matcher


def splits_of(args: Namespace) -> dict[str, Table]:
    columns = Columns(args.question_column, args.answer_column, args.label_column)
    return load_splits(args.data, columns, args.corpus)


def table_of(args: Namespace) -> Table:
    table = choose_split(splits_of(args), args.split)
    table.pairs  # noqa: B018  # Bad rows are reported before the wait for a model.
    return table


def matcher_of(args: Namespace) -> "Matcher":
    from ..inference.matcher import Matcher

    return Matcher.from_pretrained(args.model, device=args.device)
