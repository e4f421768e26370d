"""The general model's tables in docs/accuracy.md and in its card, from the result files."""

import json

from hf_qamatch.evaluation.tables import markdown_table

from ..workspace import RESULTS
from .community import ROLES, SITES

Row = tuple[str, str, str]  # a title, and where its figure is in a model's results

HEADLINE: list[Row] = [
    ("Six sites' AUC, each pair alone", "six sites", "auc"),
    ("Six sites' AUC, as threads", "six sites threads", "auc"),
    ("Six sites' F1 of Good, each pair alone", "six sites", "f1"),
    ("Six sites' F1 of Good, as threads", "six sites threads", "f1"),
    ("ePQA AUC", "epqa", "auc"),
    ("FeedbackQA AUC", "feedbackqa", "auc"),
    ("SemEval-2016 AUC", "semeval2016", "auc"),
    ("Solved topics, top reply right, each pair alone", "solved_topics", "top_reply_right"),
    ("Solved topics, top reply right, as threads", "solved_topics threads", "top_reply_right"),
    ("Calibration error, the six sites together", "six sites", "pooled_calibration_error"),
    ("The same, as threads", "six sites threads", "pooled_calibration_error"),
    ("Calibration error, the mean of the six", "six sites", "calibration_error"),
]
BY_SITE: list[Row] = [
    (f"`{site}`{title}", site + suffix, "auc")
    for site in SITES
    for suffix, title in {"": "", " threads": ", as threads"}.items()
]
CHANGES = {
    "greeting": "a greeting",
    "thanks": '" Thanks!" at the end',
    "sign-off": "a sign-off with a name",
    "quote above": "the post before, quoted above",
    "quote below": "the post before, quoted below",
    "log": "40 lines of log before the text",
}
STEADINESS: list[Row] = [
    *((f"Decisions changed by {what}", "changed decisions", key) for key, what in CHANGES.items()),
    ("`best_sentence` finds an answer among three of chatter", "hidden answers", "best_sentence"),
    ("Such an answer is Good by itself", "hidden answers", "good alone"),
    ("In 300 words of chatter", "hidden answers", "good in 300 words"),
    ("In 5,000 words", "hidden answers", "good in 5000 words"),
    ("Those 5,000 words are Good without it", "hidden answers", "good, 5000 words of chatter"),
    ("A good reply outranks a good reply from another site", "other topics", "own answer first"),
    ("That other reply is Good", "other topics", "other's called good"),
    (
        "Askers' accepted answers found, as threads",
        "solved_topics threads",
        "askers' answers found",
    ),
    ("Other people's", "solved_topics threads", "others' answers found"),
]


def general_tables() -> dict[str, str]:
    models = json.loads((RESULTS / "general.json").read_text("utf-8"))

    def table(rows: list[Row]) -> str:
        cells = (
            [title, *(f"{100 * found[part][key]:.1f}" for found in models.values())]
            for title, part, key in rows
        )
        return markdown_table(["", *(f"`{name}`" for name in models)], cells)

    roles = models["bgmn-general"]["roles"]
    role_figures = [f"{100 * roles[key]:.0f}" for key in ("accuracy", *ROLES)]
    return {
        "general": table(HEADLINE),
        "sites": table(BY_SITE),
        "steadiness": table(STEADINESS),
        "roles": markdown_table(["Accuracy", *(f"`{role}`" for role in ROLES)], [role_figures]),
        "few labels": few_labels_table(),
    }


def few_labels_table() -> str:
    rows = []
    for site, runs in json.loads((RESULTS / "few-labels.json").read_text("utf-8")).items():
        changes = (
            f"{100 * runs[f'base_{key}']:.1f} to {100 * runs[f'result_{key}']:.1f}"
            for key in ("auc", "f1")
        )
        kept = f"{round(runs['kept_the_base'] * runs['splits'])} of {runs['splits']}"
        rows.append([f"`{site}`", f"{runs['rows']:.0f}", *changes, kept])
    return markdown_table(["", "Rows", "AUC", "F1 of Good", "The base was kept"], rows)
