from random import Random

import numpy as np
import pytest

gymnasium = pytest.importorskip("gymnasium")
pytest.importorskip("gpdial.adapters.gym")

from gymnasium.utils.env_checker import check_env  # noqa: E402

ID = "gpdial/Dialogue-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "source",
    [
        {},
        {"domain": "DemoLaptops", "environment": "env4"},
        {"config": "config/Tut-gp-Restaurants.cfg"},
        {"domain": ["DemoRestaurants", "DemoHotels"]},
        {"domain": "DemoRestaurants,DemoShop", "environment": "shop1"},
        {"config": "config/Tut-generic-CamInfo.cfg"},
    ],
)
def test_check_env(source):
    check_env(gymnasium.make(ID, **source).unwrapped)


def test_rewards_and_masks():
    env, rng, successes = gymnasium.make(ID, environment="env1"), np.random.default_rng(0), 0
    for seed in range(60):
        (_, info), rewards, over = env.reset(seed=seed), [], False
        while not over:
            assert (info["action_mask"] == env.unwrapped.action_masks()).all()
            _, reward, over, cut, info = env.step(rng.choice(np.flatnonzero(info["action_mask"])))
            rewards.append(reward)
        assert (rewards, cut) == ([-1] * (len(rewards) - 1) + [20 * info["is_success"] - 1], False)
        assert len(rewards) <= 25
        successes += info["is_success"]
    assert 20 < successes < 55
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_the_vector_form_equals_single_environments():
    many, singles = gymnasium.make_vec(ID, 3), [gymnasium.make(ID) for _ in range(3)]
    observations, _ = many.reset(seed=10)
    assert (observations == [env.reset(seed=10 + n)[0] for n, env in enumerate(singles)]).all()
    for action in (0, 3, 6):
        observations, *_, infos = many.step(np.full(3, action))
        assert (observations == [env.step(action)[0] for env in singles]).all()
        assert (many.action_masks() == infos["action_mask"]).all()
    assert many.metadata["autoreset_mode"] == gymnasium.vector.AutoresetMode.NEXT_STEP


def test_several_domains_earn_what_the_simulator_gives():
    from gpdial import Policy
    from gpdial.simulation.simulator import Phase

    class Cycling(Policy):
        def decide(self, belief, rng, explore):
            allowed = self.actions.allowed(belief)
            return self.take(allowed[-len(belief.moves) % len(allowed)], belief, rng)

    env = gymnasium.make(ID, domain=["DemoRestaurants", "DemoHotels"]).unwrapped
    changes, domains = 0, env._simulator.domains
    domains |= {name: x._replace(policy=Cycling(x.domain)) for name, x in domains.items()}
    for seed in range(30):
        (observation, _), total, over, spoken = env.reset(seed=seed), 0, False, []
        while not over:
            spoken.append(env.domain_names[observation[:2].argmax()])
            agent = env._visits[-1].agent
            chosen = agent.policy.decide(agent.belief, Random(0), False).action
            assert agent.belief.domain.name == spoken[-1]
            observation, reward, over, _, _ = env.step(env.action_names.index(chosen))
            total += reward
        outcomes = env._simulator.play(
            Phase(False, 15), int(np.random.default_rng(seed).integers(2**40))
        )
        assert list(dict.fromkeys(spoken)) == [x.domain for x in outcomes]
        assert total == sum(x.reward for x in outcomes)
        changes += len(outcomes) > 1
    assert changes > 5


def test_the_vector_form_renders_and_cuts_short():
    many = gymnasium.make_vec(ID, 2, render_mode="ansi", max_episode_steps=2)
    many.reset(seed=0)
    assert [many.step(np.zeros(2, int))[3].tolist() for _ in range(2)] == [[False] * 2, [True] * 2]
    assert [text.count("System: request(") for text in many.render()] == [2, 2]
    assert many.action_masks().shape == (2, many.single_action_space.n)
