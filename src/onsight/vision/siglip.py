"""The two towers of SigLIP 2, each loaded when it is first needed."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import torch
from PIL import Image

from onsight.core.hub import pinned_model
from onsight.core.machine import usable_cores
from onsight.vision.vector_cache import Vector

NAME = "google/siglip2-base-patch16-224"
REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
# The model was trained on lower-case text padded to exactly this length, and fails on less.
_TEXT_LENGTH = 64


class Siglip:
    size = 224

    def __init__(self, device: str) -> None:
        on_gpu = device != "cpu" and _gpu_works()
        self._device = torch.device("cuda" if on_gpu else "cpu")
        # bfloat16 is several times faster where the processor has it, and far slower elsewhere.
        has_bfloat16 = not on_gpu and torch.cpu.get_capabilities().get("avx512_bf16", False)
        self._dtype = torch.bfloat16 if has_bfloat16 else torch.float32
        self.identity = f"{NAME} {REVISION} {self._dtype} bilinear {self.size}"

    def encode_pictures(self, images: Sequence[Image.Image]) -> Vector:
        pixels = torch.from_numpy(np.stack([np.asarray(image) for image in images]))
        pixels = pixels.permute(0, 3, 1, 2) / 127.5 - 1
        return self._run(self._picture_tower, pixels)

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
        return pinned_model(NAME, REVISION, ["config.json", "tokenizer.model", "model.safetensors"])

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
        import transformers

        # It would list each weight of the other tower as unexpected.
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            model = getattr(transformers, tower).from_pretrained(self._folder, dtype=torch.float32)
        finally:
            transformers.logging.set_verbosity(verbosity)
        # The embeddings stay mapped from the file, so only the rows in use take memory.
        for part in model.children():
            if part is not model.embeddings:
                part.to(self._dtype)
        model.embeddings.register_forward_hook(lambda _, __, output: output.to(self._dtype))
        return model.to(self._device).eval()


def _gpu_works() -> bool:
    """A GPU can be present yet too old for this build of PyTorch."""
    try:
        return torch.cuda.is_available() and bool(torch.eye(2, device="cuda").square().sum())
    except RuntimeError:
        return False
