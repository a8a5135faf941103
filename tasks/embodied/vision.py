"""The CNN, which is pretrained to tell a picture's colours, depth and labels, and then frozen."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, l1_loss

from gpdial.support.workers import Advance
from gpdial.tasks.neural.fitting import DEVICE, fit

from .camera import Sight
from .rendering import MIDDLES

MAP, CHANNELS = 8, 32  # a picture's features are a map of this side and depth
BATCH = 48
_STEP = 8 / 127  # features are kept as bytes


def _block(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Vision(nn.Module):
    """The decoder has no skip connection, so all that it needs is in the features."""

    def __init__(self, labels: int) -> None:
        super().__init__()
        self.labels = labels
        self.near = nn.Sequential(_block(3, 16, 2), _block(16, 32, 2), _block(32, 64, 2))
        self.wide = nn.Sequential(_block(64, 64), _block(64, 64, dilation=2))
        self.out = nn.Sequential(nn.Conv2d(64, CHANNELS, 1), nn.BatchNorm2d(CHANNELS, affine=False))
        self.decoder = nn.Sequential(nn.Conv2d(CHANNELS, 4 * (4 + labels), 1), nn.PixelShuffle(2))
        self.to(DEVICE)

    def forward(self, pictures: Tensor) -> Tensor:
        """(n, side, side, 3) bytes to (n, CHANNELS, MAP, MAP)."""
        near = self.near(pictures.permute(0, 3, 1, 2) / 64 - 2)
        features: Tensor = self.out(near + self.wide(near))
        return features

    @torch.no_grad()
    def features(self, pictures: NDArray[np.uint8]) -> Tensor:
        """(n, MAP, MAP, CHANNELS) bytes, for `unpacked`."""
        maps = torch.cat(
            [self(batch) for batch in torch.from_numpy(pictures).to(DEVICE).split(128)]
        )
        return (maps / _STEP).round().clamp(-127, 127).to(torch.int8).permute(0, 2, 3, 1).cpu()

    def pretrain(self, sights: Sight, steps: int, advance: Advance) -> None:
        rgb, depth, labels = (torch.from_numpy(x).to(DEVICE) for x in sights)
        counts = torch.bincount(labels.flatten(), minlength=self.labels) + 1.0

        def loss(_: float) -> Tensor:
            rows = torch.randint(len(rgb), (BATCH,))
            decoded = self.decoder(self(rgb[rows]))
            colours = rgb[rows][MIDDLES].permute(0, 3, 1, 2) / 64 - 2
            return (
                2 * l1_loss(decoded[:, :3], colours)
                + l1_loss(decoded[:, 3], depth[rows].clamp(0.1, 10).log())
                + 3 * cross_entropy(decoded[:, 4:], labels[rows].long(), counts**-0.5)
            )

        fit(self, loss, steps, 1e-2, advance, decay=0.02)


def unpacked(features: Tensor) -> Tensor:
    return features * _STEP
