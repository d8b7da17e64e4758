"""The joint BPE of a model that is trained here."""

import io
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from onsight.core.tokens import END, PADDING, START, UNKNOWN
from onsight.text.protected import HIDDEN_WORD


class SubwordModel:
    def __init__(self, serialized: bytes, pieces: Sequence[str]) -> None:
        """`pieces` lists the subwords in the order of their ids."""
        self.serialized, self.pieces = serialized, list(pieces)
        self._processor = SentencePieceProcessor(model_proto=serialized)
        self._ids = {piece: number for number, piece in enumerate(pieces)}

    @classmethod
    def train(
        cls, sources: Sequence[str], targets: Sequence[str], size: int
    ) -> tuple["SubwordModel", int]:
        """Also return the count of subwords that the targets use, which get the lowest ids."""
        texts = [_plain(text) for text in chain(sources, targets)]
        serialized = io.BytesIO()
        SentencePieceTrainer.train(
            sentence_iterator=iter(texts),
            model_writer=serialized,
            model_type="bpe",
            vocab_size=max(size, len(set("".join(texts))) + 16),
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",
            user_defined_symbols=[f"▁{HIDDEN_WORD}"],
            pad_id=PADDING,
            unk_id=UNKNOWN,
            bos_id=START,
            eos_id=END,
            minloglevel=2,
        )
        processor = SentencePieceProcessor(model_proto=serialized.getvalue())
        written = set(chain(range(END + 1), *processor.encode(texts[len(sources) :])))
        order = sorted(range(len(processor)), key=lambda number: number not in written)
        return cls(serialized.getvalue(), processor.id_to_piece(order)), len(written)

    def split(self, text: str) -> list[str]:
        pieces: list[str] = self._processor.encode(_plain(text), out_type=str)
        return pieces

    def ids(self, pieces: Iterable[str]) -> list[int]:
        return [self._ids.get(piece, UNKNOWN) for piece in pieces]

    def knows(self, character: str) -> bool:
        return character in self._ids


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())
