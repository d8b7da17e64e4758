"""Pictures as the tensors that encoders take."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image

from onsight.core.devices import use_all_cores


def pixel_batch(
    images: Sequence[Image.Image], mean: Sequence[float], deviation: Sequence[float]
) -> torch.Tensor:
    """Return [picture, channel, row, column], standardised."""
    use_all_cores()
    pixels = torch.from_numpy(np.stack([np.asarray(image) for image in images]))
    planes = pixels.permute(0, 3, 1, 2).contiguous().float()
    centres, scales = (255 * torch.tensor(each).view(-1, 1, 1) for each in (mean, deviation))
    return planes.sub_(centres).div_(scales)
