"""BLEU, TER and chrF: sacrebleu counts each sentence, and its formulas are restated for arrays.

sacrebleu is imported when a metric is made, so that METEOR alone starts quickly.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from onsight.metrics.edits import edits_without_shifts
from onsight.metrics.language import scored_language
from onsight.metrics.metric import Counts, Lines, Metric, Number, by_sentence, ratio

# Written without spaces. sacrebleu's own choice for Japanese needs MeCab and a dictionary.
_UNSPACED_TOKENIZERS = {"zh": "zh", "ja": "char"}


class _SacrebleuMetric(Metric):
    _metric: Any

    def count(self, runs: Sequence[Lines], references: Sequence[Lines]) -> Iterator[list[Counts]]:
        # These are the calls of sacrebleu's own significance tests; no public one gives counts.
        # Going sentence by sentence keeps one reference's n-grams in memory, not a corpus's.
        metric = self._metric
        for outputs, wanted in by_sentence(runs, references):
            [prepared] = metric._cache_references([[line] for line in wanted])
            distinct = {
                line: self._count_line(metric._preprocess_segment(line), prepared)
                for line in set(outputs)
            }
            yield [distinct[line] for line in outputs]

    def _count_line(self, line: str, prepared: dict[str, Any]) -> Counts:
        counts: list[float] = self._metric._compute_segment_statistics(line, prepared)
        return counts

    def signature(self, reference_count: int) -> str:
        self._metric.num_refs = reference_count
        return str(self._metric.get_signature())


class Bleu(_SacrebleuMetric):
    """Counts: output length, reference length, 4 n-gram matches, 4 n-gram totals."""

    width = 10

    def __init__(self, lang: str, *, tokenized: bool = False) -> None:
        from sacrebleu.metrics.bleu import BLEU

        tokenizer = _UNSPACED_TOKENIZERS.get(scored_language(lang), "13a")
        self._metric = BLEU(tokenize="none" if tokenized else tokenizer, lowercase=tokenized)

    def formula(self, totals: Sequence[Number]) -> Number:
        length, reference_length, matched_words = totals[:3]
        product, smoothing = ratio(matched_words, totals[6]), 0 * length + 1
        for matches, ngrams in zip(totals[3:6], totals[7:], strict=True):
            # The k-th order without a match counts as 1 / 2^k of a match.
            smoothing = smoothing / (1 + (matches == 0))
            product = product * ratio(matches + smoothing * (matches == 0), ngrams)
        shortfall = ratio(reference_length - length, length) * (length < reference_length)
        score: Number = 100 * math.e**-shortfall * product**0.25
        return score


class Ter(_SacrebleuMetric):
    """Counts: edits, mean reference length. As in sacrebleu, case is ignored unless asked for."""

    lower_is_better = True
    width = 2

    def __init__(self, lang: str, *, tokenized: bool = False, cased: bool = False) -> None:
        from sacrebleu.metrics.ter import TER

        split = scored_language(lang) in _UNSPACED_TOKENIZERS and not tokenized
        self._metric = TER(normalized=split, asian_support=split, case_sensitive=cased)

    def _count_line(self, line: str, prepared: dict[str, Any]) -> Counts:
        from sacrebleu.metrics.lib_ter import translation_edit_rate

        output, references = line.split(), prepared["ref_words"]
        edits = []
        for reference in references:
            plain = edits_without_shifts(output, reference)
            edits.append(translation_edit_rate(output, reference)[0] if plain is None else plain)
        return min(edits), sum(map(len, references)) / len(references)

    def formula(self, totals: Sequence[Number]) -> Number:
        edits, length = totals
        # Against nothing but empty references, any edit is a rate of 1.
        rate: Number = ratio(edits, length) + (length == 0) * (edits > 0)
        return 100 * rate


class Chrf(_SacrebleuMetric):
    """Counts: output n-grams, reference n-grams and matches, for each of 6 orders."""

    width = 18

    def __init__(self, *, tokenized: bool = False) -> None:
        from sacrebleu.metrics.chrf import CHRF

        self._metric = CHRF(lowercase=tokenized)

    def formula(self, totals: Sequence[Number]) -> Number:
        orders = precision = recall = 0 * totals[0]
        for start in range(0, self.width, 3):
            output, reference, matches = totals[start : start + 3]
            orders = orders + (output * reference > 0)
            precision = precision + ratio(matches, output)
            recall = recall + ratio(matches, reference)
        weight: int = self._metric.beta**2
        return 100 * ratio(
            (1 + weight) * precision * recall, orders * (weight * precision + recall)
        )
