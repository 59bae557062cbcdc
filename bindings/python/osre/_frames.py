"""pandas objects as matrices. pandas is never imported here: whoever holds a frame has imported it."""

import sys
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, TypeGuard

import numpy as np
from numpy.typing import NDArray

from ._arrays import MISSING, as_matrix
from ._errors import InputError, fault, move_column

if TYPE_CHECKING:
    import pandas as pd

Levels = dict[int, list[Hashable]]
"""The levels of each column that is a factor, by its position. The first is coded 0 and the second 1."""


def is_frame(data: object) -> TypeGuard["pd.DataFrame"]:
    return isinstance(data, getattr(sys.modules.get("pandas"), "DataFrame", ()))


def is_series(data: object) -> TypeGuard["pd.Series[Any]"]:
    return isinstance(data, getattr(sys.modules.get("pandas"), "Series", ()))


def is_factor(data: object) -> bool:
    """Whether this is a `Categorical`, or a series of one."""
    return isinstance(getattr(data, "dtype", None), getattr(sys.modules.get("pandas"), "CategoricalDtype", ()))


def is_unlabelled(index: "pd.Index[Any]") -> bool:
    return index.equals(sys.modules["pandas"].RangeIndex(len(index)))


def _levels_of(argument: str, series: "pd.Series[Any]", position: int) -> list[Hashable]:
    factor = series if len(series.cat.categories) <= 2 else series.cat.remove_unused_categories()
    if len(levels := list(factor.cat.categories.tolist())) > 2:
        cause = f"is a factor of {len(levels)} levels; expand it with pandas.get_dummies(..., drop_first=True)"
        raise fault(argument, cause, column=position)
    return levels


def frame_matrix(argument: str, frame: "pd.DataFrame", levels: Levels, *, learn: bool = False) -> NDArray[Any]:
    """A frame's values, with each column that is in `levels` coded by them.

    With `learn`, the frame's own factors are added to `levels`. Without, they must hold numbers, and stand for those.
    """
    if not levels:
        # Two conversions share memory only if the frame is one block, and that spares a look at every column's type.
        head = frame.iloc[:1]
        if (first := head.to_numpy()).dtype.kind in "biuf" and np.may_share_memory(first, head.to_numpy()):
            return as_matrix(argument, frame.to_numpy())
        types: set[Any] = set(frame.dtypes)
        if all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in types):
            return as_matrix(argument, frame.to_numpy(dtype=np.result_type(np.bool_, *types)))
    matrix = np.empty(frame.shape, order="F")
    for position, (_, series) in enumerate(frame.items()):
        matrix[:, position : position + 1] = series_matrix(argument, series, position, levels, learn=learn)
    return matrix


def series_matrix(
    argument: str, series: "pd.Series[Any]", position: int, levels: Levels, *, learn: bool = False
) -> NDArray[Any]:
    """The column at `position` of a frame, as a matrix of one column."""
    if position not in levels and isinstance(series.dtype, np.dtype) and series.dtype.kind in "biuf":
        return as_matrix(argument, series.to_numpy())
    if (missing := series.isna().to_numpy()).any():
        raise fault(argument, MISSING, int(missing.argmax()), position)
    if learn and is_factor(series):
        levels[position] = _levels_of(argument, series, position)
    if position in levels:
        if (unknown := ~series.isin(levels[position]).to_numpy()).any():
            cause = f"{series.iloc[unknown.argmax()]!r} is none of the factor's levels, {levels[position]}"
            raise fault(argument, cause, int(unknown.argmax()), position)
        return as_matrix(argument, series.isin(levels[position][1:]).to_numpy())
    if series.dtype.kind in "mMc":
        raise fault(argument, f"has type {series.dtype}, and must hold real numbers", column=position)
    try:
        return as_matrix(argument, series.to_numpy())
    except InputError as error:
        move_column(error, position)
        if learn and series.nunique() == 2:
            error.args = (f'{error}; for a factor of two levels, use .astype("category")',)
        raise


def check_alignment(argument: str, data: object, labels: "pd.Index[Any] | None", axis: str = "rows") -> None:
    """Refuses a pandas object whose index shows that pairing it with x by position would mix things up."""
    if labels is None or not (is_series(data) or is_frame(data)):
        return
    index = data.index
    if len(index) != len(labels) or index.equals(labels):
        return
    if not (is_unlabelled(index) or is_unlabelled(labels)) or index.isin(labels).all():
        cause = f"its index differs from the {axis} of x; reindex it, or pass .to_numpy() to pair them by position"
        raise fault(argument, cause)
