"""One progress bar on stderr, in place of `Trainer`'s log lines."""

from collections.abc import Iterator
from contextlib import contextmanager

from transformers import ProgressCallback, Trainer, TrainerControl, TrainerState, TrainingArguments

from ..evaluation.tables import METRIC_NAMES


class Bar(ProgressCallback):
    """Shows the latest held-out figures beside the bar."""

    def on_log(
        self,
        args: TrainingArguments,
        state: TrainerState,
        control: TrainerControl,
        logs: dict[str, float] | None = None,
        **_: object,
    ) -> None:
        figures = {name.removeprefix("eval_"): value for name, value in (logs or {}).items()}
        shown = {title: figures[name] for name, title in METRIC_NAMES.items() if name in figures}
        if shown and self.training_bar is not None:
            self.training_bar.set_postfix(shown)

    @contextmanager
    def closing(self) -> Iterator[None]:
        """An error must not be printed into the bar."""
        try:
            yield
        finally:
            if self.training_bar is not None:
                self.training_bar.close()


def use_own_bar(trainer: Trainer) -> Bar:
    bar = Bar()
    trainer.remove_callback(ProgressCallback)
    trainer.add_callback(bar)
    return bar
