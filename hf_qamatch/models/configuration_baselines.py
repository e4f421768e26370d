"""Settings of the models that the two papers compare with. `docs/models.md` describes them."""

from .configuration_qamatch import QAMatchConfig


class BaselineConfig(QAMatchConfig):
    rnn_type: str = "lstm"
    classifier_size: int = 200

    def check(self) -> None:
        super().check()
        self._require_counts("classifier_size")


class MajorityConfig(QAMatchConfig):
    model_type = "majority"
    model_class = "modeling_siamese.MajorityForSequenceClassification"


class BiLSTMConfig(BaselineConfig):
    model_type = "bilstm"
    model_class = "modeling_siamese.BiLSTMForSequenceClassification"


class SiameseLSTMConfig(BaselineConfig):
    model_type = "siamese-lstm"
    model_class = "modeling_siamese.SiameseLSTMForSequenceClassification"


class SCNNConfig(QAMatchConfig):
    model_type = "scnn"
    model_class = "modeling_siamese.SCNNForSequenceClassification"


class BiLSTMAttentionConfig(BaselineConfig):
    model_type = "bilstm-attention"
    model_class = "modeling_attentive.BiLSTMAttentionForSequenceClassification"


class AttentiveLSTMConfig(BaselineConfig):
    model_type = "attentive-lstm"
    model_class = "modeling_attentive.AttentiveLSTMForSequenceClassification"


class MULTConfig(BaselineConfig):
    model_type = "mult"
    model_class = "modeling_mult.MULTForSequenceClassification"


class BiMPMConfig(BaselineConfig):
    """With all four matching strategies."""

    model_type = "bimpm"
    model_class = "modeling_bimpm.BiMPMForSequenceClassification"

    hidden_size: int = 100
    perspectives: int = 20

    def check(self) -> None:
        super().check()
        self._require_counts("perspectives")


class BiMPMFullConfig(BiMPMConfig):
    """With full matching alone."""

    model_type = "bimpm-full"
    model_class = "modeling_bimpm.BiMPMFullForSequenceClassification"
