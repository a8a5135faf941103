"""Time per dialogue and peak memory as training goes on.

python benchmarks/scaling.py env3-CR gp 40000 --root PYDIAL_FILES
"""

import argparse
import resource
import time
from pathlib import Path

from gpdial.experiment.benchmark.tasks import task_config
from gpdial.experiment.configuration.experiment import Experiment
from gpdial.simulation.simulator import Phase
from gpdial.support.threads import one_thread

arguments = argparse.ArgumentParser(description=__doc__)
arguments.add_argument("task")
arguments.add_argument("policy")
arguments.add_argument("dialogues", type=int)
arguments.add_argument("--root", type=Path)
given = arguments.parse_args()

experiment = Experiment(task_config(given.task, given.policy, given.root), seed=0)
simulator, phase = experiment.simulator(), Phase(True, experiment.config.run.train_error)
with one_thread():
    for end in range(1000, given.dialogues + 1, 1000):
        start = time.process_time()
        reward = sum(simulator.play(phase, index)[0].reward for index in range(end - 1000, end))
        if end in (1000, 2000, 5000) or end % (given.dialogues // 4) == 0:
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(
                f"{end:7} dialogues: {time.process_time() - start:.2f} ms each, "
                f"{peak:.0f} MB, reward {reward / 1000:.1f}"
            )
