"""Rebuilds the parser's weights. It needs the extra `semantic`."""

import logging
import re
from pathlib import Path

import click

from gpdial.language.understanding.linking.model import SHIPPED
from gpdial.support.encoder import find_encoder
from gpdial.support.files import read_text
from gpdial.support.threads import one_thread

from .corpus import SOURCES, people, real_tables
from .fitting import fit
from .made import made_corpora

VOCABULARY = "google-bert/bert-base-cased", "cd5ef92a9fb2f889e972770a36d4ed042daf221e"


def english_ranks() -> dict[str, int]:
    """BERT lists its words by how common they are. Those with a capital are names, and left out."""
    from huggingface_hub import hf_hub_download

    path = Path(hf_hub_download(VOCABULARY[0], "vocab.txt", revision=VOCABULARY[1]))
    words = re.findall(r"^(?:[a-z]{2,}|a|i)$", read_text(path), re.MULTILINE)
    return dict(zip(words, range(len(words))))


@click.command()
@click.argument("shared", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--out", type=click.Path(path_type=Path), default=SHIPPED)
@click.option("--folds", type=click.Path(path_type=Path), help="A folder for the held-out models.")
def main(shared: Path, out: Path, folds: Path | None) -> None:
    """SHARED is the folder that has wishes/, woz/ and pydial/."""
    logging.basicConfig(format="%(message)s")
    logging.getLogger("gpdial").setLevel(logging.INFO)
    if not find_encoder():
        raise click.ClickException("This needs the encoder: pip install 'gpdial[semantic]'")
    corpora, ranks = [*people(shared), *made_corpora(real_tables(shared))], english_ranks()
    with one_thread():
        shipped, held_out = fit(corpora, ranks)
    shipped.save(out, SOURCES["credits"])
    for fold, model in enumerate(held_out) if folds else ():
        model.save(Path(folds or "", f"{fold}.npz"), SOURCES["credits"])


if __name__ == "__main__":
    main()
