import numpy as np
import pandas as pd
import pytest

ROWS = 3000


@pytest.fixture
def rng():
    return np.random.default_rng(5)


@pytest.fixture
def claims(rng):
    """A clean file of claims, for tests to plant one thing in."""
    loss = pd.Timestamp("2018-01-01") + pd.to_timedelta(rng.integers(0, 1400, ROWS), "D")
    return pd.DataFrame(
        {
            "Claim No": [f"C{number:06}" for number in range(ROWS)],
            "Loss Date": loss,
            "Reported": loss + pd.to_timedelta(rng.integers(0, 20, ROWS), "D"),
            "Branch": rng.choice(["North", "South", "East"], ROWS),
            "Age": rng.integers(18, 85, ROWS),
            "Cost": rng.lognormal(7, 1.3, ROWS).round(2),
            "Outcome": rng.choice(["Paid", "Declined", "Withdrawn"], ROWS, p=[0.6, 0.38, 0.02]),
        }
    )
