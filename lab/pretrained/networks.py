"""The forward passes of the two pretrained networks. This file is also exported, beside an experiment's script.

They are written out because timm needs torchvision, and transformers is slow to import and large. Each takes one
example at a time, so that its features never depend on which others it came with.
"""

from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from sentencepiece import SentencePieceProcessor
from torch import Tensor
from torch.nn import functional as F

IMAGENET_MEAN, IMAGENET_SPREAD = np.array([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)], np.float32)
torch.set_num_threads(1)  # so that a busy computer gives the same numbers


class PhotoNetwork:
    """MobileNetV3-Large (Howard and others, 2019), up to the average of its last feature map."""

    BLOCKS = (1, 2, 3, 4, 2, 3)  # in each stage
    STRIDES = (1, 2, 2, 2, 1, 2)  # of each stage's first block

    def __init__(self, folder: Path) -> None:
        self.weights = load_file(folder / "model.safetensors")
        self.fused: dict[str, tuple[Tensor, Tensor]] = {}

    def convolve(self, x: Tensor, name: str, norm: str, stride: int = 1) -> Tensor:
        """With the batch normalisation that follows it folded into its weights."""
        if name not in self.fused:
            scale, shift, mean, variance = (
                self.weights[f"{norm}.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
            )
            factor = scale / (variance + 1e-5).sqrt()
            kernel = self.weights[f"{name}.weight"] * factor[:, None, None, None]
            self.fused[name] = kernel.contiguous(memory_format=torch.channels_last), shift - mean * factor
        kernel, bias = self.fused[name]
        return F.conv2d(x, kernel, bias, stride, kernel.shape[-1] // 2, groups=x.shape[1] // kernel.shape[1])

    def excite(self, x: Tensor, name: str) -> Tensor:
        """Squeeze and excitation: each channel is weighted by what the whole picture holds."""

        def dense(values: Tensor, part: str) -> Tensor:
            return F.linear(
                values, self.weights[f"{name}.{part}.weight"].flatten(1), self.weights[f"{name}.{part}.bias"]
            )

        return x * F.hardsigmoid(dense(dense(x.mean((2, 3)), "conv_reduce").relu(), "conv_expand"))[..., None, None]

    def block(self, x: Tensor, stage: int, number: int) -> Tensor:
        name, activate = f"blocks.{stage}.{number}", F.relu if stage < 3 else F.hardswish
        if stage == 0:
            y = activate(self.convolve(x, f"{name}.conv_dw", f"{name}.bn1"))
            return x + self.convolve(y, f"{name}.conv_pw", f"{name}.bn2")
        y = activate(self.convolve(x, f"{name}.conv_pw", f"{name}.bn1"))
        y = activate(self.convolve(y, f"{name}.conv_dw", f"{name}.bn2", 1 if number else self.STRIDES[stage]))
        if f"{name}.se.conv_reduce.weight" in self.weights:
            y = self.excite(y, f"{name}.se")
        y = self.convolve(y, f"{name}.conv_pwl", f"{name}.bn3")
        return x + y if number else y

    @torch.inference_mode()
    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        """From (224, 224, 3) values of 0 to 255."""
        scaled = (pixels.astype(np.float32) / 255 - IMAGENET_MEAN) / IMAGENET_SPREAD
        x = F.hardswish(self.convolve(torch.from_numpy(scaled[None]).permute(0, 3, 1, 2), "conv_stem", "bn1", 2))
        for stage, blocks in enumerate(self.BLOCKS):
            for number in range(blocks):
                x = self.block(x, stage, number)
        return F.hardswish(self.convolve(x, "blocks.6.0.conv", "blocks.6.0.bn1")).mean((2, 3))[0].numpy()


class SentenceNetwork:
    """A BERT encoder with XLM-R's vocabulary (Reimers and Gurevych, 2019), averaged over a sentence's tokens."""

    LAYERS, HEADS, MOST_TOKENS = 12, 12, 128
    START, END, UNKNOWN = 0, 2, 3

    def __init__(self, folder: Path) -> None:
        self.weights = load_file(folder / "model.safetensors")  # mapped, so only the words in use take memory
        self.vocabulary = SentencePieceProcessor(model_proto=(folder / "sentencepiece.bpe.model").read_bytes())

    def tokens(self, text: str) -> list[int]:
        """The network numbers each piece one higher than the vocabulary does."""
        pieces = self.vocabulary.encode(text[:5000].encode(errors="replace"))[: self.MOST_TOKENS - 2]
        return [self.START, *(piece + 1 if piece else self.UNKNOWN for piece in pieces), self.END]

    def dense(self, x: Tensor, name: str) -> Tensor:
        return F.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def normalise(self, x: Tensor, name: str) -> Tensor:
        scale, shift = self.weights[f"{name}.LayerNorm.weight"], self.weights[f"{name}.LayerNorm.bias"]
        return F.layer_norm(x, x.shape[-1:], scale, shift, 1e-12)

    def layer(self, x: Tensor, name: str) -> Tensor:
        query, key, value = (
            self.dense(x, f"{name}.attention.self.{part}").view(1, len(x), self.HEADS, -1).transpose(1, 2)
            for part in ("query", "key", "value")
        )
        attended = F.scaled_dot_product_attention(query, key, value).transpose(1, 2).reshape(x.shape)
        x = self.normalise(x + self.dense(attended, f"{name}.attention.output.dense"), f"{name}.attention.output")
        hidden = F.gelu(self.dense(x, f"{name}.intermediate.dense"))
        return self.normalise(x + self.dense(hidden, f"{name}.output.dense"), f"{name}.output")

    @torch.inference_mode()
    def __call__(self, text: str) -> np.ndarray:
        tokens = self.tokens(text)
        words, places, kinds = (
            self.weights[f"embeddings.{part}_embeddings.weight"] for part in ("word", "position", "token_type")
        )
        x = self.normalise(words[tokens] + places[: len(tokens)] + kinds[0], "embeddings")
        for number in range(self.LAYERS):
            x = self.layer(x, f"encoder.layer.{number}")
        return x.mean(0).numpy()


def as_features(outputs: np.ndarray) -> np.ndarray:
    """Every example's vector gets the length 1, and is rounded to the precision that it is stored with."""
    return (outputs / np.linalg.norm(outputs)).astype(np.float16)
