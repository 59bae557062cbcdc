"""The one kind of result: named columns of numbers."""

from collections.abc import Hashable, Iterator, KeysView, Mapping, Sequence
from enum import IntEnum
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import as_vector, counted
from ._errors import fault
from ._library import CData, call, create, ffi, lib, text, texts

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

Names: TypeAlias = "Sequence[Hashable] | pd.Index[Any] | None"

PRINTED_ROWS = 10

_TYPES = {"index": np.int64, "integer": np.int64, "flag": np.bool_, "double": np.float64}


class Status(IntEnum):
    """The values of a table's `status`. A row that is not OK has NaN for its inference."""

    OK = lib.OSRE_ROW_OK
    CONSTANT = lib.OSRE_ROW_CONSTANT
    NOT_IDENTIFIABLE = lib.OSRE_ROW_NOT_IDENTIFIABLE
    NOT_CONVERGED = lib.OSRE_ROW_NOT_CONVERGED
    EXCLUDED = lib.OSRE_ROW_EXCLUDED
    SCREENED_OUT = lib.OSRE_ROW_SCREENED_OUT


class Table:
    """Named, read-only NumPy columns of one length, which `len` gives.

    `table["estimate"]` is a column, and `dict(table)` all of them. `column`, `other`, `rank` and `status`
    are integers, `selected` and `strong` are booleans, and the rest are doubles.
    """

    def __init__(
        self,
        columns: Mapping[str, ArrayLike],
        feature_names: Names = None,
        index: Names = None,
    ) -> None:
        """`feature_names` names every column of x. `index` labels the rows of a table that has no `column`."""
        self._doubles = {name: as_vector(name, values).view() for name, values in dict(columns).items()}
        if len({len(values) for values in self._doubles.values()}) > 1:
            raise fault("columns", "differ in length")
        for values in self._doubles.values():
            values.flags.writeable = False
        self.feature_names, self._index = feature_names, index
        self._typed: dict[str, NDArray[Any]] = {}

    @classmethod
    def _own(cls, handle: CData, feature_names: Names = None, index: Names = None) -> "Table":
        """A table over the library's own memory, which lives as long as any of its arrays."""
        table, size = cls({}, feature_names, index), 8 * lib.osre_table_rows(handle)

        def keep_alive(_: CData) -> CData:
            return handle

        for position in range(lib.osre_table_cols(handle)):
            name = lib.osre_table_column_name(handle, position)
            memory = ffi.buffer(ffi.gc(lib.osre_table_column(handle, name), keep_alive), size)
            table._doubles[text(name)] = np.frombuffer(memoryview(memory).toreadonly())
        return table

    def _handle(self) -> CData:
        """A copy that the library can read."""
        pointers = [counted(values)[0] for values in self._doubles.values()]
        return create("table", lib.osre_table_new, texts(self), pointers, len(self), len(pointers))

    def __getitem__(self, name: str) -> NDArray[Any]:
        if not isinstance(name, str):
            raise KeyError("a table is indexed by the name of one column; choose rows with take()")
        if name not in self._doubles:
            raise KeyError(f"the table has no {name!r}; it has {', '.join(self)}")
        if name not in self._typed:
            kind = text(lib.osre_column_type(*texts([name])))
            self._typed[name] = self._doubles[name].astype(_TYPES[kind], copy=False)
            self._typed[name].flags.writeable = False
        return self._typed[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._doubles)

    def __len__(self) -> int:
        return len(next(iter(self._doubles.values()), ()))

    def __reduce__(self) -> tuple[Any, ...]:
        return Table, (self._doubles, self.feature_names, self._index)

    def keys(self) -> KeysView[str]:
        return self._doubles.keys()

    @property
    def labels(self) -> list[Hashable]:
        """What each row is about: a column of x, by name if it has one, a group, or a row of new data."""
        if "column" in self._doubles:
            return self._names("column")
        return list(range(len(self)) if self._index is None else self._index)

    def _names(self, key: str) -> list[Hashable]:
        positions: list[Any] = self[key].tolist()
        if self.feature_names is None:
            return positions
        # Looking a name up in a pandas index costs as much as listing dozens.
        names = list(self.feature_names) if 32 * len(self) > len(self.feature_names) else self.feature_names
        return [names[position] for position in positions]

    def take(self, rows: ArrayLike | slice) -> "Table":
        """The rows at these positions, in this slice, or where this mask is true."""
        key: Any = list(rows) if isinstance(rows, tuple) else rows
        chosen = np.arange(len(self))[key].reshape(-1)
        labels = None if "column" in self._doubles else self.labels
        index = None if labels is None else [labels[row] for row in chosen]
        return Table({name: values[chosen] for name, values in self._doubles.items()}, self.feature_names, index)

    def top(self, count: int = PRINTED_ROWS) -> "Table":
        """The most notable rows: by `rank` if there is one, otherwise by `p_value`."""
        if count < 0:
            raise fault("count", f"is {count}, and must be at least 0")
        keys: dict[str, ArrayLike] = {
            name: self._doubles[name] for name in ("rank", "p_value") if name in self._doubles
        }
        numbered = Table({**keys, "row": np.arange(len(self))})._handle()
        best = Table._own(create("table", lib.osre_table_top, numbered, min(count, len(self))))
        return self.take(best["row"].astype(np.intp))

    def text(self, columns: Sequence[str] = ()) -> str:
        """Every row as aligned text, with these columns or all."""
        # The library prints labels in place of indices, so each index becomes the place of its own label.
        is_labelled = "column" in self._doubles or self._index is not None
        labels, shown = (self.labels if is_labelled else []), dict(self._doubles)
        if is_labelled:
            shown.pop("column", None)
            shown = {"column": np.arange(len(self), dtype=np.float64), **shown}
        if "other" in shown:
            shown["other"] = len(labels) + np.arange(len(self), dtype=np.float64)
            labels += self._names("other")
        chosen = texts([columns] if isinstance(columns, str) else columns)
        names, out = texts(labels), ffi.new("char **")
        call(lib.osre_table_text, Table(shown)._handle(), chosen, len(chosen), names, len(names), out)
        lines = text(ffi.gc(out[0], lib.osre_text_free)).rstrip("\n")
        return lines if "column" in self._doubles or not is_labelled else lines.replace("column", " " * 6, 1)

    def __repr__(self) -> str:
        if len(self) <= 2 * PRINTED_ROWS:
            return self.text()
        if "column" in self._doubles and "p_value" in self._doubles:
            return f"{self.top().text()}\n(the top {PRINTED_ROWS} of {len(self)} rows)"
        return f"{self.take(slice(PRINTED_ROWS)).text()}\n(the first {PRINTED_ROWS} of {len(self)} rows)"

    def to_pandas(self) -> "pd.DataFrame":
        """A frame of copies, indexed by `labels`; a covariance is indexed by both of its columns."""
        import pandas as pd

        if "other" in self._doubles:
            index: pd.Index[Any] = pd.MultiIndex.from_arrays([self.labels, self._names("other")])
        else:
            index = self._index if isinstance(self._index, pd.Index) else pd.Index(self.labels)
        return pd.DataFrame({name: self[name] for name in self}, index=index, copy=True)

    def plot(self, ax: "Axes | None" = None, *, top: int | None = None) -> "Axes":
        """Draws a curve with its bands, a screen's scores, or intervals.

        `top` is how many intervals are drawn, 20 by default, or how many scores are named, 5 by default.
        """
        from ._plots import plot

        return plot(self, ax, top)
