"""The formulas of docs/pivots.md, written out over plain lists."""

import math
from collections import Counter


def idf_of(lines):
    holding = Counter(word for line in lines for word in set(line.split()))
    return lambda word: math.log(len(lines) / max(holding[word], 1))


def retrieve(captions, idf, translations, factor, k_m):
    """`factor` gives exp(-b v), or 1 or 0, by a caption's number. Returns (number, S)."""
    q = Counter(word for text in translations for word in text.split())
    scores = []
    for number, caption in enumerate(captions):
        types = set(caption.split())
        scores.append((number, sum(q[u] * idf(u) for u in types) / len(types) * factor(number)))
    positive = [(number, score) for number, score in scores if score > 0]
    return sorted(positive, key=lambda pair: -round(pair[1], 9))[:k_m]


def relevance(matched, idf, translation):
    size = sum(len(caption.split()) for caption in matched)
    held = (sum(w in caption.split() for caption in matched) * idf(w) for w in translation.split())
    return sum(held) / size if matched else 0


def mean_trigram_log_probability(weighted_captions, ordinary, translation):
    def grams(text):
        words = ["<s>", "<s>", *text.split()]
        return [[tuple(words[end - n : end + 1]) for n in range(3)] for end in range(2, len(words))]

    counts, total = Counter(), 0
    for caption, weight in weighted_captions:
        for orders in grams(caption):
            counts.update(dict.fromkeys(orders, weight))
    for orders in grams(translation):
        p = ordinary(orders[0][0])
        for gram in orders:
            if followers := [count for seen, count in counts.items() if seen[:-1] == gram[:-1]]:
                p = (counts[gram] + len(followers) * p) / (sum(followers) + len(followers))
        total += math.log(p)
    return total / len(translation.split())
