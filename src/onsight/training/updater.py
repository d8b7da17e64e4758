"""One update of a network's weights."""

from typing import Any

import torch
from torch import Tensor

from onsight.core.devices import fast_precision
from onsight.core.machine import keep_freed_memory
from onsight.models.network import Inputs, Network
from onsight.training.settings import Settings
from onsight.training.team import Team


class Updater:
    def __init__(self, network: Network, settings: Settings, team: Team) -> None:
        self._settings, self._team = settings, team
        keep_freed_memory()
        self._weights = [
            each for each in network.to(team.device).parameters() if each.requires_grad
        ]
        self._model: Any = team.wrap(network)
        if settings.compile:
            # On a GPU this mode replays a CUDA graph for each shape of batch.
            self._model = torch.compile(self._model, mode="reduce-overhead")
        asked = fast_precision(team.device) if settings.precision == "auto" else settings.precision
        self._is_mixed = asked == "bfloat16"
        self._matrices = [each for each in self._weights if each.ndim > 1]
        groups = [
            {"params": self._matrices, "weight_decay": settings.weight_decay},
            {"params": [each for each in self._weights if each.ndim <= 1], "weight_decay": 0},
        ]
        self.optimizer = torch.optim.AdamW(groups, betas=(0.9, settings.adam_beta2), fused=True)

    def update(self, inputs: Inputs, target: Tensor, loss_weight: float, rate: float) -> Tensor:
        """Return the summed loss. `loss_weight` turns it into the loss for each target subword."""
        self._model.train()
        with torch.autocast(self._team.device.type, torch.bfloat16, enabled=self._is_mixed):
            loss: Tensor = self._model(inputs, target, self._settings.label_smoothing)
        # The processes' gradients are averaged, where they have to be added.
        (loss * (loss_weight * self._team.size)).backward()
        if self._settings.clip_norm:
            torch.nn.utils.clip_grad_norm_(self._weights, self._settings.clip_norm, foreach=True)
        for matrix in self._matrices if self._settings.l2 else ():
            if matrix.grad is not None:
                matrix.grad.add_(matrix.detach(), alpha=self._settings.l2)
        for group in self.optimizer.param_groups:
            group["lr"] = rate
        self.optimizer.step()
        self.optimizer.zero_grad()
        return loss.detach()
