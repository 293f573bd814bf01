import pytest

import controllability
from controllability.files.trials import read_trials


@pytest.fixture
def simulated():
    return controllability.simulate(participants=2, task=controllability.Task(pairs=30), seed=4)


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="trials.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return save


@pytest.fixture(scope="session")
def real(reference_data):
    return reference_data / "controllability" / "explore_predict.csv"


def people_of(source, **options):
    return list(read_trials(source, [], **options)[0])
