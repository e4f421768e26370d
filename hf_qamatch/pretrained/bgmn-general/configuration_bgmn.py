"""BGMN's settings. The defaults are the paper's."""

from .configuration_qamatch import ExtendedConfig


class BGMNConfig(ExtendedConfig):
    """Bi-directional Gated Memory Network (Wu, Wang and Li, 2017). See `docs/models.md`."""

    model_type = "bgmn"
    model_class = "modeling_bgmn.BGMNForSequenceClassification"

    attention_size: int = 200
    classifier_size: int = 200
    direction: str = "both"
    gating: bool = True
    hops: int = 3

    def check(self) -> None:
        super().check()
        self._require_counts("attention_size", "classifier_size", "hops")
        self._require_choice("direction", "both", "question_to_answer", "answer_to_question")
