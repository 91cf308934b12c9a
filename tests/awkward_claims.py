"""Synthetic claims whose headers and classes look like markup, with a personal column among them."""

import numpy as np
import pandas as pd

TARGET = "=1+1"
CLASSES = ["</script>", "<b>a</b>", "=2+2", "![x](y)"]
HEADERS = ["<script>", "![x](http://127.0.0.1:9/x)", "$5_$10", "理赔 ካሳ"]
NAMES = [f"{first} {last}" for first in ("Maria", "John", "Sara") for last in ("Quorn", "Zelk", "Vimm")]


def awkward_claims(rows=400):
    random = np.random.default_rng(0)
    outcome = random.integers(0, 4, rows)
    names = random.choice(NAMES, rows).tolist()
    return pd.DataFrame(
        {
            "Claim Number": [f"CLM-{77000 + row}" for row in range(rows)],
            "Claimant Name": [names[0].upper(), *names[1:]],
            HEADERS[0]: (outcome + random.normal(5, 1.2, rows)).round(2),
            HEADERS[1]: random.choice(CLASSES, rows),
            HEADERS[2]: random.gamma(2, 500, rows).round(2),
            HEADERS[3]: random.choice(["ሀ", "是"], rows),
            TARGET: np.array(CLASSES)[outcome],
        }
    )
