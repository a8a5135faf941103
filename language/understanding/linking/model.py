"""What the parser has learnt, and its file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from gpdial.support.archive import nested, read_about, read_arrays, under, write_archive
from gpdial.support.formats import PARSER_WEIGHTS

from .network import Network

SHIPPED = Path(__file__).with_name("weights.npz")
# The networks that say whether a turn's best reading is right, without and with an encoder.
CORE, SEMANTIC = "core", "semantic"


@dataclass(frozen=True)
class Model:
    ranks: Mapping[str, int]  # of ordinary English words, the commonest first
    networks: Mapping[str, Network]  # one for each kind of match, and those two

    def save(self, path: Path, credits: Sequence[str]) -> None:
        arrays = {"words": np.array(" ".join(self.ranks).encode())}
        for name, network in self.networks.items():
            arrays |= nested(name, network.arrays())
        about = {"networks": list(self.networks), "learnt from": credits}
        write_archive(path, PARSER_WEIGHTS, about, arrays)


@cache
def load_model(path: Path) -> Model:
    names, arrays = read_about(path, PARSER_WEIGHTS)["networks"], read_arrays(path)
    words = arrays["words"].item().decode().split()
    networks = {name: Network.from_arrays(under(name, arrays)) for name in names}
    return Model(dict(zip(words, range(len(words)))), networks)
