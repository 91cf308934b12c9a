"""Every model that claimdash offers. Adding one takes one entry here."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.linear_model import TweedieRegressor
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from claimdash.modelling.features.encoding import View
from claimdash.modelling.models.estimators import (
    REFIT_BELOW,
    Calibrated,
    Credible,
    Logistic,
    Neighbours,
    Stopped,
    Thinned,
    TwoStages,
)
from claimdash.modelling.models.svm import LANDMARKS, ExactClassifier, KernelClassifier, KernelRegressor
from claimdash.modelling.study import Task

# Ten folds of the exact SVM take about a minute on two cores.
MOST_STANDARD_ROWS = 20_000

YARDSTICKS = ("baseline", "estimate")  # On the leaderboard, but they predict no new claims.


@dataclass(frozen=True)
class Shape:
    """What a model may know about its training part when choosing its defaults.

    Amounts are scaled to a mean of 1 (or a spread of 1, if some are negative), and `noise` is then their
    variance. For classes it is how many rows it takes to meet one outside the commonest class, halved.
    A `standard` forest or SVM is scikit-learn's own, with its defaults.
    """

    rows: int
    columns: int
    classes: int
    power: float
    noise: float
    seed: int
    standard: bool = False

    @property
    def is_rare(self) -> bool:
        """Under one row in six is outside the commonest class."""
        return bool(self.classes) and self.noise > 3

    @property
    def step(self) -> int:
        """Where an outcome is rare, a forest and neighbours lose nothing by skipping common rows."""
        return 2 if self.is_rare and self.rows >= REFIT_BELOW else 1

    def leaf(self, telling_rows: float) -> int:
        return int(np.clip(telling_rows * self.noise, 1, max(2, self.rows // 25)))


@dataclass(frozen=True)
class Setting:
    """A setting that users can change. Its `choices` are also those that tuning tries."""

    label: str
    choices: Sequence[Any]
    only: Task | None = None

    def allows(self, value: Any) -> bool:
        """One of the words, or a number of the same sort and at most ten times beyond the choices."""
        usual = self.choices[0]
        if isinstance(usual, str):
            return value in self.choices
        return type(value) in (int, type(usual)) and usual / 10 <= value <= 10 * self.choices[-1]


@dataclass(frozen=True)
class Model:
    """`build(shape, **settings)` gives a scikit-learn estimator. It trains on at most `most_rows` rows."""

    name: str
    good_for: str
    build: Callable[..., Any] | None = None
    view: View = "ordered"
    settings: Mapping[str, Setting] = field(default_factory=dict)
    most_rows: int | None = None
    tasks: tuple[Task, ...] = ("classification", "regression")
    amount_name: str | None = None
    approximation: str = ""
    # Rough costs of one fit, for the progress bar and for refusing work that would not fit in memory.
    effort: float = 1.0
    bytes_a_cell: int = 14
    bytes_a_row: int = 0

    def settings_for(self, task: Task) -> dict[str, Setting]:
        return {name: setting for name, setting in self.settings.items() if setting.only in (None, task)}


def forest(shape: Shape, leaf: int = 0, columns: float = 0) -> Any:
    if shape.standard:
        own: dict[str, float] = {"min_samples_leaf": leaf or 1, "random_state": shape.seed}
        own |= {"max_features": float(min(columns, 1))} if columns else {}
        if shape.classes:
            return RandomForestClassifier(**own)
        return Credible(RandomForestRegressor(**own), shape.power)
    # Each tree sees a sample, which costs little accuracy and most of the time.
    sample = min(shape.rows * 0.7, 8_000 + 0.06 * shape.rows)
    tried = columns * shape.columns or np.clip(
        shape.columns / 4,
        shape.columns**0.5,
        (1.3 if shape.classes and shape.columns < 50 and not shape.is_rare else 2) * shape.columns**0.5,
    )
    common = {
        "n_estimators": 50 if shape.rows < 20_000 else 30,
        "max_samples": max(1, int(sample / shape.step)),
        "max_features": int(np.clip(round(tried), 1, shape.columns)),
        "random_state": shape.seed,
    }
    if shape.classes:
        leaf = leaf or min(shape.leaf(4), 8)
        # Small nodes hold mostly noise. Left whole, fewer trees do as well.
        common |= {
            "n_estimators": int(
                np.clip(200_000 * max(1, shape.noise / 3) / sample, 17, 50 if shape.step == 1 else 40)
            ),
            "min_samples_leaf": leaf,
        }
        split = int(np.clip(shape.rows / 150 / shape.noise, 2, 40))
        trees = RandomForestClassifier(criterion="entropy", min_samples_split=split, **common)
        return Calibrated(_thinned(trees, shape.step))
    return Credible(RandomForestRegressor(min_samples_leaf=shape.leaf(leaf or 6), **common), shape.power)


def _thinned(estimator: Any, step: int) -> Any:
    return estimator if step == 1 else Thinned(estimator, step)


def svm(shape: Shape, C: float = 1.0, width: float = 1.0) -> Any:
    if shape.standard and shape.classes:
        return Calibrated(ExactClassifier(C, width), floor=0.0, keeps_classes=True)
    if shape.standard:
        return Credible(SVR(C=C, gamma=width / shape.columns), shape.power)
    if shape.classes:
        return Calibrated(KernelClassifier(C, width), floor=0.0)
    return Credible(KernelRegressor(C / shape.noise, width), shape.power)


def boosting(shape: Shape, rate: float = 0, leaves: int = 0) -> Any:
    # A round costs a tree for each class, and a pass over all the rows.
    costly = max((shape.classes - 0.5) / 2, shape.rows / 500_000)
    size = shape.rows**0.5 / 4 if shape.classes else shape.rows / shape.noise / 200
    # Many claims of each class bear longer steps, smaller trees and an earlier stop.
    ample = bool(shape.classes) and shape.rows > 20_000 and not shape.is_rare
    rate = rate or float(np.clip(0.08 * costly, 0.14 if ample else 0.12 if shape.is_rare else 0.08, 0.3))
    common = {
        "learning_rate": rate,
        "max_leaf_nodes": leaves or int(np.clip(size, 4, max(31, 48 / shape.noise))),
        "min_samples_leaf": min(20, shape.leaf(20)) if shape.classes else shape.leaf(8),
        "l2_regularization": 20.0 if shape.is_rare else 10.0 if shape.classes else 8 * shape.noise,
        "max_features": 1.0 if shape.classes and shape.columns <= (50 if shape.is_rare else 12) else 0.5,
        "max_iter": int(np.clip(400 / max(costly, 1), 25, 400)),
        "n_iter_no_change": max(4, round(0.8 / rate)),
        "tol": 1e-4,
        "random_state": shape.seed,
    }
    if ample:
        common |= {
            "max_leaf_nodes": leaves or min(20 + shape.rows // 15_000, 48),
            "min_samples_leaf": 30,
            # The penalty grows with the rows, or one long step in a rare class throws the fit off.
            "l2_regularization": max(20.0, shape.rows / 5_000),
            "n_iter_no_change": max(3, round(0.6 / rate)),
            "tol": 5e-4,
        }
    checked = int(max(2_000 if ample else 2_500 * shape.noise, shape.rows / 25))
    if shape.classes:
        return Stopped(HistGradientBoostingClassifier(**common), checked)
    # scikit-learn's boosting has no Tweedie loss. Poisson has the same log link and takes zeros.
    loss = {0.0: "squared_error", 2.0: "gamma"}.get(shape.power, "poisson")
    return Stopped(HistGradientBoostingRegressor(loss=loss, **common), checked)


def two_stages(shape: Shape) -> Any:
    return TwoStages(partial(_stage, shape))


def _stage(shape: Shape, rows: int, power: float, noise: float) -> Any:
    # Inputs say far less about a claim's size than about its chance.
    return linear(replace(shape, rows=rows, power=power, noise=noise), 1.0 if power == 1 else 0.1)


def linear(shape: Shape, freedom: float = 1.0) -> Any:
    if shape.classes:
        model = Logistic(tol=1e-3, max_iter=150)
        # scikit-learn 1.10 replaces C with its inverse, alpha, but needs a newer Python than 3.11.
        return model.set_params(**{"alpha": 1 / freedom} if "alpha" in model.get_params() else {"C": freedom})
    # The penalty is a prior belief that one input moves the amount by about a fifth.
    penalty = 25 * shape.noise / (shape.rows * freedom)
    return TweedieRegressor(power=shape.power, alpha=penalty, tol=1e-4, max_iter=150)


def tree(shape: Shape, depth: int = 8, criterion: str = "gini") -> Any:
    common = {"max_depth": depth, "min_samples_leaf": shape.leaf(15), "random_state": shape.seed}
    if shape.classes:
        return Calibrated(DecisionTreeClassifier(criterion=criterion, **common), floor=0.005)
    leaves = int(np.clip(shape.rows / shape.noise / 100, 3, 60))
    return Credible(DecisionTreeRegressor(max_leaf_nodes=leaves, **common), shape.power)


def neighbours(shape: Shape, count: int = 0) -> Any:
    step = 1 if count else shape.step
    count = max(1, min(count or min(shape.leaf(20), 300), shape.rows // 2))
    if shape.classes:
        return Calibrated(_thinned(Neighbours(count // step), step), floor=0.2 / count, most_rows=1_000)
    return Credible(Neighbours(count), shape.power)


def bayes(shape: Shape, smoothing: float = 0.03) -> Any:
    return Calibrated(GaussianNB(var_smoothing=smoothing), floor=1e-12)


def neural(shape: Shape, units: int = 64, penalty: float = 0.01) -> Any:
    batch = int(np.clip(shape.rows // 40, 8, 512))
    common = {
        "hidden_layer_sizes": (units,),
        "alpha": penalty * shape.noise,
        "batch_size": batch,
        "learning_rate_init": 0.003,
        # A fixed, short training: stopping early on accuracy learns nothing when one class is rare.
        "max_iter": int(np.clip(1_500 * batch / shape.rows / shape.noise**0.5, 3, 20)),
        "random_state": shape.seed,
    }
    if shape.classes:
        return Calibrated(MLPClassifier(**common), floor=1e-6)
    return Credible(MLPRegressor(loss="poisson" if shape.power else "squared_error", **common), shape.power)


MODELS: dict[str, Model] = {
    "baseline": Model(
        "Baseline", "Always gives the commonest class, or the average. The score to beat.", effort=0.01
    ),
    "estimate": Model("Your estimate", "What is done today, from a column of yours.", tasks=("regression",)),
    "linear": Model(
        "Logistic regression",
        "Adds up one effect for each input. Quick, and easy to explain.",
        linear,
        "stepped",
        {"freedom": Setting("Freedom to fit", (0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0))},
        amount_name="GLM",
        effort=0.5,
        bytes_a_cell=5,
    ),
    "tree": Model(
        "Decision tree",
        "A few yes-or-no questions that you can read as rules.",
        tree,
        settings={
            "depth": Setting("Most questions in a row", (2, 3, 4, 6, 8, 12, 16)),
            "criterion": Setting("Split classes by", ("gini", "entropy"), only="classification"),
        },
        effort=0.3,
        most_rows=1_000_000,
    ),
    "bayes": Model(
        "Naive Bayes",
        "Weighs each input on its own. Very quick, and rarely the best.",
        bayes,
        "scaled",
        {"smoothing": Setting("Smoothing", (0.001, 0.01, 0.03, 0.1, 0.3))},
        most_rows=1_000_000,
        tasks=("classification",),
        effort=0.2,
    ),
    "boosting": Model(
        "Gradient boosting",
        "Small trees that correct each other. Most often the best.",
        boosting,
        settings={
            "rate": Setting("Learning rate", (0.03, 0.05, 0.1, 0.2, 0.3)),
            "leaves": Setting("Leaves in a tree", (4, 8, 16, 31, 63)),
        },
    ),
    "forest": Model(
        "Random forest",
        "Many trees that vote. Dependable on almost any file.",
        forest,
        settings={
            "leaf": Setting("Fewest claims in a leaf", (1, 3, 5, 10, 25)),
            "columns": Setting("Share of inputs tried at a split", (0.1, 0.2, 0.35, 0.5, 0.8)),
        },
        most_rows=1_000_000,
    ),
    "svm": Model(
        "SVM",
        "Draws smooth borders (RBF kernel). Good with money columns.",
        svm,
        "scaled",
        {
            "C": Setting("C: the cost of a mistake", (0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0)),
            "width": Setting("How tightly borders can bend", (0.25, 0.5, 1.0, 2.0, 4.0)),
        },
        most_rows=200_000,
        approximation=f"kernel approximated through {LANDMARKS} claims",
        bytes_a_row=8 * LANDMARKS,
    ),
    "two_stages": Model(
        "Two stages",
        "The chance of a claim times its size, from two GLMs.",
        two_stages,
        "stepped",
        bytes_a_cell=5,
        tasks=("regression",),
    ),
    "neighbours": Model(
        "Nearest neighbours",
        "Follows the most similar past claims. Best with few inputs.",
        neighbours,
        "scaled",
        {"count": Setting("Neighbours", (3, 5, 10, 20, 50, 100, 200))},
        most_rows=20_000,
    ),
    "neural": Model(
        "Neural network",
        "Learns smooth, tangled effects. Needs many claims.",
        neural,
        "scaled",
        {
            "units": Setting("Hidden units", (16, 32, 64, 128)),
            "penalty": Setting("Penalty on large weights", (0.001, 0.01, 0.1, 1.0)),
        },
        most_rows=300_000,
    ),
    "ensemble": Model("Blend", "A weighted mix of the other chosen models."),
}


def model_name(model: str, task: Task) -> str:
    return (task == "regression" and MODELS[model].amount_name) or MODELS[model].name
