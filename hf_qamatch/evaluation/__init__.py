"""Metrics: plain functions, and the same as `evaluate` modules."""

from typing import TYPE_CHECKING

from .._lazy import lazy_exports

if TYPE_CHECKING:
    from .classification import classification_metrics
    from .modules import ClassificationMetric, RankingMetric
    from .ranking import ranking_metrics

__all__ = ["ClassificationMetric", "RankingMetric", "classification_metrics", "ranking_metrics"]
__getattr__ = lazy_exports(
    __name__,
    {
        ".classification": ["classification_metrics"],
        ".modules": ["ClassificationMetric", "RankingMetric"],
        ".ranking": ["ranking_metrics"],
    },
)
