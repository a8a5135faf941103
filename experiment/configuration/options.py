"""Every option of a `.cfg` file: which setting it fills, and what it means."""

from typing import Any, NamedTuple

from gpdial.conversation.settings import BotSettings as Bot
from gpdial.dialogue.actions.base import SummarySettings as Summary
from gpdial.language.understanding.llm.parser import LanguageModelSettings as LLM
from gpdial.policy.committee.policy import CommitteeSettings as Committee
from gpdial.policy.gp_policy import GPSettings as GP
from gpdial.policy.hdc import HDCSettings as HDC
from gpdial.simulation.itinerary import ItinerarySettings as Itinerary
from gpdial.simulation.judge import RewardSettings as Rewards
from gpdial.simulation.noise.channel import ChannelSettings as Channel
from gpdial.simulation.simulator import SimulationSettings as Simulation
from gpdial.simulation.users.goals import GoalSettings as Goals
from gpdial.simulation.users.habits import UserSettings as User
from gpdial.simulation.users.shopper import ShopperSettings as Shoppers
from gpdial.support.settings import rules_of

from .settings import ParameterFiles as Files
from .settings import Parts
from .settings import PolicyChoice as Choice
from .settings import RunSettings as Run


class Option(NamedTuple):
    settings: type
    field: str
    meaning: str

    def read(self, text: str) -> Any:
        return rules_of(self.settings)[self.field].read(text)


# fmt: off
# ruff: noqa: E501
OPTIONS: dict[str, dict[str, Option]] = {
    "GENERAL": {
        "domains": Option(Run, "domains", "Domains, or one of PyDial's groups of them. Required"),
        "singledomain": Option(Simulation, "single_domain", "One domain, whose own tracker hears the greeting"),
        "traindomains": Option(Run, "train_domains", "The domains that are simulated"),
        "testdomains": Option(Run, "test_domains", "The domains that are simulated in tests, in place of those"),
        "seed": Option(Run, "seed", "Random if absent"),
        "root": Option(Run, "root", "A folder in which to look for domains and nested files"),
    },
    "exec_config": {
        "configdir": Option(Run, "config_dir", "Where a run's settings are written"),
        "logfiledir": Option(Run, "log_dir", "Where logs and learning curves go"),
        "dbprefix": Option(Run, "database_dir", "Another folder for the `.db` files"),
        "numtrainbatches": Option(Run, "batches", "Batches of training; each saves an iteration"),
        "traindialogsperbatch": Option(Run, "batch_size", "Training dialogues in a batch"),
        "numbatchtestdialogs": Option(Run, "batch_test_size", "Test dialogues after a batch, at the training error rate"),
        "numtestdialogs": Option(Run, "test_size", "Dialogues of `pydial test`"),
        "trainsourceiteration": Option(Run, "source_iteration", "The saved iteration to go on from"),
        "trainerrorrate": Option(Run, "train_error", "Semantic errors in training, in percent"),
        "testerrorrate": Option(Run, "test_error", "The same in `pydial test`"),
        "testeverybatch": Option(Run, "test_every_batch", "False tests after the last batch only"),
        "deleteprevpolicy": Option(Run, "delete_previous", "Keep only this run's newest iteration"),
    },
    "logging": {
        "file": Option(Run, "log_file", "The log of `pydial simulate`"),
        "file_level": Option(Run, "file_level", "`dial`, `info` and `debug` add every turn to the log"),
    },
    "agent": {
        "maxturns": Option(Simulation, "max_turns", "Turns allowed for each domain in a dialogue"),
        "manners": Option(Simulation, "manners", "Mask what a person would find rude or silly. True by default in `chat` and `serve`"),
        "randomactions": Option(Bot, "random_actions", "In `chat` and `serve`, the share of turns in which rules act at random"),
        "rewardmodel": Option(Bot, "reward_model", "False makes `--learn` take every rating as true, and leave out unrated dialogues"),
    },
    "policy": {
        "policytype": Option(Choice, "type", "`hdc`, `gp`, `generic`, `module.Class`, or for shoppers `always-show` and `ask-first`"),
        "belieftype": Option(Parts, "tracker", "`focus`, `baseline`, `corrective` or `module.Class`"),
        "policydir": Option(Choice, "directory", "Where policy files go"),
        "inpolicyfile": Option(Choice, "in_file", "The policy of `simulate` and `chat`; else the newest trained"),
        "outpolicyfile": Option(Choice, "out_file", "With `learning`, lets `simulate` start from an untrained policy"),
        "learning": Option(Choice, "learning", "See `outpolicyfile`. Commands decide what learns"),
        "useconfreq": Option(Summary, "use_confreq", "Allow confirming one slot while asking for another"),
        "informthreshold": Option(HDC, "inform_threshold", "HDC: if positive, the belief that a value needs in a search"),
        "maxinformslots": Option(HDC, "max_inform_slots", "HDC: slots given in an offer"),
    },
    "gppolicy": {
        "kernel": Option(GP, "kernel", "`polysort`, `gausssort`, `structured` or `module.Class`"),
        "thetafile": Option(Choice, "theta_file", "`gausssort`: a file with the kernel's height and width; else 1 and 1"),
        "actionkerneltype": Option(GP, "action_kernel", "`delta`, `hdc` or `distributed`"),
        "distlength": Option(GP, "word_length_scale", "The length scale of `distributed`"),
        "abstractslots": Option(Choice, "abstract", "Learn under abstract slot names, so that other domains can use the policy"),
        "unabstractslots": Option(Choice, "unabstract", "Load a policy that was learnt that way"),
        "slotabstractionfile": Option(Choice, "abstraction_file", "The abstract names; else PyDial's file, or else from the database"),
    },
    "gpsarsa": {
        "gamma": Option(GP, "gamma", "Discount"),
        "sigma": Option(GP, "sigma", "Deviation of the noise on a return"),
        "scale": Option(GP, "scale", "All kernels but `structured`: posterior deviations of exploration; 0 or less is greedy"),
        "testscale": Option(GP, "test_scale", "The same when not learning. As in PyDial, `scale` if there are several domains or under `simulate`"),
        "nu": Option(GP, "nu", "`gausssort`, or your own covariance: the residual at which a point joins the dictionary"),
        "maxdictionary": Option(GP, "max_dictionary", "The same kernels: the cap on points per action, or in all if actions are tied"),
        "random": Option(Choice, "random", "Take any allowed action, and learn nothing"),
        "saveasprior": Option(Choice, "save_as_prior", "Also save the last iteration as a prior"),
        "numprior": Option(Choice, "priors", "Learn on top of the prior that was saved with one less"),
        "priorfile": Option(Choice, "prior_file", "Learn on top of this policy file"),
        "lambda": Option(GP, "trace_decay", "`structured`: how far a target trusts what followed over the estimate"),
        "exploration": Option(GP, "exploration", "`structured`: deviations of the joint draw in training; 0.1 for `generic`"),
        "priormean": Option(GP, "prior_mean", "`structured`: the reward expected before any data; half of `successreward`"),
        "shareddeviation": Option(GP, "shared_deviation", "`structured`: prior deviation of the weights that all actions share"),
        "owndeviation": Option(GP, "own_deviation", "`structured`: that of each kind of action's own"),
        "memory": Option(GP, "memory", "`structured`: the turns whose targets are still revised"),
        "relevance": Option(GP, "relevance", "`structured`: scale those two deviations by each feature's fitted relevance, and `priormean` by 1.5. False treats the first 116 features alike, and ignores the rest"),
        "tracegap": Option(GP, "trace_gap", "`structured`: `lambda` falls by e after an action that is worth this much less than the best; 0 keeps it whole"),
        "warmup": Option(GP, "warm_up", "`structured`: the dialogues over which `exploration`, `sweeps` and the length of `lambda`'s trace grow from 0.6 to 1.6 times what they are set to; 0 leaves them as set"),
        "sweeps": Option(GP, "sweeps", "`structured`: how often targets are revised at each refit"),
    },
    "policycommittee": {
        "bcm": Option(Committee, "enabled", "Decide by committee"),
        "pctype": Option(Committee, "type", "`configset`, or `hdc` for PyDial's two fixed committees"),
        "configsetcommittee": Option(Committee, "members", "The members of a `configset` committee"),
        "learningmethod": Option(Committee, "learning_method", "`singleagent` trains the active domain, `multiagent` every member"),
        "rewardshare": Option(Committee, "reward_share", "`multiagent`: `full`, `equal` or by `contribution`"),
        "domaindeviation": Option(Committee, "domain_deviation", "`structured`: how far domains' weights are expected to differ; 0 pools them outright"),
        "singlemodel": Option(Committee, "single_model", "All domains share one GP"),
    },
    "summaryacts": {
        "informmask": Option(Summary, "inform_mask", "Allow informs only where they make sense"),
        "requestmask": Option(Summary, "request_mask", "The same for confirm, select and reqmore"),
        "byemask": Option(Summary, "bye_mask", "The same for bye"),
        "informcountaccepted": Option(Summary, "inform_count_accepted", "Accepted slots that unmask `inform`; `maxconstraints` + 1 if that is set"),
        "maxinformslots": Option(Summary, "max_inform_slots", "Slots given in an inform"),
    },
    "simulate": {
        "domainsampling": Option(Itinerary, "sampling", "`random` or `roundrobin`"),
        "mindomainsperdialog": Option(Itinerary, "min_domains", "With `random`"),
        "maxdomainsperdialog": Option(Itinerary, "max_domains", "With `random`"),
        "includedomainprob": Option(Itinerary, "include_chance", "The chance of each domain between those bounds"),
        "forcenullpositive": Option(Channel, "force_null_positive", "Every n-best list holds `null()`"),
    },
    "conditional": {
        "conditionalsimuser": Option(Simulation, "conditional_goals", "Later goals inherit values from earlier ones"),
        "conditionalbeliefs": Option(Simulation, "conditional_beliefs", "Later beliefs do"),
    },
    "goalgenerator": {
        "maxconstraints": Option(Goals, "max_constraints", "Constraints in a goal"),
        "minrequests": Option(Goals, "min_requests", "Requests in a goal, the name included"),
        "maxrequests": Option(Goals, "max_requests", "The same"),
        "minvenuespergoal": Option(Goals, "min_venues", "A goal has more matches than this (1)"),
        "maxvenuespergoal": Option(Goals, "max_venues", "And fewer than this (4). If no goal does and neither is set, they are widened"),
        "patience": Option(User, "patience", "The old place of `[usermodel] patience`"),
    },
    "usermodel": {
        "usersimulator": Option(Parts, "user", "`agenda`, `shopper` or `module.Class`"),
        "givesreason": Option(Shoppers, "gives_reason", "The chance that a shopper says why rows will not do"),
        "rejectioncost": Option(Shoppers, "rejection_cost", "What each list that a shopper turns down costs, beside its turn"),
        "inwords": Option(Shoppers, "in_words", "Shoppers speak in sentences, which go through the parser"),
        "configfile": Option(Files, "user", "The user's habits"),
        "patience": Option(User, "patience", "Repeats that end a dialogue: `n`, or `low,high` with high excluded"),
        "usenewgoalscenarios": Option(User, "new_goal_scenarios", "The user rejects offers and changes goals"),
        "oldstylepatience": Option(User, "old_style_patience", "Patience recovers"),
        "answerreqalways": Option(User, "answer_requests_always", "Questions are answered before the agenda"),
        "oldstylesampling": Option(Files, "old_style_sampling", "Draw both combination habits from 0 to 1"),
        "informcombinationprob": Option(Files, "inform_combination", "Beats `InformCombination` in the habits file"),
        "affirmcombinationprob": Option(Files, "affirm_combination", "Beats `AffirmCombination`"),
        "reqaltsaftervenrec": Option(Files, "req_alts_after_ven_rec1", "Beats `ReqAltsAfterVenRec1`"),
    },
    "errormodel": {
        "configfile": Option(Files, "errors", "The tables of the DSTC2 generator and scorer"),
        "nbestsize": Option(Channel, "nbest_size", "Hypotheses in a list"),
        "confusionmodel": Option(Channel, "confusions", "`RandomConfusions` or `LevenshteinConfusions`"),
        "nbestgeneratormodel": Option(Channel, "generator", "`UniformNBestGenerator`, `SampledNBestGenerator` or `DSTC2NBestGenerator`"),
        "confscorer": Option(Channel, "scorer", "`additive` or `DSTC2`"),
        "errorrate": Option(Channel, "error_percent", "In percent; beats the rates of training and testing"),
    },
    "eval": {
        "successmeasure": Option(Parts, "judge", "`objective`; `subjective`, under which no simulated dialogue succeeds; or `module.Class`"),
        "successreward": Option(Rewards, "success_reward", "Added at the end on success"),
        "failpenalty": Option(Rewards, "fail_penalty", "Subtracted on failure"),
        "penaliseallturns": Option(Rewards, "penalise_all_turns", "Each turn costs 1"),
        "turn_thresh": Option(Rewards, "free_turns", "Turns of a dialogue that are free"),
        "delayed_turn_penalty_set_in": Option(Rewards, "free_batches", "Batches of training in which turns are free"),
        "wrongvenuepenalty": Option(Rewards, "wrong_venue_penalty", "For an inform that contradicts the goal"),
        "notmentionedvaluepenalty": Option(Rewards, "not_mentioned_penalty", "For confirming a value that nobody has said"),
        "rewardvenuerecommended": Option(Rewards, "venue_reward", "For each turn in which a valid offer stands and all is answered"),
    },
    "topictracker": {
        "type": Option(Bot, "topic_tracker", "`keyword`, or `switch` to change domain only on `switch(\"D\")`"),
    },
    "semi": {
        "semitype": Option(Parts, "parser", "`rules`, `llm` or `module.Class`"),
        "llmurl": Option(LLM, "url", "The address of the language model's server, up to `/chat/completions`"),
        "llmmodel": Option(LLM, "model", "The model's name there"),
        "llmtimeout": Option(LLM, "timeout", "Seconds after which the built-in parser reads the turn"),
    },
    "semo": {
        "semotype": Option(Parts, "wording", "`BasicSemO`; `PassthroughSemO`, which replies with the act itself; or `module.Class`"),
        "templatefile": Option(Files, "templates", "Templates that beat the built-in wording"),
    },
}
# fmt: on

# These may also be written `[section_Domain]`, which beats the plain section.
PER_DOMAIN = (
    "policy", "gppolicy", "gpsarsa", "summaryacts", "goalgenerator", "usermodel", "errormodel",
    "eval", "ontology", "semi", "semo", "semibelief",
)  # fmt: skip
