import functools
import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    folder = os.environ.get("CLAIMDASH_REAL_DATA")
    if not folder:
        pytest.skip("Set CLAIMDASH_REAL_DATA to the folder of public claim files")
    return Path(folder)


@pytest.fixture(scope="session")
def real_table(real_data):
    """Reads a public claim file by name, once for all tests."""
    from claimdash.reading import read

    return functools.cache(lambda name: read(real_data / name))
