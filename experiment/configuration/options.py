"""Every option of a `.cfg` file: how it is read, which setting it fills, and what it means."""

from collections.abc import Callable
from typing import Any, NamedTuple

from gpdial.dialogue.actions.summary import SummarySettings as Summary
from gpdial.dialogue.tracking.trackers import TRACKERS
from gpdial.language.understanding.topics import TOPIC_TRACKERS
from gpdial.policy.committee.policy import COMMITTEE_TYPES, LEARNING_METHODS, REWARD_SHARES
from gpdial.policy.committee.policy import CommitteeSettings as Committee
from gpdial.policy.gp_settings import ACTION_KERNELS, KERNELS
from gpdial.policy.gp_settings import GPSettings as GP
from gpdial.policy.hdc import HDCSettings as HDC
from gpdial.simulation.itinerary import SAMPLINGS
from gpdial.simulation.itinerary import ItinerarySettings as Itinerary
from gpdial.simulation.judge import MEASURES
from gpdial.simulation.judge import RewardSettings as Rewards
from gpdial.simulation.noise.channel import GENERATORS, SCORERS
from gpdial.simulation.noise.channel import ChannelSettings as Channel
from gpdial.simulation.noise.confusions import CONFUSIONS
from gpdial.simulation.simulator import SimulationSettings as Simulation
from gpdial.simulation.users.goals import GoalSettings as Goals
from gpdial.simulation.users.habits import UserSettings as User
from gpdial.support.settings import boolean, names, one_of, patience, policy_type, real, text, whole

from .settings import LOG_LEVELS, Speech
from .settings import ParameterFiles as Files
from .settings import PolicyChoice as Choice
from .settings import RunSettings as Run


class Option(NamedTuple):
    settings: type
    field: str
    read: Callable[[str], Any]
    meaning: str


chance, percent, positive, count = real(0, 1), whole(0, 100), real(1e-6), whole(1)

# fmt: off
# ruff: noqa: E501
OPTIONS: dict[str, dict[str, Option]] = {
    "GENERAL": {
        "domains": Option(Run, "domains", names, "Domains, or one of PyDial's groups of them. Required"),
        "singledomain": Option(Simulation, "single_domain", boolean, "One domain, whose own tracker hears the greeting"),
        "traindomains": Option(Run, "train_domains", names, "The domains that are simulated"),
        "testdomains": Option(Run, "test_domains", names, "The domains that are simulated in tests, in place of those"),
        "seed": Option(Run, "seed", whole(0, 2**63), "Random if absent"),
        "root": Option(Run, "root", text, "A folder in which to look for domains and nested files"),
    },
    "exec_config": {
        "configdir": Option(Run, "config_dir", text, "Where a run's settings are written"),
        "logfiledir": Option(Run, "log_dir", text, "Where logs and learning curves go"),
        "dbprefix": Option(Run, "database_dir", text, "Another folder for the `.db` files"),
        "numtrainbatches": Option(Run, "batches", whole(1, 10**5), "Batches of training; each saves an iteration"),
        "traindialogsperbatch": Option(Run, "batch_size", count, "Training dialogues in a batch"),
        "numbatchtestdialogs": Option(Run, "batch_test_size", whole(), "Test dialogues after a batch, at the training error rate"),
        "numtestdialogs": Option(Run, "test_size", whole(), "Dialogues of `pydial test`"),
        "trainsourceiteration": Option(Run, "source_iteration", whole(), "The saved iteration to go on from"),
        "trainerrorrate": Option(Run, "train_error", percent, "Semantic errors in training, in percent"),
        "testerrorrate": Option(Run, "test_error", percent, "The same in `pydial test`"),
        "testeverybatch": Option(Run, "test_every_batch", boolean, "False tests after the last batch only"),
        "deleteprevpolicy": Option(Run, "delete_previous", boolean, "Keep only this run's newest iteration"),
    },
    "logging": {
        "file": Option(Run, "log_file", text, "The log of `pydial simulate`"),
        "file_level": Option(Run, "file_level", one_of(LOG_LEVELS), "`dial`, `info` and `debug` add every turn to the log"),
    },
    "agent": {
        "maxturns": Option(Simulation, "max_turns", whole(1, 1000), "Turns allowed for each domain in a dialogue"),
        "manners": Option(Simulation, "manners", boolean, "Mask what a person would find rude or silly. True by default in `chat` and `serve`"),
    },
    "policy": {
        "policytype": Option(Choice, "type", policy_type, "`hdc`, `gp`, `generic` or `module.Class`"),
        "belieftype": Option(Choice, "tracker", one_of(TRACKERS), "`focus`, `baseline` or `corrective`"),
        "policydir": Option(Choice, "directory", text, "Where policy files go"),
        "inpolicyfile": Option(Choice, "in_file", text, "The policy of `simulate` and `chat`; else the newest trained"),
        "outpolicyfile": Option(Choice, "out_file", text, "With `learning`, lets `simulate` start from an untrained policy"),
        "learning": Option(Choice, "learning", boolean, "See `outpolicyfile`. Commands decide what learns"),
        "useconfreq": Option(Summary, "use_confreq", boolean, "Allow confirming one slot while asking for another"),
        "informthreshold": Option(HDC, "inform_threshold", chance, "HDC: if positive, the belief that a value needs in a search"),
        "maxinformslots": Option(HDC, "max_inform_slots", count, "HDC: slots given in an offer"),
    },
    "gppolicy": {
        "kernel": Option(GP, "kernel", one_of(KERNELS), "`polysort`, `gausssort` or `structured`"),
        "thetafile": Option(Choice, "theta_file", text, "`gausssort`: a file with the kernel's height and width; else 1 and 1"),
        "actionkerneltype": Option(GP, "action_kernel", one_of(ACTION_KERNELS), "`delta`, `hdc` or `distributed`"),
        "distlength": Option(GP, "word_length_scale", positive, "The length scale of `distributed`"),
        "abstractslots": Option(Choice, "abstract", boolean, "Learn under abstract slot names, so that other domains can use the policy"),
        "unabstractslots": Option(Choice, "unabstract", boolean, "Load a policy that was learnt that way"),
        "slotabstractionfile": Option(Choice, "abstraction_file", text, "The abstract names; else PyDial's file, or else from the database"),
    },
    "gpsarsa": {
        "gamma": Option(GP, "gamma", chance, "Discount"),
        "sigma": Option(GP, "sigma", real(1e-3), "Deviation of the noise on a return"),
        "scale": Option(GP, "scale", real(), "Sorted kernels: posterior deviations of exploration; 0 or less is greedy"),
        "testscale": Option(GP, "test_scale", real(), "The same when not learning. As in PyDial, `scale` if there are several domains or under `simulate`"),
        "nu": Option(GP, "nu", real(1e-10), "`gausssort`: the residual at which a point joins the dictionary"),
        "maxdictionary": Option(GP, "max_dictionary", whole(1, 5000), "`gausssort`: the cap on points per action, or in all if actions are tied"),
        "random": Option(Choice, "random", boolean, "Take any allowed action, and learn nothing"),
        "saveasprior": Option(Choice, "save_as_prior", boolean, "Also save the last iteration as a prior"),
        "numprior": Option(Choice, "priors", whole(0, 100), "Learn on top of the prior that was saved with one less"),
        "priorfile": Option(Choice, "prior_file", text, "Learn on top of this policy file"),
        "lambda": Option(GP, "trace_decay", chance, "`structured`: how far a target trusts what followed over the estimate"),
        "exploration": Option(GP, "exploration", real(0), "`structured`: deviations of the joint draw in training; 0.1 for `generic`"),
        "priormean": Option(GP, "prior_mean", real(), "`structured`: the reward expected before any data; half of `successreward`"),
        "shareddeviation": Option(GP, "shared_deviation", real(0), "`structured`: prior deviation of the weights that all actions share"),
        "owndeviation": Option(GP, "own_deviation", positive, "`structured`: that of each kind of action's own"),
        "memory": Option(GP, "memory", whole(100, 10**6), "`structured`: the turns whose targets are still revised"),
    },
    "policycommittee": {
        "bcm": Option(Committee, "enabled", boolean, "Decide by committee"),
        "pctype": Option(Committee, "type", one_of(COMMITTEE_TYPES), "`configset`, or `hdc` for PyDial's two fixed committees"),
        "configsetcommittee": Option(Committee, "members", names, "The members of a `configset` committee"),
        "learningmethod": Option(Committee, "learning_method", one_of(LEARNING_METHODS), "`singleagent` trains the active domain, `multiagent` every member"),
        "rewardshare": Option(Committee, "reward_share", one_of(REWARD_SHARES), "`multiagent`: `full`, `equal` or by `contribution`"),
        "domaindeviation": Option(Committee, "domain_deviation", real(0, 100), "`structured`: how far domains' weights are expected to differ; 0 pools them outright"),
        "singlemodel": Option(Committee, "single_model", boolean, "All domains share one GP"),
    },
    "summaryacts": {
        "informmask": Option(Summary, "inform_mask", boolean, "Allow informs only where they make sense"),
        "requestmask": Option(Summary, "request_mask", boolean, "The same for confirm, select and reqmore"),
        "byemask": Option(Summary, "bye_mask", boolean, "The same for bye"),
        "informcountaccepted": Option(Summary, "inform_count_accepted", whole(), "Accepted slots that unmask `inform`; `maxconstraints` + 1 if that is set"),
        "maxinformslots": Option(Summary, "max_inform_slots", count, "Slots given in an inform"),
    },
    "simulate": {
        "domainsampling": Option(Itinerary, "sampling", one_of(SAMPLINGS), "`random` or `roundrobin`"),
        "mindomainsperdialog": Option(Itinerary, "min_domains", count, "With `random`"),
        "maxdomainsperdialog": Option(Itinerary, "max_domains", count, "With `random`"),
        "includedomainprob": Option(Itinerary, "include_chance", chance, "The chance of each domain between those bounds"),
        "forcenullpositive": Option(Channel, "force_null_positive", boolean, "Every n-best list holds `null()`"),
    },
    "conditional": {
        "conditionalsimuser": Option(Simulation, "conditional_goals", boolean, "Later goals inherit values from earlier ones"),
        "conditionalbeliefs": Option(Simulation, "conditional_beliefs", boolean, "Later beliefs do"),
    },
    "goalgenerator": {
        "maxconstraints": Option(Goals, "max_constraints", count, "Constraints in a goal"),
        "minrequests": Option(Goals, "min_requests", count, "Requests in a goal, the name included"),
        "maxrequests": Option(Goals, "max_requests", count, "The same"),
        "minvenuespergoal": Option(Goals, "min_venues", whole(), "A goal has more matches than this (1)"),
        "maxvenuespergoal": Option(Goals, "max_venues", count, "And fewer than this (4). If no goal does and neither is set, they are widened"),
        "patience": Option(User, "patience", patience, "The old place of `[usermodel] patience`"),
    },
    "usermodel": {
        "configfile": Option(Files, "user", text, "The user's habits"),
        "patience": Option(User, "patience", patience, "Repeats that end a dialogue: `n`, or `low,high` with high excluded"),
        "usenewgoalscenarios": Option(User, "new_goal_scenarios", boolean, "The user rejects offers and changes goals"),
        "oldstylepatience": Option(User, "old_style_patience", boolean, "Patience recovers"),
        "answerreqalways": Option(User, "answer_requests_always", boolean, "Questions are answered before the agenda"),
        "oldstylesampling": Option(Files, "old_style_sampling", boolean, "Draw both combination habits from 0 to 1"),
        "informcombinationprob": Option(Files, "inform_combination", chance, "Beats `InformCombination` in the habits file"),
        "affirmcombinationprob": Option(Files, "affirm_combination", chance, "Beats `AffirmCombination`"),
        "reqaltsaftervenrec": Option(Files, "req_alts_after_ven_rec1", chance, "Beats `ReqAltsAfterVenRec1`"),
    },
    "errormodel": {
        "configfile": Option(Files, "errors", text, "The tables of the DSTC2 generator and scorer"),
        "nbestsize": Option(Channel, "nbest_size", whole(1, 100), "Hypotheses in a list"),
        "confusionmodel": Option(Channel, "confusions", one_of(CONFUSIONS), "`RandomConfusions` or `LevenshteinConfusions`"),
        "nbestgeneratormodel": Option(Channel, "generator", one_of(GENERATORS), "`UniformNBestGenerator`, `SampledNBestGenerator` or `DSTC2NBestGenerator`"),
        "confscorer": Option(Channel, "scorer", one_of(SCORERS), "`additive` or `DSTC2`"),
        "errorrate": Option(Channel, "error_percent", real(0, 100), "In percent; beats the rates of training and testing"),
    },
    "eval": {
        "successmeasure": Option(Rewards, "measure", one_of(MEASURES), "`objective`, or `subjective`, under which no simulated dialogue succeeds"),
        "successreward": Option(Rewards, "success_reward", real(), "Added at the end on success"),
        "failpenalty": Option(Rewards, "fail_penalty", real(), "Subtracted on failure"),
        "penaliseallturns": Option(Rewards, "penalise_all_turns", boolean, "Each turn costs 1"),
        "turn_thresh": Option(Rewards, "free_turns", whole(), "Turns of a dialogue that are free"),
        "delayed_turn_penalty_set_in": Option(Rewards, "free_batches", whole(), "Batches of training in which turns are free"),
        "wrongvenuepenalty": Option(Rewards, "wrong_venue_penalty", real(), "For an inform that contradicts the goal"),
        "notmentionedvaluepenalty": Option(Rewards, "not_mentioned_penalty", real(), "For confirming a value that nobody has said"),
        "rewardvenuerecommended": Option(Rewards, "venue_reward", real(), "For each turn in which a valid offer stands and all is answered"),
    },
    "topictracker": {
        "type": Option(Speech, "topic_tracker", one_of(TOPIC_TRACKERS), "`keyword`, or `switch` to change domain only on `switch(\"D\")`"),
    },
    "semo": {
        "semotype": Option(Speech, "generator", one_of(("BasicSemO", "PassthroughSemO")), "`PassthroughSemO` replies with the act itself"),
        "templatefile": Option(Speech, "template_file", text, "Templates that beat the built-in wording"),
    },
}
# fmt: on

# These may also be written `[section_Domain]`, which beats the plain section.
PER_DOMAIN = (
    "policy", "gppolicy", "gpsarsa", "summaryacts", "goalgenerator", "usermodel", "errormodel",
    "eval", "ontology", "semi", "semo", "semibelief",
)  # fmt: skip
