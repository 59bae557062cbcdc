import os

import matplotlib
import numpy as np
import pandas as pd
import pytest

matplotlib.use("Agg")
# scikit-learn's estimator checks need this before SciPy is imported.
os.environ["SCIPY_ARRAY_API"] = "1"


@pytest.fixture
def x():
    return np.random.default_rng(0).normal(size=(60, 80))


@pytest.fixture
def y(x):
    return 2 * x[:, 0] - 2 * x[:, 3] + np.random.default_rng(1).normal(size=len(x))


@pytest.fixture
def frame(x):
    return pd.DataFrame(x.copy(), index=[f"s{row}" for row in range(len(x))]).add_prefix("g")
