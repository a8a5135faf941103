import numpy as np
import pytest

import gpdial

pytest.importorskip("sb3_contrib")
from gpdial.adapters.baselines import DQN, PPO


@pytest.mark.parametrize("rival", [DQN, PPO])
def test_a_rival_is_sound_keeps_to_the_mask_and_beats_random(rival, restaurants):
    gpdial.check_policy(rival)
    before = np.random.get_state()[1].tolist()
    policy = gpdial.train(rival(restaurants), 400, "env1")
    assert np.random.get_state()[1].tolist() == before
    random = gpdial.evaluate(gpdial.RandomPolicy(restaurants), 100, "env1")
    assert gpdial.evaluate(policy, 100, "env1").reward > random.reward + 8
    openings = {
        x["transcript"][0]["action"] for x in gpdial.simulate(rival(restaurants), 30, "env1")
    }
    assert not openings & {"bye", "reqmore", "inform_byname", "inform_alternatives"}


def test_rivals_share_the_benchmarks_table(pydial):
    flags = "--tasks=env3-DemoHotels", "--checkpoints=30", "--test=5", "--workers=1"
    plain = "--set=gpdial.adapters.baselines.PPO.features=False"
    results = pydial.results("benchmark", "--policy=dqn,ppo,hdc", plain, *flags)
    assert [(x["policy"], x["trained_dialogues"]) for x in results] == [
        ("dqn", 30),
        ("ppo", 30),
        ("hdc", 0),
    ]


def test_ppo_never_learns_from_a_batch_of_one_turn(restaurants):
    policy = gpdial.train(PPO(restaurants, dialogues=1, batch_size=2, epochs=1), 6)
    assert all(np.isfinite(weights).all() for weights in policy.arrays().values())
