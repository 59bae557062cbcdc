"""The error that bad input raises."""

from collections.abc import Hashable


class InputError(ValueError):
    """Data, an argument or an option that cannot be used.

    `argument` names it. `row` and `column` place the fault in it, from 0, or are None.
    """

    def __init__(self, message: str, argument: str = "", row: int | None = None, column: int | None = None) -> None:
        super().__init__(message)
        self.argument, self.row, self.column = argument, row, column


def fault(argument: str, cause: str, row: int | None = None, column: int | None = None) -> InputError:
    """An error worded as the library's own are."""
    place = "".join(f", {axis} {index}" for axis, index in (("row", row), ("column", column)) if index is not None)
    return InputError(f"{argument}{place}: {cause}", argument, row, column)


def name_column(error: InputError, name: Hashable) -> None:
    """Adds the name of the error's column to its message."""
    _reword(error, f"column {error.column} ({str(name)!r})")


def move_column(error: InputError, column: int) -> None:
    """Renumbers the error's column."""
    _reword(error, f"column {column}")
    error.column = column


def _reword(error: InputError, words: str) -> None:
    error.args = (str(error).replace(f"column {error.column}", words, 1),)
