"""Simulated predictors and coefficients. A seed gives the same data in every process."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
SIGNALS = 5


def predictors(random: np.random.Generator, design: str, rows: int, columns: int) -> Array:
    """Column-major standard normals: "AR 0.5" has correlation 0.5 between neighbours, "equal 0.8" 0.8 between all."""
    kind, correlation = design.split()[0], float(design.split()[1])
    x = random.standard_normal((columns, rows)).T
    if kind == "equal":
        x *= np.sqrt(1 - correlation)
        x += np.sqrt(correlation) * random.standard_normal((rows, 1))
    else:
        for column in range(1, columns):
            x[:, column] = correlation * x[:, column - 1] + np.sqrt(1 - correlation**2) * x[:, column]
    return x


def coefficients(random: np.random.Generator, columns: int) -> Array:
    """A few coefficients of 0.5 to 1.5 in size, with random places and signs."""
    values = np.zeros(columns)
    places = random.choice(columns, SIGNALS, replace=False)
    values[places] = np.linspace(0.5, 1.5, SIGNALS) * random.choice([-1, 1], SIGNALS)
    return values
