import pickle
import threading

import pytest

from mlecore.lessons.uncertainty import comparisons, experiments
from mlecore.lessons.uncertainty.examples import EXAMPLES
from mlecore.ui import simulating


def test_an_endless_simulation_lets_a_short_one_through():
    started, finished = threading.Event(), threading.Event()

    def endless(progress):
        started.set()
        while not finished.is_set():
            progress(0)

    slow = threading.Thread(target=simulating.in_turns, args=(endless, id), daemon=True)
    quick = threading.Thread(target=simulating.in_turns, args=(lambda _: finished.set(), id), daemon=True)
    slow.start()
    started.wait()
    quick.start()
    assert finished.wait(30)
    slow.join()


def test_a_result_is_shared_and_an_abandoned_one_is_started_again():
    calls = []

    def experiment(setting, progress):
        calls.append(setting)
        if len(calls) == 1:
            raise InterruptedError
        return [setting]

    with pytest.raises(InterruptedError):
        simulating.simulated(experiment, 7)
    assert simulating.simulated(experiment, 7) is simulating.simulated(experiment, 7)
    assert calls == [7, 7]


def test_the_largest_results_fit_the_cache():
    example, most = EXAMPLES["gamma"], experiments.MOST_SAMPLES
    results = [
        experiments.shrinkage(example, 2, most, 0),
        experiments.coverages(example, 2, experiments.MOST_N, most, 0),
        experiments.ladder(example, 2, experiments.MOST_N, 0, "profile"),
        experiments.divisors(most, 0),
        experiments.wrong_model(100, 0),
        *(comparisons.company(data, 0) for data in comparisons.CHECKS),
    ]
    assert max(len(pickle.dumps(result)) for result in results) < simulating.LARGEST_RESULT
