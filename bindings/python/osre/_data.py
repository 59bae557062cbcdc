"""The caller's data, whatever holds it, as a matrix and what is known of its rows and columns."""

import sys
from collections.abc import Hashable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._arrays import as_matrix, as_vector
from ._columns import Columns, Naming
from ._errors import fault
from ._frames import check_alignment, frame_matrix, is_factor, is_frame, is_series, is_unlabelled, series_matrix

if TYPE_CHECKING:
    import pandas as pd


class Data(NamedTuple):
    matrix: NDArray[Any]
    columns: Columns
    rows: "pd.Index[Any] | None" = None


def read(argument: str, data: object, rows: "pd.Index[Any] | None" = None) -> Data:
    """Any matrix or vector. `rows` is the index of x, which that of `data` must not contradict."""
    check_alignment(argument, data, rows)
    if is_frame(data):
        columns = Columns(data.shape[1], data.columns)
        with Naming(**{"x": columns, argument: columns}):
            return Data(frame_matrix(argument, data, columns.levels, learn=True), columns, data.index)
    if is_series(data):
        columns = Columns(1, None if data.name is None else sys.modules["pandas"].Index([data.name]))
        with Naming(**{"x": columns, argument: columns}):
            return Data(series_matrix(argument, data, 0, columns.levels, learn=True), columns, data.index)
    if is_factor(data):
        return read(argument, sys.modules["pandas"].Series(data))._replace(rows=None)
    matrix = as_matrix(argument, data)
    return Data(matrix, Columns(matrix.shape[1]))


def read_numbers(argument: str, data: object) -> NDArray[Any]:
    """A matrix of quantities, such as weights, in which a factor stands for its labels and not for 0 and 1."""
    if is_series(data):
        return series_matrix(argument, data, 0, {})
    return frame_matrix(argument, data, {}) if is_frame(data) else as_matrix(argument, data)


def read_new_rows(data: object, columns: Columns) -> Data:
    """Rows for a model with these columns. A frame's columns are matched by name, and a vector is one row."""
    with Naming(x=columns):
        return _new_rows(data, columns)


def _new_rows(data: object, columns: Columns) -> Data:
    if is_series(data) and columns.count > 1:
        data = data.to_frame().T
    elif is_series(data):
        data = data.to_frame(None if columns.names is None else columns.names[0])
    if not is_frame(data):
        return Data(as_matrix("x", data, as_row=columns.count > 1), columns)
    if columns.names is not None and not data.columns.equals(columns.names):
        if not columns.names.is_unique:
            raise fault("x", "must have the fit's column names in order, since some repeat")
        given = Columns(data.shape[1], data.columns)
        data = data.iloc[:, [given.named("x", name) for name in columns.names]]
    return Data(frame_matrix("x", data, columns.levels), columns, data.index)


def read_loadings(loadings: object, columns: Columns) -> NDArray[Any]:
    """A row for each contrast. Those given by name are 0 for every column that they leave out."""
    with Naming(x=columns):
        return _loadings(loadings, columns)


def _loadings(loadings: object, columns: Columns) -> NDArray[Any]:
    if is_series(loadings):
        # Without names to match, an index of integers holds positions. A default one must still span all columns.
        index = loadings.index
        is_positional = index.dtype.kind in "iu" and index.is_unique and not is_unlabelled(index)
        loadings = loadings.to_dict() if columns.names is None and is_positional else loadings.to_frame().T
    if is_frame(loadings):
        if columns.names is None:
            return read_numbers("loadings", loadings)
        matrix = np.zeros((len(loadings), columns.count))
        for name, series in loadings.items():
            position = columns.named("loadings", name)
            matrix[:, position : position + 1] += series_matrix("loadings", series, position, {})
        return matrix
    rows = [loadings] if isinstance(loadings, Mapping) else loadings
    if isinstance(rows, list | tuple) and all(isinstance(row, Mapping) for row in rows):
        matrix = np.zeros((len(rows), columns.count))
        for out, row in zip(matrix, rows, strict=True):
            np.add.at(out, columns.positions("loadings", list(row)), as_vector("loadings", list(row.values())))
        return matrix
    return as_matrix("loadings", loadings, as_row=True)


def read_groups(groups: Any, columns: Columns) -> tuple[list[Hashable] | None, list[NDArray[np.uintp]]]:
    """The labels of groups, if they have any, and the positions of each one's columns."""
    wanted = "must be a list of groups, each a list of columns"
    if isinstance(groups, str) or not isinstance(groups, Iterable):
        raise fault("groups", wanted)
    if isinstance(groups, Mapping):
        return list(groups), [columns.positions("groups", group) for group in groups.values()]
    members = list(groups)
    if all(map(np.isscalar, members)) and len(set(members)) < len(members):
        raise fault("groups", f"{wanted}, and not a group's label for each column")
    return list(groups.index) if is_series(groups) else None, [columns.positions("groups", group) for group in members]
