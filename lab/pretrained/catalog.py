"""The two pretrained models. docs/pretrained.md says why these."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Medium = Literal["photos", "sentences"]
WEIGHTS, VOCABULARY = "model.safetensors", "sentencepiece.bpe.model"


class ModelFile(NamedTuple):
    name: str
    size: int
    sha256: str


@dataclass(frozen=True)
class PretrainedModel:
    name: str
    repository: str  # on Hugging Face
    revision: str
    licence: str
    files: tuple[ModelFile, ...]
    width: int  # how many features it gives

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)


PRETRAINED: dict[Medium, PretrainedModel] = {
    "photos": PretrainedModel(
        "MobileNetV3",
        "timm/mobilenetv3_large_100.ra_in1k",
        "96f46a1c52932f27492dff66c72378eb99b443a7",
        "Apache-2.0",
        (ModelFile(WEIGHTS, 22_058_321, "f425af34cc1cead2b5d6211f789a1f30b94835dc32f9c0fcc5a916e4fd2dde85"),),
        width=960,
    ),
    "sentences": PretrainedModel(
        "Multilingual MiniLM",
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
        "Apache-2.0",
        (
            ModelFile(VOCABULARY, 5_069_051, "cfc8146abe2a0488e9e2a0c56de7952f7c11ab059eca145a0a727afce0db2865"),
            ModelFile(WEIGHTS, 470_641_600, "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b"),
        ),
        width=384,
    ),
}
