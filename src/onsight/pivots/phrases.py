"""How well translations agree with the phrases of the retrieved captions."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np

from onsight.pivots.index import PivotIndex
from onsight.pivots.ragged import Array, Ragged
from onsight.pivots.retrieval import Matches
from onsight.text.frequency import has_frequencies, zipf

_ORDER = 3
_UNKNOWN, _START = -1, -2
_RAREST_ZIPF, _PUNCTUATION = 2, 0.05


def mean_log_probabilities(
    index: PivotIndex, tokens: Sequence[Sequence[str]], matches: Matches, language: str | None
) -> Array:
    """Return each translation's, over its tokens, under a trigram model of the captions."""
    flat = [token for each in tokens for token in each]
    ids = np.array([index.word_ids.get(token, _UNKNOWN) for token in flat], np.int64)
    asked = Ragged.of(ids, list(map(len, tokens)))
    if language and has_frequencies(language):
        ordinary = np.array([_ordinary_share(token, language) for token in flat])
    else:
        rarity = np.where(ids >= 0, index.idf[ids], index.manifest["unseen_idf"])
        ordinary = np.exp(-rarity) * len(index) / len(index.tokens.values)
    # Few pictures are alike, so the captions that the text alone finds have an equal say.
    sources = [matches, *filter(None, [matches.by_text])]
    shares = np.mean([_witten_bell(index, asked, own, ordinary) for own in sources], axis=0)
    sums = np.concatenate([[0], np.log(shares).cumsum()])
    means = np.diff(sums[asked.bounds]) / np.maximum(asked.lengths, 1)
    return np.where(asked.lengths > 0, means, means.min())


def shared_phrases(index: PivotIndex, captions: Ragged, tokens: Sequence[str]) -> Array:
    """Count, for each caption, the distinct words and word pairs of `tokens` that it holds."""
    words, ids = captions.values, [index.word_ids.get(token, _UNKNOWN) for token in tokens]
    following = np.append(words[1:], _START)
    following[captions.bounds[1:] - 1] = _START
    places = [words == word for word in set(ids)]
    places += [(words == first) & (following == then) for first, then in set(pairwise(ids))]
    found = np.reshape(places, (-1, len(words)))
    return np.asarray(np.logical_or.reduceat(found, captions.bounds[:-1], axis=1).sum(axis=0))


@lru_cache(maxsize=65536)
def _ordinary_share(token: str, language: str) -> float:
    return (
        10 ** (max(zipf(token, language), _RAREST_ZIPF) - 9) if token[0].isalnum() else _PUNCTUATION
    )


def _witten_bell(index: PivotIndex, asked: Ragged, matches: Matches, shares: Array) -> Array:
    """Each caption counts by its relevance, and each order backs off to the one below."""
    captions = index.tokens.rows(matches.captions)
    weights = np.repeat(matches.scores / matches.scores[0], captions.lengths)
    both = captions.followed_by(asked)
    words, ids = np.unique(np.append(both.values, _START), return_inverse=True)
    ids, size, known = ids[:-1], len(words), len(captions.values)
    positions = np.arange(len(ids)) - np.repeat(both.bounds[:-1], both.lengths)
    histories = np.zeros(len(ids), np.int64)
    for back in range(1, _ORDER + 1):
        keys = histories * size + ids
        grams, places = np.unique(keys[:known], return_inverse=True)
        sums = np.concatenate([[0], np.bincount(places, weights).cumsum()])
        first, last = (grams.searchsorted((histories[known:] + step) * size) for step in (0, 1))
        counts = (
            sums[grams.searchsorted(keys[known:], "right")] - sums[grams.searchsorted(keys[known:])]
        )
        followers = np.maximum(last - first, 1)
        shares = (counts + followers * shares) / (sums[last] - sums[first] + followers)
        histories = histories * size + np.where(positions >= back, np.roll(ids, back), 0)
    return shares
