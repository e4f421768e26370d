"""The settings that all models share."""

from dataclasses import fields
from typing import Any, ClassVar

from transformers import PreTrainedConfig

from .errors import InputError

FORMAT_VERSION = 1


class QAMatchConfig(PreTrainedConfig):
    """The front end's settings. `docs/models.md` describes every field."""

    model_class: ClassVar[str]  # as "module.Class" within the checkpoint
    _auto_class = "AutoConfig"  # Saving then copies this code into the checkpoint.
    keys_to_ignore_at_inference: ClassVar[list[str]] = ["attentions"]

    format_version: int = FORMAT_VERSION
    vocab_size: int = 30522
    embedding_size: int = 300
    freeze_embeddings: bool = True
    rnn_type: str = "gru"
    hidden_size: int = 200
    dropout: float = 0.2
    embedding_dropout: float = 0.2
    max_text_length: int = 256
    positive_label: str | None = None
    pieces_per_word: float | None = None  # of the questions that the model was trained on
    common_words: str = ""  # and those questions' commonest words
    from_bundled: bool = (
        False  # Its weights go back to the bundled model's, whose terms then apply.
    )
    pad_token_id: int = 0
    cls_token_id: int | None = 101
    sep_token_id: int | None = 102

    def __post_init__(self, **kwargs: Any) -> None:
        super().__post_init__(**kwargs)
        if self.format_version > FORMAT_VERSION:
            raise InputError(
                f"This checkpoint has format version {self.format_version}, and this code reads "
                f"up to {FORMAT_VERSION}. Upgrade hf_qamatch."
            )
        self.check()
        # Saving would list only the Auto class that loaded the model, so the whole map is set here.
        module = type(self).__module__.rpartition(".")[2]
        self.auto_map = {
            "AutoConfig": f"{module}.{type(self).__name__}",
            "AutoModel": self.model_class,
            "AutoModelForSequenceClassification": self.model_class,
        }
        self.custom_pipelines = {
            "text-classification": {
                "impl": "pipeline_qamatch.QAMatchPipeline",
                "pt": ["AutoModelForSequenceClassification"],
            }
        }

    def check(self) -> None:
        """Raise a ValueError for settings that make no model."""
        self._require_counts("vocab_size", "embedding_size", "hidden_size", "max_text_length")
        self._require_choice("rnn_type", "gru", "lstm")
        for field in ("dropout", "embedding_dropout"):
            if not isinstance(value := getattr(self, field), int | float) or not 0 <= value < 1:
                raise InputError(f"{field} must be at least 0 and below 1, not {value!r}.")
        for switch in (setting.name for setting in fields(self) if setting.type is bool):
            if not isinstance(value := getattr(self, switch), bool):
                raise InputError(f"{switch} must be true or false, not {value!r}.")

    def _require_counts(self, *names: str, least: int = 1) -> None:
        for field in names:
            if not isinstance(value := getattr(self, field), int) or value < least:
                raise InputError(
                    f"{field} must be a whole number of at least {least}, not {value!r}."
                )

    def _require_choice(self, field: str, *choices: str) -> None:
        if (value := getattr(self, field)) not in choices:
            raise InputError(f"{field} must be one of {', '.join(choices)}, not {value!r}.")


class ExtendedConfig(QAMatchConfig):
    """What BGMN and OMM can add to their papers. By default it is all switched off."""

    pooled_states: bool = False
    word_overlap: bool = False
    alignment_size: int = 0
    thread_size: int = 0

    def check(self) -> None:
        super().check()
        self._require_counts("alignment_size", "thread_size", least=0)
