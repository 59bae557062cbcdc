"""Screening: a score for each column of x against one or more responses."""

from collections.abc import Callable, Mapping
from typing import Any

from numpy.typing import ArrayLike

from ._arrays import borrow
from ._columns import Naming
from ._data import read
from ._library import create, lib
from ._options import new_options
from ._progress import Progress, Watching
from ._table import Table


def screen_gcps(x: ArrayLike, y: ArrayLike, *, progress: Progress = None, **options: Any) -> Table:
    """Scores every column of `x` against the columns of `y`, by generalized correlation projection.

    The table has a row for each column of `x`, in order, with its `score`, `p_value`, `rank` and `selected`.
    """
    return _screen(lib.screen_gcps, x, y, progress, options)


def screen(x: ArrayLike, y: ArrayLike, *, progress: Progress = None, **options: Any) -> Table:
    """`screen_gcps` with a choice of score: `statistic` is "gcps", "trace", "linear" or "distance"."""
    return _screen(lib.osre_screen, x, y, progress, options)


def _screen(
    function: Callable[..., int], x: ArrayLike, y: ArrayLike, progress: Progress, options: Mapping[str, Any]
) -> Table:
    design = read("x", x)
    response = read("y", y, design.rows)
    given = new_options(options, design.columns, design.rows)
    with Naming(x=design.columns, y=response.columns), Watching(given, progress):
        handle = create("table", function, borrow(design.matrix), borrow(response.matrix), given)
    return Table._own(handle, design.columns.names)
