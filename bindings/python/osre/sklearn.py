"""Screening as a scikit-learn feature selector."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from ._columns import Columns, Naming, Selection
from ._frames import is_factor, is_frame
from ._screening import screen
from ._table import Table

__all__ = ["ScreeningSelector"]


class ScreeningSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the columns that `osre.screen` selects.

    The parameters are the options of `osre.screen`, and None leaves one at its default. With `classes=True`,
    the numbers in y are labels without an order, as text and factors always are.

    After `fit`, `table_` is the screen's table, and `scores_`, `pvalues_` and `ranking_` are its
    `adjusted_score`, `p_value` and `rank`.
    """

    def __init__(
        self,
        keep: int | None = None,
        *,
        fdr: float | None = None,
        statistic: str | None = None,
        iterations: int | None = None,
        unpenalized: Selection = None,
        basis_size: int | None = None,
        knots: str | None = None,
        response: str | None = None,
        preset: str | None = None,
        seed: int | None = None,
        threads: int | None = None,
        classes: bool = False,
    ) -> None:
        self.keep = keep
        self.fdr = fdr
        self.statistic = statistic
        self.iterations = iterations
        self.unpenalized = unpenalized
        self.basis_size = basis_size
        self.knots = knots
        self.response = response
        self.preset = preset
        self.seed = seed
        self.threads = threads
        self.classes = classes

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Scores every column of `X` against `y`, which may hold several responses."""
        # The library finds values that are not finite as it reads x, and says where they are.
        checks = ({"ensure_min_samples": 3, "ensure_all_finite": False}, {"ensure_2d": False, "dtype": None})
        x, responses = validate_data(self, X, y, validate_separately=checks)
        options = self.get_params()
        if options.pop("classes") or is_factor(y) or any(isinstance(value, str) for value in responses.flat[:1]):
            responses = _indicators(responses)
        columns = Columns(x.shape[1], X.columns if is_frame(X) else None)
        if self.unpenalized is not None:
            options["unpenalized"] = columns.positions("unpenalized", self.unpenalized)
        with Naming(x=columns):
            table = screen(x, responses, **options)
        self.table_ = Table(dict(table), columns.names)
        self.scores_, self.pvalues_, self.ranking_ = table["adjusted_score"], table["p_value"], table["rank"]
        return self

    def _get_support_mask(self) -> NDArray[np.bool_]:
        check_is_fitted(self)
        return self.table_["selected"].copy()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _indicators(labels: NDArray[Any]) -> NDArray[np.bool_]:
    """A response for each class, but only one for two classes."""
    blocks = []
    for column in labels.reshape(len(labels), -1).T:
        classes = np.unique(column)
        blocks.append(column[:, None] == (classes[1:] if len(classes) == 2 else classes))
    return np.hstack(blocks)
