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
