"""Rerank translations with the captions of similar pictures (Hitschler et al. 2016)."""

from onsight.core.results import Candidate
from onsight.pivots.building import add_to_index
from onsight.pivots.reranker import Pivots

__all__ = ["Candidate", "Pivots", "add_to_index"]
