import pytest

from claimdash.modelling.planning import plan_study
from claimdash.modelling.running.runner import train
from tests.predicting.claims import as_table, claims


@pytest.fixture(scope="package")
def classes():
    table = as_table(claims(600, 0).drop(columns="Cost"))
    return train(table, plan_study(table, "Status", models=["linear", "tree"], folds=3))


@pytest.fixture(scope="package")
def amounts():
    table = as_table(claims(1500, 0).drop(columns="Status"))
    return train(table, plan_study(table, "Cost", models=["linear"], folds=3))
