"""The columns of x: finding them by name or position, and naming them in errors."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Integral, Real
from types import TracebackType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, fault, name_column
from ._frames import Levels, check_alignment, is_unlabelled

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
    levels: Levels = field(default_factory=dict)

    @cached_property
    def _has_plain_names(self) -> bool:
        return self.names is None or self.names.inferred_type == "string" or is_unlabelled(self.names)

    @cached_property
    def _numbers_for_names(self) -> set[Any]:
        """The names that are numbers other than their own positions."""
        names = () if self.names is None or self._has_plain_names else self.names
        return {name for position, name in enumerate(names) if isinstance(name, Real) and name != position}

    @cached_property
    def _has_integers_for_names(self) -> bool:
        return any(isinstance(name, Integral) for name in self._numbers_for_names)

    @cached_property
    def _unrepeated(self) -> "tuple[pd.Index[Any], NDArray[np.intp]]":
        """The names that occur once, and their positions. pandas scans the whole of an index that has repeats."""
        assert self.names is not None
        positions = np.flatnonzero(~self.names.duplicated(keep=False))
        return self.names[positions], positions

    def named(self, argument: str, name: Hashable) -> int:
        """The position of the column with this name."""
        if self.names is None:
            raise fault(argument, f"{name!r} is not an integer, and the columns of x have no names")
        names, positions = self._unrepeated
        if name in names and isinstance(place := names.get_loc(name), int | np.integer):
            return int(positions[place])
        raise fault(argument, f"x has {'more than one' if name in self.names else 'no'} column named {name!r}")

    def position(self, argument: str, column: Hashable) -> int:
        """The position, from 0, of a column given by name or by position."""
        if not isinstance(column, Hashable):
            raise fault(argument, "must be the name or the position of one column")
        if isinstance(column, bool) or not isinstance(column, Integral):
            return self.named(argument, column)
        if self._has_integers_for_names or column in self._numbers_for_names:
            cause = "could be a position or a name, since x has numbers for names; pass x.rename(columns=str)"
            raise fault(argument, f"{column} {cause}")
        if not -self.count <= int(column) < self.count:
            raise fault(argument, f"index {column} is out of range; x has columns 0 to {self.count - 1}")
        return int(column) % self.count

    def positions(self, argument: str, chosen: Selection) -> NDArray[np.uintp]:
        if isinstance(chosen, Positions):
            return chosen.values.astype(np.uintp)
        many: Any = chosen if isinstance(chosen, Iterable) and not isinstance(chosen, str | bytes) else [chosen]
        many = np.atleast_1d(many) if isinstance(many, np.ndarray) else many
        items = many.tolist() if isinstance(many, np.ndarray) and many.ndim == 1 else list(many)
        kinds = set(map(type, items))
        if kinds and kinds <= {bool, np.bool_}:
            if len(items) != self.count:
                raise fault(argument, f"is a mask of {len(items)} entries, and x has {self.count} columns")
            check_alignment(argument, chosen, self.names, "columns")
            return np.flatnonzero(items).astype(np.uintp)
        if kinds == {int} and min(items) >= 0 and max(items) < self.count and self._has_plain_names:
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
