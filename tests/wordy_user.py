"""The simulated user, speaking in words of its own: nothing here comes from the parser's lists."""

from random import Random
from statistics import fmean

from gpdial.dialogue.acts import HELLO
from gpdial.simulation.users.agenda_user import AgendaUser
from gpdial.simulation.users.habits import UserSettings

# What the speaker calls a slot whose name is not plain English.
CALLED = {"pricerange": "price range", "checkin": "check-in time", "tastingnotes": "tasting notes"}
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
        return CALLED.get(slot, slot)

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


def talk_in_words(bot, domain, dialogues):
    """The share of dialogues that meet the user's goal within 25 turns, and the mean reward."""
    user, outcomes = AgendaUser(domain, behaviour=UserSettings(new_goal_scenarios=True)), []
    for seed in range(dialogues):
        rng, dialogue, act = Random(seed), bot.open(seed), HELLO
        user.draw_goal(rng)
        while not dialogue.over and dialogue.turns < 25:
            act = dialogue.say(spoken(user.reply(act, rng), domain, rng)).act
        outcomes.append((user.is_satisfied(), 20 * user.is_satisfied() - dialogue.turns))
    return tuple(map(fmean, zip(*outcomes)))
