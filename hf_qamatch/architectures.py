"""The models by their `model_type`, which is also the name that `--arch` takes."""

from .models.modeling_attentive import (
    AttentiveLSTMForSequenceClassification,
    BiLSTMAttentionForSequenceClassification,
)
from .models.modeling_bgmn import BGMNForSequenceClassification
from .models.modeling_bimpm import (
    BiMPMForSequenceClassification,
    BiMPMFullForSequenceClassification,
)
from .models.modeling_mult import MULTForSequenceClassification
from .models.modeling_omm import OMMForSequenceClassification
from .models.modeling_qamatch import QAMatchPreTrainedModel
from .models.modeling_siamese import (
    BiLSTMForSequenceClassification,
    MajorityForSequenceClassification,
    SCNNForSequenceClassification,
    SiameseLSTMForSequenceClassification,
)

ARCHITECTURES: dict[str, type[QAMatchPreTrainedModel]] = {
    model.config_class.model_type: model
    for model in (
        BGMNForSequenceClassification,
        OMMForSequenceClassification,
        MajorityForSequenceClassification,
        BiLSTMForSequenceClassification,
        BiLSTMAttentionForSequenceClassification,
        SiameseLSTMForSequenceClassification,
        SCNNForSequenceClassification,
        AttentiveLSTMForSequenceClassification,
        MULTForSequenceClassification,
        BiMPMFullForSequenceClassification,
        BiMPMForSequenceClassification,
    )
}
