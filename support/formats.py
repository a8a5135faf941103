"""Every kind of stored file, with the version that is written today."""

from typing import Any, NamedTuple

from .errors import InputError


class LaterVersion(InputError):
    """What is stored is sound, but this release cannot read it."""


class Format(NamedTuple):
    name: str
    version: int

    def check(self, found: Any, source: object) -> int:
        """The version that `source` states, if it is one that can be read."""
        if not str(found).removesuffix(".0").isdecimal() or int(float(found)) < 1:
            raise InputError(f"{source} has {found!r:.40} for a version, which is no such number.")
        if int(float(found)) > self.version:
            raise LaterVersion(
                f"{source} has version {found} of the {self.name} format, and this gpdial reads "
                f"up to {self.version}. Upgrade gpdial."
            )
        return int(float(found))


# Version 2 of these five lists the names of its features. Version 1 had those that
# `policy/structured/layout.py` calls FIRST_LAYOUT, which is where every earlier layout is migrated.
# Version 3 of these two may hold what was learnt with a catalogue, and 4 has more settings.
POLICY = Format("policy", 4)
CHECKPOINT = Format("checkpoint", 4)
GENERIC_PRIOR = Format("generic prior", 2)
STARTERS = Format("starters", 2)
USER_RECORD = Format("user's record", 2)  # and it holds the dialogue's acts

# Version 2 added the rows on show and a booking under way, and 3 the signs of how it went.
DIALOGUE = Format("dialogue", 3)
RELEVANCE = Format("relevance", 1)
REWARD_MODEL = Format("reward model", 1)
DIALOGUE_LOG = Format("dialogue log", 1)
BOOKINGS = Format("bookings", 1)
SERVER_STORE = Format("server's store", 2)  # also holds words, replies and the policy's versions
USERS_STORE = Format("users' store", 1)
CATALOGUE = Format("catalogue", 1)
DOMAIN_WORDS = Format("words", 2)  # may also declare booking fields
BENCHMARK_RUN = Format("benchmark run", 2)  # also has its settings and each dialogue's outcome
SIMULATED_DIALOGUE = Format("simulated dialogue", 1)
LOG = Format("log", 1)
PARSER_WEIGHTS = Format("parser's weights", 1)
VECTORS = Format("vectors", 1)

NEGOTIATION_GAMES = Format("negotiation games", 1)
NETWORK = Format("network", 1)
NETWORK_RUN = Format("run", 1)
PHOTO_CACHE = Format("photo cache", 2)  # is keyed by the models' revisions
PHOTO_FOLDER = Format("photo folder", 1)
QUESTION_BANK = Format("question bank", 2)  # may say what a question is `not_for`
FINDER_GAMES = Format("finder's games", 1)
GUESSWHICH_GAMES = Format("GuessWhich games", 1)
VISION_FEATURES = Format("features", 1)
HOUSES = Format("houses", 2)  # says how fine the steps are
FLAT = Format("flat", 1)
