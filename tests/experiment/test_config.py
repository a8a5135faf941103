from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gpdial.experiment.configuration.config import load_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.experiment.configuration.parameter_files import read_error_tables, read_habits
from gpdial.experiment.runs.evaluation import simulated_evaluation
from gpdial.experiment.runs.training import Training
from gpdial.policy.gp_policy import GPSettings
from gpdial.support.errors import InputError

CLEAN = "[GENERAL]\ndomains = DemoHotels,DemoRestaurants\nseed = 7\n[gpsarsa]\nscale = 2.5\n"


def load(text, *overrides):
    Path("my.cfg").write_bytes(text.encode())
    return load_config("my.cfg", overrides)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "  # a note\n"),
        CLEAN.replace("\n", " ; a note\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ",\n    "),
        CLEAN.replace("\nseed", "\n    seed"),
        CLEAN.replace(" = ", ": "),
        CLEAN.replace("= 7", "= 007"),
        CLEAN.replace("2.5", '"2.5"'),
        CLEAN.replace("[GENERAL]", "[General]").replace("scale", "Scale"),
        CLEAN.replace("2.5", "1") + "[gpsarsa]\nscale = 2.5\n",
        "[DEFAULT]\nhalf = 5\nseed = 7\n"
        + CLEAN.replace("2.5", "2.%(half)s").replace("seed = 7\n", ""),
    ],
)
def test_as_people_type_it(text):
    assert load(text).values == load(CLEAN).values


def test_the_domains_section_wins_and_the_command_line_beats_both():
    text = CLEAN + "sigma = 4\n[gpsarsa_DemoHotels]\nscale = 1\n"
    hotels, restaurants = (
        load(text).settings(GPSettings, d) for d in ("DemoHotels", "DemoRestaurants")
    )
    assert (hotels.scale, hotels.sigma, restaurants.scale) == (1, 4, 2.5)
    assert load(text, "gpsarsa.scale=9").settings(GPSettings, "DemoHotels").scale == 9


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("[policy]\npolicytyp = gp", "Did you mean policytype?"),
        ("[polcy]\npolicytype = gp", "Did you mean policy?"),
        ("[policy_DemoHotel]\npolicytype = gp", "Did you mean DemoHotels?"),
        ("[policy]\nscale = 3", "It belongs in [gpsarsa]"),
        ("[gppolicy]\nkernel = polysrot", "Did you mean polysort?"),
        ("[policy]\npolicytype = dqn", "dqn is one of PyDial's neural policies"),
        ("[policy]\npolicytype = nowhere.Policy", "cannot import nowhere"),
        ("[policy]\npolicytype = json.JSONDecoder", "not a subclass"),
        ("[agent]\nmaxturns = 2.5", "whole number"),
        ("[gpsarsa]\nsigma = nan", "must be a number"),
        ("[exec_config]\ntrainerrorrate = 15%", "Rates are plain numbers"),
        ("[usermodel]\npatience = 4,4", "high above low"),
        ("[usermodel]\nsimlevel = text", "not supported"),
        ("[usermodel]\nconfigfile = nope.cfg", "nope.cfg"),
        ("[errormodel]\nconfscorer = DSTC2\nnbestsize = 9", "nbestsize to 6"),
        ("[GENERAL]\nsingledomain = True", "2 domains"),
        ("[policycommittee]\nbcm = True", "pctype"),
        ("just words", "line 6"),
    ],
)
def test_refusals_name_the_mend(more, message):
    with pytest.raises(InputError) as refusal:
        Experiment(load(CLEAN + more)).simulator()
    assert message in str(refusal.value)


def test_idle_options_are_listed_once(caplog):
    load(CLEAN + "[um]\npatience = 5\n[agent]\nsavefrequency = 3\n")
    assert caplog.messages == [
        "These options have no effect here: [um] patience; [agent] savefrequency."
    ]


def test_a_snapshot_reads_back():
    config = load(CLEAN, "policy.policydir=50% done", "policy_DemoHotels.policytype=gp")
    assert load(str(config)).values == config.values


def test_parameter_files():
    path = Path("user.cfg")
    path.write_text("greeting=[0.1 , .3]  # why\n\n  Repeat = 0.5\ncorrectNBLenDist = [1, 3,]\n")
    low, high = read_habits(path)
    assert (low.greeting, high.greeting, high.repeat, high.thank_ack1) == (0.1, 0.3, 0.5, 0.1)
    assert read_error_tables(path).correct_nb_len_dist == (1, 3)
    for line, message in [
        ("Greting = 1", "Greeting"),
        ("", "no parameters"),
        ("Greeting = 0,5", "line 1"),
        ("Greeting = 2", "probab"),
    ]:
        path.write_text(line)
        with pytest.raises(InputError, match=message):
            read_habits(path)


@given(
    st.lists(
        st.sampled_from(
            ["[agent]", "[", "]", "maxturns", "=", " ", "\n", "%", "(", "7", "#", ":", "\r"]
        )
    )
)
def test_any_text_is_read_or_refused(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzzed.cfg"
    path.write_text(CLEAN + "".join(pieces))
    try:
        assert load_config(path).run.seed == 7
    except InputError as refusal:
        assert "fuzzed.cfg" in str(refusal)


def test_pydials_files_run_unchanged(pydial_root):
    small = [
        "exec_config.numtrainbatches=1",
        "exec_config.traindialogsperbatch=6",
        "exec_config.numbatchtestdialogs=6",
    ]
    trainable = [
        *pydial_root.glob("config/Tut-*-*.cfg"),
        *pydial_root.glob("config/*/env*-hdc-*.cfg"),
    ]
    simulated = list(pydial_root.glob("config/simulate_*.cfg"))
    assert (len(trainable), len(simulated)) == (23, 4)
    for path in trainable:
        training = Training(load_config(path, small, pydial_root))
        training._draw_curves = lambda: None
        assert sum(result.dialogues for result in training.run()) >= 12, path
    for path in simulated:
        results = simulated_evaluation(load_config(path, [], pydial_root), 6, 10).run()
        assert sum(result.dialogues for result in results) >= 6, path
