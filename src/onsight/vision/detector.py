"""Regions and their concepts, from the open-vocabulary detector OWL-ViT."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch.nn.functional import normalize

from onsight.core.features import Boxes, Encoder, Features, overlap
from onsight.core.hub import load_network, pinned_model
from onsight.vision.layers import Layers
from onsight.vision.pixels import pixel_batch
from onsight.vision.vector_cache import Vector, VectorCache, content_key

REGIONS = 36
_SAME_REGION = 0.7
_TEXT_BATCH = 256
_TEXT_LENGTH = 16
_FILES = ["config.json", "model.safetensors", "vocab.json", "merges.txt", "tokenizer_config.json"]


class _Proposals(NamedTuple):
    """One for each patch of a picture."""

    vectors: Vector
    boxes: Boxes
    objects: NDArray[np.int64]
    confidences: NDArray[np.float32]


class Detector:
    size = 448
    """At its own 768 pixels the model is four times slower; below this it names things badly."""

    def __init__(self, encoder: Encoder, device: torch.device) -> None:
        self._encoder, self._device = encoder, device
        self._dtype = getattr(torch, encoder.precision)
        self._cache = VectorCache(f"{encoder.name} {encoder.revision} {encoder.precision} texts")
        self._phrases: dict[str, Vector] = {}

    def encode(self, images: Sequence[Image.Image]) -> list[Features]:
        return [self._features(found, _distinct_best(found)) for found in self._propose(images)]

    def label(self, image: Image.Image, features: Features) -> Features:
        """Name another detector's boxes, each after the surest proposal that lies close to it."""
        assert features.boxes is not None
        (found,) = self._propose([image])
        fit = overlap(features.boxes, found.boxes) ** 4 * found.confidences
        named = self._features(found, fit.argmax(axis=1))
        return replace(features, concepts=named.concepts, confidences=named.confidences)

    def _propose(self, images: Sequence[Image.Image]) -> list[_Proposals]:
        pixels = pixel_batch(images, (0.481455, 0.457828, 0.408211), (0.26863, 0.261303, 0.275777))
        network, tower = self._network, self._network.owlvit.vision_model
        states = tower.embeddings(pixels.to(self._device, self._dtype), True)
        states = tower.post_layernorm(self._layers(tower.pre_layernorm(states)))
        # The first position stands for the whole picture, and gates each patch.
        patches = network.layer_norm(states[:, 1:] * states[:, :1]).float()
        grid = patches.unflatten(1, (self.size // tower.config.patch_size, -1))
        centres, sizes = network.box_predictor(patches, grid, True).chunk(2, dim=-1)
        boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=-1).clamp(0, 1)
        logits, vectors = network.class_predictor(patches, self._objects[None])
        best, objects = logits.max(dim=-1)
        parts = (normalize(vectors, dim=-1), boxes, objects, best.sigmoid())
        return list(map(_Proposals, *(part.cpu().numpy() for part in parts)))

    def _features(self, found: _Proposals, chosen: NDArray[np.int64]) -> Features:
        vectors = found.vectors[chosen]
        concepts = [self._encoder.objects[index] for index in found.objects[chosen]]
        if attributes := self._encoder.attributes:
            # Asked together, attributes would crowd out the objects; so the object comes first.
            for name in set(concepts) - set(self._phrases):
                self._phrases[name] = self._embed([f"{each} {name}" for each in attributes])
            concepts = [
                f"{attributes[int((self._phrases[name] @ vector).argmax())]} {name}"
                for name, vector in zip(concepts, vectors, strict=True)
            ]
        # Values of about 1 suit half precision and a network's first layer.
        scaled = (vectors * np.sqrt(vectors.shape[1])).astype(np.float16)
        return Features(scaled, found.boxes[chosen], tuple(concepts), found.confidences[chosen])

    def _embed(self, texts: Sequence[str]) -> Vector:
        keys = {text: content_key(text.encode()) for text in texts}
        known = {key: v for key in keys.values() if (v := self._cache.get(key)) is not None}
        missing = [text for text, key in keys.items() if key not in known]
        for start in range(0, len(missing), _TEXT_BATCH):
            batch = missing[start : start + _TEXT_BATCH]
            tokens = self._tokenizer(
                batch, padding=True, truncation=True, max_length=_TEXT_LENGTH, return_tensors="pt"
            ).to(self._device)
            towers = self._network.owlvit
            vectors = towers.text_projection(towers.text_model(**tokens).pooler_output).float()
            known |= self._cache.put([keys[t] for t in batch], normalize(vectors).cpu().numpy())
        return np.stack([known[keys[text]] for text in texts])

    @cached_property
    def _objects(self) -> torch.Tensor:
        return torch.from_numpy(self._embed(self._encoder.objects)).to(self._device)

    @cached_property
    def _folder(self) -> Path:
        return pinned_model(self._encoder.name, self._encoder.revision, _FILES)

    @cached_property
    def _tokenizer(self) -> Any:
        from transformers import CLIPTokenizer

        return CLIPTokenizer.from_pretrained(self._folder)

    @cached_property
    def _layers(self) -> Layers:
        tower = self._network.owlvit.vision_model
        return Layers(tower.state_dict(), _quick_gelu, tower.config.layer_norm_eps)

    @cached_property
    def _network(self) -> Any:
        network = load_network("OwlViTForObjectDetection", self._folder).to(self._device)
        # The heads are small, and boxes need their precision.
        network.owlvit.to(self._dtype)
        network.layer_norm.to(self._dtype)
        return network


def _quick_gelu(values: torch.Tensor) -> torch.Tensor:
    return (1.702 * values).sigmoid_().mul_(values)


def _distinct_best(found: _Proposals) -> NDArray[np.int64]:
    """Choose the surest proposals, and those that repeat a surer one only if too few are left."""
    order = np.argsort(-found.confidences, kind="stable")
    repeats = np.triu(overlap(found.boxes[order], found.boxes[order]) > _SAME_REGION, 1)
    is_repeat = np.zeros(len(order), dtype=bool)
    for rank, row in enumerate(repeats):
        if not is_repeat[rank]:
            is_repeat |= row
    return order[np.argsort(is_repeat, kind="stable")[:REGIONS]]
