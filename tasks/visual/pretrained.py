"""The two pretrained models. Each loads on first use, onto a GPU if there is one."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import torch
from PIL.Image import Image
from torch import Tensor

from gpdial.support.errors import InputError, needs_extra

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"


class _Pretrained:
    architecture: str

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def _parts(self) -> tuple[Any, Any]:
        with needs_extra("visual"):
            import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        try:
            model = getattr(transformers, self.architecture).from_pretrained(self.name)
            return model.to(DEVICE), transformers.AutoProcessor.from_pretrained(self.name)
        except (OSError, ValueError) as error:
            reason = str(error).partition("\n")[0]
            raise InputError(f"Cannot load the model {self.name}: {reason}") from None


class Encoder(_Pretrained):
    """SigLIP: photos and sentences as unit vectors in one space."""

    architecture = "SiglipModel"

    @torch.no_grad()
    def photos(self, images: Sequence[Image]) -> Tensor:
        model, processor = self._parts
        given = processor(images=list(images), return_tensors="pt").to(DEVICE)
        return _unit(model.get_image_features(**given).pooler_output)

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
    def answers(self, image: Image, questions: Sequence[str]) -> list[str]:
        """As `generate` does, but the photo is encoded once for all the questions."""
        model, processor = self._parts
        pixels = processor.image_processor(
            image, size={"height": self.SIDE, "width": self.SIDE}, return_tensors="pt"
        ).pixel_values
        seen = model.vision_model(pixels.to(DEVICE), interpolate_pos_encoding=True)[0]
        rows = processor.tokenizer(list(questions), truncation=True, max_length=40).input_ids
        said = [""] * len(rows)
        for length in set(map(len, rows)):  # its decoder would attend to padding
            places = [place for place, row in enumerate(rows) if len(row) == length]
            asked = torch.tensor([rows[place] for place in places], device=DEVICE)
            replies = model.text_decoder.generate(
                input_ids=torch.full_like(asked[:, :1], model.decoder_start_token_id),
                encoder_hidden_states=model.text_encoder(asked, encoder_hidden_states=seen)[0],
                eos_token_id=model.config.text_config.sep_token_id,
                pad_token_id=model.config.text_config.pad_token_id,
                max_new_tokens=6,
            )
            for place, reply in zip(places, replies):
                said[place] = processor.decode(reply, skip_special_tokens=True)
        return said


def _unit(vectors: Tensor) -> Tensor:
    return torch.nn.functional.normalize(vectors.float(), dim=1).cpu()
