import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, LinearSVC

from claimdash.modelling.models.svm import KernelClassifier


def classes(rows):
    X, y = make_classification(rows, 6, n_informative=4, n_classes=3, flip_y=0.05, random_state=0)
    return X.astype(np.float32), y


@pytest.mark.parametrize("rows", [1_000, 20_000])
def test_the_solver_finds_what_liblinear_finds(rows):
    X, y = classes(rows)
    machine = KernelClassifier(landmarks=40).fit(X, y)
    features = machine.features(X)
    oracle = LinearSVC(fit_intercept=False, tol=1e-7, dual=False).fit(features, y)
    assert np.abs(machine.decision_function(X) - oracle.decision_function(features)).mean() < 0.005


def test_with_every_row_a_landmark_the_kernel_is_exact():
    X, y = classes(200)
    machine = KernelClassifier().fit(X, y)
    features = machine.features(X)[:, :-1]
    assert features @ features.T == pytest.approx(rbf_kernel(X, gamma=1 / (6 * X.var())), abs=1e-3)


def test_it_is_as_accurate_as_the_exact_svm():
    X, y = classes(5_000)
    ours = KernelClassifier().fit(X[:3000], y[:3000]).predict_proba(X[3000:]).argmax(axis=1)
    assert np.mean(ours == y[3000:]) > SVC().fit(X[:3000], y[:3000]).score(X[3000:], y[3000:]) - 0.01
