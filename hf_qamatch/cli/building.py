"""train and corpora."""

from argparse import Namespace

from ..models.errors import InputError
from ..training.recipe import Recipe, load_recipe, recipe_names
from .inputs import splits_of, tell_thread_order
from .printing import print_json, print_table, print_training

OVERRIDES = ("vocabulary", "seed", "max_steps", "positive_label", "teacher", "threads", "all_good")


def train(args: Namespace) -> None:
    arch = args.arch or "bgmn"
    if args.recipe or arch in recipe_names():
        recipe = load_recipe(args.recipe or arch)
    else:
        recipe = Recipe(arch=arch)
    if args.public and not args.push_to_hub:
        raise InputError("--public needs --push-to-hub.")
    splits, extra = splits_of(args), [splits_of(args, data) for data in args.extra_data]

    from ..hub import push
    from ..processes import end_processes, processes
    from ..training import run
    from ..training.fit.starting_point import for_architecture, for_base

    if args.base:
        recipe = for_base(recipe, args.base)
    options = {name: value for name in OVERRIDES if (value := getattr(args, name)) is not None}
    options |= {"base": None} if args.from_scratch else {}
    recipe = for_architecture(recipe, args.arch or recipe.arch).changed(dict(args.set) | options)
    tell_thread_order(recipe.threads, args)
    if args.push_to_hub:  # A refusal should come before the training.
        push.check_destination(args.push_to_hub, args.public)
    summary = run.train(splits, args.output, recipe, extra=extra, search=args.search)
    is_main = processes().is_main_process
    end_processes()
    if not is_main:
        return
    if args.json:
        print_json(summary)
    else:
        print_training(summary, args.output)
    if args.push_to_hub:
        from .sharing import tell_pushed

        tell_pushed(push.push_model(args.output, args.push_to_hub, args.public))


def corpora(args: Namespace) -> None:
    from ..data.corpora import CORPORA

    print_table([(name, corpus.HOME, corpus.TERMS) for name, corpus in CORPORA.items()])
