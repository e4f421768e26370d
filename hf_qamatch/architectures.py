"""The models by their `model_type`, which is also the name that `--arch` takes."""

from .models.modeling_bgmn import BGMNForSequenceClassification
from .models.modeling_omm import OMMForSequenceClassification
from .models.modeling_qamatch import QAMatchPreTrainedModel

ARCHITECTURES: dict[str, type[QAMatchPreTrainedModel]] = {
    "bgmn": BGMNForSequenceClassification,
    "omm": OMMForSequenceClassification,
}
