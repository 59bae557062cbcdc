"""The columns of x: finding them by name or position, and naming them in errors."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral
from types import TracebackType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, fault, name_column
from ._frames import is_unlabelled

if TYPE_CHECKING:
    import pandas as pd

Selection = Hashable | Iterable[Hashable]
"""One column or several, each by name or position, or a mask over all."""


@dataclass(frozen=True)
class Positions:
    """A selection that is already resolved, and so is never taken for names."""

    values: NDArray[Any]


@dataclass(frozen=True)
class Columns:
    """How many columns there are, their names if they have any, and the levels of the factors among them."""

    count: int
    names: "pd.Index[Any] | None" = None
    levels: dict[int, list[Hashable]] = field(default_factory=dict)

    @cached_property
    def _has_numbers_for_names(self) -> bool:
        names = self.names
        if names is None or names.inferred_type == "string" or is_unlabelled(names):
            return False
        return any(isinstance(name, Integral) and name != position for position, name in enumerate(names))

    def named(self, argument: str, name: Hashable) -> int:
        """The position of the column with this name."""
        if self.names is None:
            raise fault(argument, f"{name!r} is not an integer, and the columns of x have no names")
        if name not in self.names:
            raise fault(argument, f"x has no column named {name!r}")
        if not isinstance(position := self.names.get_loc(name), int | np.integer):
            raise fault(argument, f"x has more than one column named {name!r}")
        return int(position)

    def position(self, argument: str, column: Hashable) -> int:
        """The position, from 0, of a column given by name or by position."""
        if isinstance(column, bool) or not isinstance(column, Integral):
            return self.named(argument, column)
        if self._has_numbers_for_names:
            cause = "could be a position or a name, since x has integers for names; pass x.rename(columns=str)"
            raise fault(argument, f"{column} {cause}")
        if not -self.count <= int(column) < self.count:
            raise fault(argument, f"index {column} is out of range; x has columns 0 to {self.count - 1}")
        return int(column) % self.count

    def positions(self, argument: str, chosen: Selection) -> NDArray[np.uintp]:
        if isinstance(chosen, Positions):
            return chosen.values.astype(np.uintp)
        many: Any = chosen if isinstance(chosen, Iterable) and not isinstance(chosen, str) else [chosen]
        items = many.tolist() if isinstance(many, np.ndarray) and many.ndim == 1 else list(many)
        kinds = set(map(type, items))
        if kinds and kinds <= {bool, np.bool_}:
            if len(items) != self.count:
                raise fault(argument, f"is a mask of {len(items)} entries, and x has {self.count} columns")
            return np.flatnonzero(items).astype(np.uintp)
        if kinds == {int} and min(items) >= 0 and max(items) < self.count and not self._has_numbers_for_names:
            return np.array(items, np.uintp)
        if not all(issubclass(kind, Hashable) for kind in kinds):
            raise fault(argument, "must be a flat list of names or positions")
        return np.array([self.position(argument, item) for item in items], np.uintp)


class Naming:
    """A context that adds the column's name to an `InputError` in one of the given arguments."""

    def __init__(self, **columns: Columns) -> None:
        self._columns = columns

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, InputError) and error.column is not None:
            # Every matrix or list but y that has columns has those of x.
            columns = self._columns.get(error.argument if error.argument in ("y", "weights", "points") else "x")
            if columns and columns.names is not None and error.column < columns.count:
                name_column(error, columns.names[error.column])
