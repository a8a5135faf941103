"""The simulated user, speaking in words."""

from random import Random

from gpdial.dialogue.acts import HELLO
from gpdial.language.glossary import slot_words
from gpdial.simulation.judge import goal_met
from gpdial.simulation.users.goals import GoalSampler, GoalSettings
from gpdial.simulation.users.habits import UserSettings
from gpdial.simulation.users.reactions import SimulatedUser

FRAMES = {
    "hello": ["Hi there. {}", "Hello! {}"],
    "inform": ["{}", "Well, {}"],
    "affirm": ["Yes. {}", "That's right. {}"],
    "negate": ["No. {}", "Nope. {}"],
    "reqalts": ["Is there anything else? {}", "Show me another one. {}"],
    "thankyou": ["Thanks a lot."],
    "ack": ["Okay.", "Sounds good."],
    "bye": ["That's all, goodbye.", "Bye!"],
}


def spoken(act, domain, rng):
    def label(slot):
        return slot_words(domain, slot).label

    def thing(slot, value):
        if slot in domain.yes_no_slots:
            return f"{'' if value == '1' else 'no '}{label(slot)}"
        if slot == "name" or (len(value) > 8 and rng.random() < 0.5):
            return value
        return rng.choice([f"{value} {label(slot)}", f"{label(slot)} {value}"])

    def wish(slot, value):
        if value is None:
            return rng.choice(["What is its {}?", "Could you tell me the {}?"]).format(label(slot))
        if slot == "type":
            return f"I'm looking for a {value}."
        if value == "dontcare":
            return (
                rng.choice(["I don't care about the {}.", "The {} doesn't matter."]).format(
                    label(slot)
                )
                if slot
                else "I don't mind."
            )
        return rng.choice(["I'd like {}.", "{}, please."]).format(thing(slot, value))

    if act.type == "confirm":
        return (
            " ".join(
                f"Does it have {thing(*item)}?"
                for item in act.items
                if item[1] and item[0] not in ("type", "name")
            )
            or "What is its name?"
        )
    if act.type == "deny":
        return f"No. {wish(*act.items[1])}"
    return rng.choice(FRAMES.get(act.type, ["{}"])).format(
        " ".join(wish(*item) for item in act.items)
    )


def success_in_words(bot, dialogues):
    """The share of dialogues that meet the user's goal within 25 turns."""
    (desk,) = bot.desks.values()
    goals, successes = GoalSampler(desk.domain, GoalSettings()), 0
    for seed in range(dialogues):
        rng, dialogue, act = Random(seed), bot.open(seed), HELLO
        user = SimulatedUser(
            desk.domain, UserSettings(new_goal_scenarios=True), goals.draw(rng), rng
        )
        while not dialogue.over and dialogue.turns < 25:
            act = dialogue.say(spoken(user.reply(act), desk.domain, rng)).act
        successes += goal_met(desk.domain, user.goal)
    return successes / dialogues
