"""The two towers of SigLIP 2, each loaded when it is first needed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from onsight.core.devices import fast_precision, gpu_works
from onsight.core.features import Encoder
from onsight.core.hub import load_network, pinned_model
from onsight.core.machine import usable_cores
from onsight.vision.pixels import pixel_batch
from onsight.vision.vector_cache import Vector

# The model was trained on lower-case text padded to exactly this length, and fails on less.
_TEXT_LENGTH = 64


class Siglip:
    size = 224

    def __init__(self, encoder: Encoder, device: str) -> None:
        self._encoder = encoder
        on_gpu = device != "cpu" and gpu_works()
        self._device = torch.device("cuda" if on_gpu else "cpu")
        self._dtype = torch.float32 if on_gpu else getattr(torch, fast_precision(self._device))
        self.identity = f"{encoder.name} {encoder.revision} {self._dtype} {encoder.preprocessing}"

    def encode_pictures(self, images: Sequence[Image.Image]) -> Vector:
        return self._run(self._picture_tower, pixel_batch(images, [0.5], [0.5]))

    def encode_texts(self, texts: Sequence[str]) -> Vector:
        ids = torch.zeros(len(texts), _TEXT_LENGTH, dtype=torch.long)
        for row, text in zip(ids, texts, strict=True):
            tokens = [*self._tokenizer.encode(text)[: _TEXT_LENGTH - 1], self._tokenizer.eos_id()]
            row[: len(tokens)] = torch.tensor(tokens)
        return self._run(self._text_tower, ids)

    def _run(self, tower: Any, batch: torch.Tensor) -> Vector:
        # CTranslate2 lowers the thread count of the whole process.
        torch.set_num_threads(usable_cores())
        with torch.inference_mode():
            vectors = tower(batch.to(self._device)).pooler_output.float()
        return torch.nn.functional.normalize(vectors).cpu().numpy()

    @cached_property
    def _folder(self) -> Path:
        files = ["config.json", "tokenizer.model", "model.safetensors"]
        return pinned_model(self._encoder.name, self._encoder.revision, files)

    @cached_property
    def _tokenizer(self) -> Any:
        from sentencepiece import SentencePieceProcessor

        return SentencePieceProcessor(model_proto=(self._folder / "tokenizer.model").read_bytes())

    @cached_property
    def _picture_tower(self) -> Any:
        return self._load("SiglipVisionModel")

    @cached_property
    def _text_tower(self) -> Any:
        return self._load("SiglipTextModel")

    def _load(self, tower: str) -> Any:
        model = load_network(tower, self._folder)
        # The embeddings stay mapped from the file, so only the rows in use take memory.
        for part in model.children():
            if part is not model.embeddings:
                part.to(self._dtype)
        model.embeddings.register_forward_hook(lambda _, __, output: output.to(self._dtype))
        return model.to(self._device)
