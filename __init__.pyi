from .adaptation.users import Users as Users
from .conversation.bot import Bot as Bot
from .conversation.bot import BotSettings as BotSettings
from .conversation.dialogue import Dialogue as Dialogue
from .conversation.reply import Reply as Reply
from .dialogue.acts import Act as Act
from .dialogue.acts import parse_act as parse_act
from .dialogue.belief import Belief as Belief
from .experiment.api import evaluate as evaluate
from .experiment.api import train as train
from .experiment.conformance import check_policy as check_policy
from .ontology.pydial_format.reader import load_domain as load_domain
from .policy.base import Decision as Decision
from .policy.base import Episode as Episode
from .policy.base import Policy as Policy
from .policy.committee.policy import CommitteeMember as CommitteeMember
from .policy.committee.policy import PolicyCommittee as PolicyCommittee
from .policy.generic import generic_policy as generic_policy
from .policy.gp_policy import GPPolicy as GPPolicy
from .policy.gp_settings import GPSettings as GPSettings
from .policy.hdc import HDCPolicy as HDCPolicy
from .policy.saving import load_policy as load_policy
from .policy.saving import save_policy as save_policy
from .support.errors import InputError as InputError

__version__: str
