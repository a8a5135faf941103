"""The two pretrained models. Each loads on first use, onto a GPU if there is one."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import torch
from PIL.Image import Image
from torch import Tensor

from gpdial.support.errors import needs_extra
from gpdial.tasks.neural.fitting import DEVICE

from .quantised import quantise
from .revisions import cannot_load


def fastest_precision() -> str:
    """For photos, on this machine. The vectors are so alike that one index may mix them."""
    if DEVICE == "cuda":
        return "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float32"
    if torch.cpu._is_avx512_bf16_supported():
        return "bfloat16"
    if torch.cpu._is_avx2_supported() and torch.backends.mkldnn.is_available():
        return "int8"
    return "float32"


class _Pretrained:
    architecture: str

    def __init__(self, name: str, revision: str) -> None:
        self.name, self.revision = name, revision
        self.key = f"{name}@{revision}"

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        with needs_extra("visual"):
            import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            model, processor = (
                getattr(transformers, part).from_pretrained(self.name, revision=self.revision)
                for part in (self.architecture, "AutoProcessor")
            )
        except (OSError, ValueError) as error:
            raise cannot_load(self.name, error) from None
        return model.to(DEVICE, torch.float32), processor


class Encoder(_Pretrained):
    """SigLIP: photos and sentences as unit vectors in one space."""

    architecture = "SiglipModel"
    precision = fastest_precision()

    @cached_property
    def photos(self) -> Callable[[Sequence[Image]], Tensor]:
        """Several threads may call this at once."""
        model, processor = self._parts
        if self.precision == "int8":
            quantise(model.vision_model)
        dtype = torch.bfloat16 if self.precision == "bfloat16" else torch.float32
        vision = model.vision_model.to(dtype)

        @torch.no_grad()
        def encode(images: Sequence[Image]) -> Tensor:
            pixels = processor.image_processor(list(images), return_tensors="pt").pixel_values
            return _unit(vision(pixels.to(DEVICE, dtype)).pooler_output)

        return encode

    @torch.no_grad()
    def sentences(self, texts: Sequence[str]) -> Tensor:
        model, processor = self._parts
        # It was trained on text padded to 64 tokens, and pools the last of them.
        given = processor(
            text=list(texts),
            padding="max_length",
            max_length=64,
            truncation=True,
            return_tensors="pt",
        )
        return _unit(model.get_text_features(**given.to(DEVICE)).pooler_output)


class VQAModel(_Pretrained):
    """BLIP: it looks at a photo and answers any question in its own words."""

    architecture = "BlipForQuestionAnswering"
    SIDE = 224  # a third of the cost of its own 384

    @torch.no_grad()
    def answers(self, images: Sequence[Image], questions: Sequence[str]) -> list[list[str]]:
        """For each photo, what `generate` gives for each question, with the work shared."""
        model, processor = self._parts
        pixels = processor.image_processor(
            list(images), size={"height": self.SIDE, "width": self.SIDE}, return_tensors="pt"
        ).pixel_values
        asked = processor.tokenizer(
            list(questions), padding=True, truncation=True, max_length=40, return_tensors="pt"
        ).to(DEVICE)

        def read(photo: Tensor) -> Any:
            seen = model.vision_model(photo, interpolate_pos_encoding=True)[0]
            return model.text_encoder(
                asked.input_ids, asked.attention_mask, encoder_hidden_states=seen
            )[0]

        states = torch.cat([read(photo) for photo in pixels.to(DEVICE).split(1)])
        lengths, said = asked.attention_mask.sum(1).repeat(len(images)), dict[int, str]()
        for length in lengths.unique():  # its decoder would attend to padding
            rows = (lengths == length).nonzero()[:, 0]
            replies = model.text_decoder.generate(
                input_ids=torch.full_like(rows[:, None], model.decoder_start_token_id),
                encoder_hidden_states=states[rows, :length],
                eos_token_id=model.config.text_config.sep_token_id,
                pad_token_id=model.config.text_config.pad_token_id,
                max_new_tokens=6,
            )
            said |= zip(rows.tolist(), processor.batch_decode(replies, skip_special_tokens=True))
        count = len(questions)
        return [[said[at * count + x] for x in range(count)] for at in range(len(images))]


def _unit(vectors: Tensor) -> Tensor:
    return torch.nn.functional.normalize(vectors.float(), dim=1).cpu()
