"""Joining the tables of shards that ran apart."""

from collections.abc import Iterable
from typing import Any

from ._columns import Columns
from ._errors import fault
from ._library import create, lib
from ._options import new_options
from ._table import Names, Table


def merge(tables: Iterable[Table], rows: int = 0, **options: Any) -> Table:
    """Stacks the tables of shards, and redoes all that depends on more than one row.

    Shards of a fit differ in `targets`. Shards of a screen are blocks of columns, whose `column` counts
    in the whole of x; they also need `rows`, the number of rows of x, and the screen's `keep` or `fdr`.
    """
    shards = list(tables)
    if not all(isinstance(shard, Table) for shard in shards):
        raise fault("tables", "must be a list of tables, such as those of model.table()")
    if rows < 0:
        raise fault("rows", f"is {rows}, and must be the number of rows of x")
    names = shards[0].feature_names if shards else None
    if not all(_agree(names, shard.feature_names) for shard in shards):
        raise fault("tables", "differ in their `feature_names`, and so are not shards of one x")
    handles = [shard._handle() for shard in shards]
    # The shards' `status` already shows which columns were `unpenalized`.
    given = new_options({**options, "unpenalized": None}, Columns(0))
    return Table._own(create("table", lib.osre_table_merge, handles, len(handles), rows, given), names)


def _agree(names: Names, others: Names) -> bool:
    if names is None or others is None or names is others:
        return True
    return list(map(str, names)) == list(map(str, others))
