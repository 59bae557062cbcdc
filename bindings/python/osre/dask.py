"""Fits and screens in shards, on whichever scheduler Dask is set to use.

The data are part of the task graph and are never scattered, so Dask can redo the shards of a lost worker.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np
from dask.base import compute, is_dask_collection
from dask.delayed import delayed
from numpy.typing import ArrayLike, NDArray

from . import _screening
from ._columns import Columns, Naming, Positions
from ._data import Data, read
from ._errors import InputError, fault, move_column
from ._merge import merge
from ._model import LEVEL, Model
from ._table import Table

__all__ = ["fit", "screen"]


def fit(
    method: Callable[..., Model], x: ArrayLike, y: ArrayLike, *, shards: int, level: float = LEVEL, **options: Any
) -> Table:
    """The table of `method(x, y, **options)`, with its `targets` split into shards. Each shard reads all of x."""
    if options.get("prescreen") is not None:
        raise fault("prescreen", "needs all columns at once and cannot be sharded")
    columns, chosen = _read(x).columns, options.pop("targets", None)
    targets = np.arange(columns.count) if chosen is None else columns.positions("targets", chosen)
    shared = [data if is_dask_collection(data) else delayed(data, traverse=False) for data in (x, y)]
    given = delayed({"threads": 1, "progress": False, **options}, traverse=False)
    parts = (targets[start:stop] for start, stop in _ranges(len(targets), shards))
    return merge(compute(*(delayed(_fit_shard)(method, *shared, part, level, given) for part in parts)))


def screen(x: ArrayLike, y: ArrayLike, *, shards: int, **options: Any) -> Table:
    """The table of `osre.screen(x, y, **options)`, with x split into blocks of columns."""
    if options.get("iterations") not in (None, 1):
        raise fault("iterations", "needs all columns at once and cannot be sharded")
    design, chosen = _read(x), options.pop("unpenalized", None)
    response = read("y", y, design.rows)
    given = np.empty(0, np.intp) if chosen is None else design.columns.positions("unpenalized", chosen).astype(np.intp)
    shared = delayed(design.matrix[:, given]), given, delayed(response.matrix), {"threads": 1, **options}
    blocks = _ranges(design.columns.count, shards)
    with Naming(x=design.columns, y=response.columns):
        tables = compute(*(delayed(_screen_block)(design.matrix[:, a:b], a, *shared) for a, b in blocks))
    return Table(dict(merge(tables, design.matrix.shape[0], **options)), design.columns.names)


def _read(x: Any) -> Data:
    """Like `read`, but a Dask array stays where it is."""
    if not is_dask_collection(x):
        return read("x", x)
    if not hasattr(x, "chunks") or x.ndim != 2 or np.isnan(x.shape).any():
        raise fault("x", "must be a Dask array of two dimensions with a known shape, or data in memory")
    return Data(x, Columns(x.shape[1]))


def _ranges(count: int, shards: int) -> list[tuple[int, int]]:
    if shards < 1:
        raise fault("shards", f"is {shards}, and must be at least 1")
    parts = max(min(shards, count), 1)
    return list(pairwise(count * part // parts for part in range(parts + 1)))


def _fit_shard(
    method: Callable[..., Model], x: Any, y: Any, targets: NDArray[Any], level: float, options: dict[str, Any]
) -> Table:
    return method(x, y, targets=Positions(targets), **options).table(level)


def _screen_block(
    block: Any, start: int, given_values: Any, given: NDArray[np.intp], y: NDArray[Any], options: dict[str, Any]
) -> Table:
    """Screens a block, followed by the `unpenalized` columns that lie outside it, whose rows are then dropped."""
    width = block.shape[1]
    outside = (given < start) | (given >= start + width)
    columns = np.concatenate([np.arange(start, start + width), given[outside]])
    local = np.where(outside, width + np.cumsum(outside) - 1, given - start)
    try:
        if outside.any():
            block = np.ma.hstack([block, given_values[:, outside]])
        table = _screening.screen(block, y, unpenalized=local, progress=False, **options)
    except InputError as error:
        if error.argument in ("x", "unpenalized") and error.column is not None:
            move_column(error, int(columns[error.column]))
        raise
    return Table({**dict(table), "column": columns}).take(slice(width))
