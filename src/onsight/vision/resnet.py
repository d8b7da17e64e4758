"""The pooled ResNet-50 vector of a whole picture."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from PIL import Image

from onsight.core.features import Encoder, Features
from onsight.core.hub import load_network, pinned_model
from onsight.vision.pixels import pixel_batch


class Resnet:
    size = 224

    def __init__(self, encoder: Encoder, device: torch.device) -> None:
        self._encoder, self._device = encoder, device
        self._dtype = getattr(torch, encoder.precision)

    def encode(self, images: Sequence[Image.Image]) -> list[Features]:
        pixels = pixel_batch(images, (0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
        pooled = self._network(pixels.to(self._device, self._dtype)).pooler_output
        vectors = pooled.flatten(1).float().cpu().numpy().astype(np.float16)
        return [Features(vector[None]) for vector in vectors]

    @cached_property
    def _network(self) -> Any:
        files = ["config.json", "model.safetensors"]
        folder = pinned_model(self._encoder.name, self._encoder.revision, files)
        network = load_network("ResNetModel", folder)
        # Folding each normalisation into its convolution saves a pass, and rounding in bfloat16.
        for layer in list(network.modules()):
            if hasattr(layer, "normalization"):
                layer.convolution = torch.nn.utils.fuse_conv_bn_eval(
                    layer.convolution, layer.normalization
                )
                layer.normalization = torch.nn.Identity()
        return network.to(self._device, self._dtype, memory_format=torch.channels_last)
