"""The conditions that a policy is trained and tested under."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Annotated, Any

from gpdial.dialogue.actions.base import SummarySettings
from gpdial.dialogue.tracking.base import Tracker
from gpdial.dialogue.tracking.trackers import TRACKERS
from gpdial.experiment.configuration.config import Presets
from gpdial.experiment.configuration.parameter_files import read_error_tables, read_habits
from gpdial.experiment.configuration.settings import Parts, RunSettings
from gpdial.simulation.judge import JUDGES, Judge, RewardSettings
from gpdial.simulation.noise.channel import ChannelSettings
from gpdial.simulation.simulator import SimulationSettings
from gpdial.simulation.users.base import User
from gpdial.simulation.users.built_in import USERS
from gpdial.simulation.users.goals import GoalSettings
from gpdial.simulation.users.habits import UserSettings
from gpdial.simulation.users.shopper import ShopperSettings
from gpdial.support.errors import InputError, nearest
from gpdial.support.files import PACKAGE
from gpdial.support.parts import Choice
from gpdial.support.settings import Percent, Settings, whole


def _users(habits: str = "sampledUM.cfg") -> UserSettings:
    lowest, highest = read_habits(PACKAGE / "config" / habits)
    return UserSettings(lowest, highest, patience=(4, 6), new_goal_scenarios=True)


def _recogniser(tables: str) -> ChannelSettings:
    errors = read_error_tables(PACKAGE / "config" / tables)
    return ChannelSettings(5, "LevenshteinConfusions", "DSTC2NBestGenerator", "DSTC2", errors)


@dataclass(frozen=True)
class Environment(Settings):
    """All that surrounds a policy in a simulation. The defaults are the benchmark's `env1`."""

    error_percent: Percent = 0
    masks: bool = True  # for a policy that is made here; one that is given keeps its own
    manners: bool = False
    max_turns: Annotated[int, whole(1, 1000)] = 25
    tracker: Annotated[Choice[Tracker], TRACKERS.rule] = "focus"
    user: Annotated[Choice[User], USERS.rule] = "agenda"
    judge: Annotated[Choice[Judge], JUDGES.rule] = "objective"
    goals: GoalSettings = field(default_factory=GoalSettings)
    behaviour: UserSettings = field(default_factory=_users)
    shopper: ShopperSettings = field(default_factory=ShopperSettings)
    rewards: RewardSettings = field(default_factory=RewardSettings)
    channel: ChannelSettings = field(
        default_factory=lambda: ChannelSettings(generator="SampledNBestGenerator")
    )

    @staticmethod
    def named(name: str, **changes: Any) -> "Environment":
        """One of the benchmark's, with any of its fields changed."""
        known = environments()
        if name not in known:
            raise InputError(f"There is no environment {name}. {nearest(str(name), known)}")
        for change in changes.keys() - vars(known[name]):
            raise InputError(
                f"An environment has no {change}. {nearest(change, vars(known[name]))}"
            )
        return replace(known[name], **changes)

    def presets(self) -> Presets:
        whole_ones = self.goals, self.behaviour, self.shopper, self.rewards, self.channel
        return {type(settings): vars(settings) for settings in whole_ones} | {
            RunSettings: {"train_error": self.error_percent},
            SummarySettings: dict.fromkeys(("inform_mask", "request_mask", "bye_mask"), self.masks),
            SimulationSettings: {
                "single_domain": True,
                "manners": self.manners,
                "max_turns": self.max_turns,
            },
            Parts: {"tracker": self.tracker, "user": self.user, "judge": self.judge},
        }


@cache
def environments() -> Mapping[str, Environment]:
    """The six of Casanueva et al. (2017), and five with shoppers."""
    clear = Environment()
    noisy = Environment(15, channel=_recogniser("set1-ErrorModel.cfg"))
    return {
        "env1": clear,
        "env2": replace(clear, masks=False),
        "env3": noisy,
        "env4": replace(noisy, masks=False),
        "env5": replace(noisy, behaviour=_users("unfriendlyUM.cfg")),
        "env6": Environment(30, channel=_recogniser("set3-ErrorModel.cfg")),
        "shop1": _shop(0.8),
        "shop2": _shop(0.2),
        "shop3": _shop(0.5, 15, rejection_cost=1),
        "shop4": _shop(0.5, 30, rejection_cost=1),
        "shop5": _shop(0.2, 15),
    }


def _shop(gives_reason: float, error_percent: int = 0, rejection_cost: float = 0) -> Environment:
    shopper = ShopperSettings(gives_reason, rejection_cost)
    return Environment(error_percent, tracker="corrective", user="shopper", shopper=shopper)
