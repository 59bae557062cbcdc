"""Lasso and group lasso problems, and the objective by which every solver's answer is judged.

    half the mean deviance + penalty * sum over terms of sqrt(width) * norm of the term's coefficients

A term is a block of `width` centred columns of the design, orthogonal and of mean square 1.
"""

from dataclasses import dataclass

import numpy as np
from designs import Array, coefficients, predictors
from scipy.interpolate import BSpline

BASIS_SIZE = 6


@dataclass
class Problem:
    kind: str
    """One of "lasso", "binary lasso" and "group lasso"."""
    x: Array
    y: Array
    design: Array
    width: int
    largest_penalty: float
    penalty: float

    def objective(self, predictor: Array, norms: Array) -> float:
        """The objective of a fit with this linear predictor, whose terms' coefficients have these norms."""
        is_binary = self.kind == "binary lasso"
        losses = np.logaddexp(0, predictor) - self.y * predictor if is_binary else (self.y - predictor) ** 2 / 2
        return float(losses.mean() + self.penalty * np.sqrt(self.width) * norms.sum())

    def objective_at(self, solution: Array) -> float:
        """The objective of an intercept followed by the coefficients of the design."""
        return self.objective(solution[0] + self.design @ solution[1:], term_norms(solution[1:], self.width))

    def path(self, length: int) -> Array:
        """Falling penalties that end at the problem's own."""
        return np.geomspace(self.largest_penalty, self.penalty, length + 1)[1:].astype(np.float64)


def term_norms(values: Array, width: int) -> Array:
    norms: Array = np.linalg.norm(values.reshape(-1, width), axis=1)
    return norms


def spline_block(column: Array) -> Array:
    """An orthonormal basis of the centred cubic splines with knots at quantiles: the space that osre uses."""
    knots = np.pad(np.quantile(column, np.linspace(0, 1, BASIS_SIZE - 2)), 3, mode="edge")
    basis = BSpline.design_matrix(column, knots, 3).toarray()[:, 1:]
    block: Array = np.linalg.qr(basis - basis.mean(axis=0))[0] * np.sqrt(len(column))
    return block


def simulate(kind: str, design: str, rows: int, columns: int, share: float) -> Problem:
    """A problem whose penalty is `share` of the smallest that leaves every term out."""
    random = np.random.default_rng(1)
    x, truth = predictors(random, design, rows, columns), coefficients(random, columns)
    x -= x.mean(axis=0)
    x /= x.std(axis=0)
    if kind == "group lasso":
        y: Array = np.sin(1.5 * x) @ truth + random.standard_normal(rows)
        terms: Array = np.asfortranarray(np.hstack([spline_block(column) for column in x.T]))
        width = BASIS_SIZE - 1
    else:
        is_binary = kind == "binary lasso"
        y = (
            np.where(x @ truth > random.logistic(size=rows), 1.0, 0.0)
            if is_binary
            else x @ truth + random.standard_normal(rows)
        )
        terms, width = x, 1
    largest = float(term_norms(terms.T @ (y - y.mean()) / rows, width).max() / np.sqrt(width))
    return Problem(kind, x, y, terms, width, largest, share * largest)
