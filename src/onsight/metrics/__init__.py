"""BLEU, METEOR, TER and chrF, with confidence intervals and significance tests."""

from onsight.metrics.evaluation import evaluate
from onsight.metrics.meteor.scorer import Meteor
from onsight.metrics.metric import Metric
from onsight.metrics.results import Evaluation, Score, SystemResult
from onsight.metrics.standard import Bleu, Chrf, Ter

__all__ = [
    "Bleu",
    "Chrf",
    "Evaluation",
    "Meteor",
    "Metric",
    "Score",
    "SystemResult",
    "Ter",
    "evaluate",
]
