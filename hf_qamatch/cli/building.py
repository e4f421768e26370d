"""train and corpora."""

import gc
from argparse import Namespace

from ..training.recipe import Recipe, load_recipe, recipe_names
from .inputs import splits_of
from .printing import print_json, print_metrics, print_table


def train(args: Namespace) -> None:
    arch = args.arch or "bgmn"
    if args.recipe or arch in recipe_names():
        recipe = load_recipe(args.recipe or arch)
    else:
        recipe = Recipe(arch=arch)
    splits = splits_of(args)

    from accelerate import PartialState

    from ..training import run
    from ..training.setup import for_architecture

    names = ("vocabulary", "seed", "max_steps", "positive_label")
    options = {name: value for name in names if (value := getattr(args, name)) is not None}
    recipe = for_architecture(recipe, args.arch or recipe.arch).changed(dict(args.set) | options)
    summary = run.train(splits, args.output, recipe, search=args.search)
    processes = PartialState()
    # A process group that is still alive when Python exits can abort the process, and it lives on
    # in the finished trainer until that is collected.
    gc.collect()
    processes.destroy_process_group()
    if not processes.is_main_process:
        return
    if args.json:
        print_json(summary)
    else:
        print(f"Wrote {args.output}. On dev:\n")
        print_metrics(summary["dev"])


def corpora(args: Namespace) -> None:
    from ..data.corpora import CORPORA

    print_table([(name, corpus.HOME, corpus.TERMS) for name, corpus in CORPORA.items()])
