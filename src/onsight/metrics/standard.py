"""BLEU, TER and chrF: sacrebleu counts each sentence, and NumPy scores many sums at once.

sacrebleu is imported when a metric is made, so that METEOR alone starts quickly.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from onsight.metrics.edits import edits_without_shifts
from onsight.metrics.language import language_code
from onsight.metrics.metric import Floats, Lines, Metric, ratio

# Written without spaces. sacrebleu's own choice for Japanese needs MeCab and a dictionary.
_UNSPACED_TOKENIZERS = {"zh": "zh", "ja": "char"}


class _SacrebleuMetric(Metric):
    _metric: Any
    _width: int

    def statistics(self, runs: Sequence[Lines], references: Sequence[Lines]) -> Floats:
        # These are the calls of sacrebleu's own significance tests; no public one gives counts.
        # Going sentence by sentence keeps one reference's n-grams in memory, not a corpus's.
        metric = self._metric
        counts = np.empty((len(runs), len(references[0]), self._width))
        sentences = zip(zip(*runs, strict=True), zip(*references, strict=True), strict=True)
        for number, (outputs, wanted) in enumerate(sentences):
            [prepared] = metric._cache_references([[line] for line in wanted])
            distinct = {
                line: self._count(metric._preprocess_segment(line), prepared)
                for line in set(outputs)
            }
            counts[:, number] = [distinct[line] for line in outputs]
        return counts

    def _count(self, line: str, prepared: dict[str, Any]) -> Sequence[float]:
        counts: list[float] = self._metric._compute_segment_statistics(line, prepared)
        return counts

    def signature(self, reference_count: int) -> str:
        self._metric.num_refs = reference_count
        return str(self._metric.get_signature())


class Bleu(_SacrebleuMetric):
    """Counts: output length, reference length, 4 n-gram matches, 4 n-gram totals."""

    _width = 10

    def __init__(self, lang: str, *, tokenized: bool = False) -> None:
        from sacrebleu.metrics.bleu import BLEU

        tokenizer = _UNSPACED_TOKENIZERS.get(language_code(lang), "13a")
        self._metric = BLEU(tokenize="none" if tokenized else tokenizer, lowercase=tokenized)

    def score(self, totals: Floats) -> Floats:
        matches, ngrams = totals[..., 2:6], totals[..., 6:]
        # The k-th order without a match counts as 1 / 2^k of a match.
        smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
        precision = ratio(smoothed, ngrams).prod(axis=-1) ** 0.25
        brevity = np.exp(np.minimum(0, 1 - ratio(totals[..., 1], totals[..., 0])))
        return np.where(matches[..., 0] > 0, 100 * brevity * precision, 0)


class Ter(_SacrebleuMetric):
    """Counts: edits, mean reference length. As in sacrebleu, case is ignored unless asked for."""

    lower_is_better = True
    _width = 2

    def __init__(self, lang: str, *, tokenized: bool = False, cased: bool = False) -> None:
        from sacrebleu.metrics.ter import TER

        split = language_code(lang) in _UNSPACED_TOKENIZERS and not tokenized
        self._metric = TER(normalized=split, asian_support=split, case_sensitive=cased)

    def _count(self, line: str, prepared: dict[str, Any]) -> Sequence[float]:
        from sacrebleu.metrics.lib_ter import translation_edit_rate

        output, references = line.split(), prepared["ref_words"]
        edits = []
        for reference in references:
            plain = edits_without_shifts(output, reference)
            edits.append(translation_edit_rate(output, reference)[0] if plain is None else plain)
        return min(edits), sum(map(len, references)) / len(references)

    def score(self, totals: Floats) -> Floats:
        edits, length = totals[..., 0], totals[..., 1]
        return 100 * np.where(length > 0, ratio(edits, length), edits > 0)


class Chrf(_SacrebleuMetric):
    """Counts: output n-grams, reference n-grams and matches, for each of 6 orders."""

    _width = 18

    def __init__(self, *, tokenized: bool = False) -> None:
        from sacrebleu.metrics.chrf import CHRF

        self._metric = CHRF(lowercase=tokenized)

    def score(self, totals: Floats) -> Floats:
        output, reference, matches = totals[..., 0::3], totals[..., 1::3], totals[..., 2::3]
        orders = ((output > 0) & (reference > 0)).sum(axis=-1)
        precision = ratio(ratio(matches, output).sum(axis=-1), orders)
        recall = ratio(ratio(matches, reference).sum(axis=-1), orders)
        weight = self._metric.beta**2
        return 100 * ratio((1 + weight) * precision * recall, weight * precision + recall)
