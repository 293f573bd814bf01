"""Train models with random settings on scikit-learn's bundled data, and log their validation scores by epoch."""

import warnings
from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_diabetes, load_digits
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import scale

RUNS = 400
EPOCHS = 40


def _between(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _network(rng: np.random.Generator, fastest: float) -> dict[str, object]:
    return {
        "hidden_layer_sizes": [int(_between(rng, 4, 128))] * int(rng.integers(1, 3)),
        "solver": str(rng.choice(["sgd", "adam"])),
        "learning_rate_init": _between(rng, 1e-4, fastest),
        "alpha": _between(rng, 1e-6, 1),
        "batch_size": int(_between(rng, 32, 200)),
        "random_state": np.random.RandomState(rng.integers(2**31)),  # a number would repeat one shuffle in each epoch
    }


def digits(rng: np.random.Generator) -> Iterator[float]:
    """A network's error, in percent."""
    inputs, labels = load_digits(return_X_y=True)
    x, new_x, y, new_y = train_test_split(inputs / 16, labels, test_size=0.4, random_state=0)
    model = MLPClassifier(**_network(rng, 0.3))
    for _ in range(EPOCHS):
        yield 100 * (model.partial_fit(x, y, classes=range(10)).predict(new_x) != new_y).mean()


def diabetes(rng: np.random.Generator) -> Iterator[float]:
    """A network's squared error, in percent of the variance. These overfit, and some diverge."""
    x, new_x, y, new_y = train_test_split(*map(scale, load_diabetes(return_X_y=True)), test_size=0.4, random_state=0)
    model = MLPRegressor(**_network(rng, 1))
    for _ in range(EPOCHS):
        try:
            yield min(100 * ((model.partial_fit(x, y).predict(new_x) - new_y) ** 2).mean(), 1e30)
        except ValueError:  # its weights are no longer finite
            yield np.nan


def cancer(rng: np.random.Generator) -> Iterator[float]:
    """Boosted trees' log loss times 100, at three trees an epoch. The slow starters often end best."""
    x, new_x, y, new_y = train_test_split(*load_breast_cancer(return_X_y=True), test_size=0.4, random_state=0)
    model = GradientBoostingClassifier(
        n_estimators=3 * EPOCHS,
        learning_rate=_between(rng, 0.005, 1),
        max_depth=int(rng.integers(1, 6)),
        subsample=rng.uniform(0.3, 1),
        max_features=_between(rng, 0.05, 1),
        min_samples_leaf=int(_between(rng, 1, 50)),
        random_state=rng.integers(2**31),
    )
    for chances in list(model.fit(x, y).staged_predict_proba(new_x))[2::3]:
        yield 100 * log_loss(new_y, chances)


TASKS: list[Callable[[np.random.Generator], Iterator[float]]] = [digits, diabetes, cancer]


def train(task: Callable[[np.random.Generator], Iterator[float]], seed: int) -> pd.DataFrame:
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        curves = [list(task(np.random.default_rng([seed, run]))) for run in range(RUNS)]
    run, epoch = np.indices((RUNS, EPOCHS)).reshape(2, -1)
    return pd.DataFrame({"run": run, "epoch": epoch + 1, "val_loss": np.ravel(curves)})
