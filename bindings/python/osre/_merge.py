"""Joining the tables of shards that ran apart."""

from collections.abc import Iterable
from typing import Any

from ._columns import Columns
from ._library import create, lib
from ._options import new_options
from ._table import Table


def merge(tables: Iterable[Table], rows: int = 0, **options: Any) -> Table:
    """Stacks the tables of shards, and redoes all that depends on more than one row.

    Shards of a fit differ in `targets`. Shards of a screen are blocks of columns, whose `column` counts
    in the whole of x; they also need `rows`, the number of rows of x, and the screen's `keep` or `fdr`.
    """
    shards = list(tables)
    handles = [shard._handle() for shard in shards]
    names = shards[0].feature_names if shards else None
    # The shards' `status` already shows which columns were `unpenalized`.
    given = new_options({**options, "unpenalized": None}, Columns(0))
    return Table._own(create("table", lib.osre_table_merge, handles, len(handles), rows, given), names)
