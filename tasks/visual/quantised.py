"""SigLIP's vision layers in 8-bit integers, for x86 processors that have no bfloat16."""

from typing import Any

import scipy
import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

BLOCK = 32
_ROTATION = torch.tensor(scipy.linalg.hadamard(BLOCK), dtype=torch.float32) / BLOCK**0.5
_LEVELS = 63  # of a weight: with more, AVX2's 16-bit sums of two products overflow


def _rotated(rows: Tensor) -> Tensor:
    return torch.mm(rows.reshape(-1, BLOCK), _ROTATION).view(rows.shape)


class Int8Linear(nn.Module):
    """Some linear layers of one input, with their outputs side by side.

    A few channels are far larger than the rest, and would leave those no precision. Rotating inputs
    and weights alike spreads them out and changes no product (Ashkboos et al. 2024). Each token and
    each output then has a scale of its own. The product is oneDNN's, as in torchao.
    """

    def __init__(self, *layers: nn.Linear) -> None:
        super().__init__()
        weights = _rotated(torch.cat([x.weight.detach() for x in layers]))
        self._bias = torch.cat([x.bias.detach() for x in layers])
        scales = weights.abs().amax(1).clamp(min=1e-12) / _LEVELS
        levels = (weights / scales[:, None]).round().to(torch.int8)
        zeros = torch.zeros(len(scales), dtype=torch.long)
        self._weights = torch.ops.onednn.qlinear_prepack(levels, None), scales, zeros

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = _rotated(tokens)
        scales = torch.maximum(tokens.amax(-1, True), -tokens.amin(-1, True)) / 127 + 1e-12
        levels = tokens.mul_(1 / scales).add_(128.5).short().byte()  # faster than in one step
        products = torch.ops.onednn.qlinear_pointwise(
            levels, 1.0, 128, *self._weights, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return torch.addcmul(self._bias, products, scales, out=products)


class _Attention(nn.Module):
    """It quantises its input once for the queries, keys and values."""

    def __init__(self, plain: Any) -> None:
        super().__init__()
        self._heads = plain.num_heads
        self.into = Int8Linear(plain.q_proj, plain.k_proj, plain.v_proj)
        self.out = Int8Linear(plain.out_proj)

    def forward(self, hidden_states: Tensor, **_: Any) -> tuple[Tensor, None]:
        parts = self.into(hidden_states).unflatten(-1, (3, self._heads, -1)).permute(2, 0, 3, 1, 4)
        return self.out(scaled_dot_product_attention(*parts).transpose(1, 2).flatten(2)), None


def quantise(vision_model: Any) -> None:
    for layer in vision_model.encoder.layers:
        mlp = layer.mlp
        if mlp.fc1.in_features % BLOCK == 0:
            layer.self_attn, mlp.fc1 = _Attention(layer.self_attn), Int8Linear(mlp.fc1)
        if mlp.fc2.in_features % BLOCK == 0:
            mlp.fc2 = Int8Linear(mlp.fc2)
        if mlp.config.hidden_act == "gelu_pytorch_tanh":  # the exact one is as near, and is faster
            mlp.activation_fn = nn.GELU()
