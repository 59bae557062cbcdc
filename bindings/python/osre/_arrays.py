"""Array-likes as matrices that the library can read, in place wherever it has their element type."""

import re
from decimal import Decimal
from itertools import chain
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, fault
from ._library import CData, ffi, lib

MISSING = "is missing; every value must be finite"

_ELEMENTS = {
    np.dtype(np.float64): lib.OSRE_F64,
    np.dtype(np.float32): lib.OSRE_F32,
    np.dtype(np.int8): lib.OSRE_I8,
    np.dtype(np.int32): lib.OSRE_I32,
}


def as_matrix(argument: str, data: object, *, as_row: bool = False) -> NDArray[Any]:
    """A two-dimensional array of one of the library's element types. A vector is one column, or one row."""
    array = _as_array(argument, data)
    if array.ndim == 1:
        array = array[None, :] if as_row else array[:, None]
    if array.ndim != 2:
        if hasattr(data, "toarray"):
            raise fault(argument, f"is sparse; pass {argument}.toarray()")
        shape = f" of shape {array.shape}" if array.ndim else ""
        raise fault(argument, f"must be a vector or a matrix, and is a {type(data).__name__}{shape}")
    if type(array) is not np.ndarray:
        if array.dtype.names is None and np.ma.is_masked(array):
            row, column = np.unravel_index(np.argmax(np.ma.getmask(array)), array.shape)
            raise fault(argument, MISSING, int(row), int(column))
        array = np.asarray(array)
    if array.dtype not in _ELEMENTS:
        array = _converted(argument, array)
    # Two strides of 0, as a broadcast scalar has, would tell the library that the matrix is packed.
    return array if array.flags.aligned and any(array.strides) else array.copy()


def as_vector(argument: str, data: object) -> NDArray[np.float64]:
    matrix = as_matrix(argument, [data] if np.isscalar(data) else data)
    if matrix.shape[1] != 1:
        raise fault(argument, f"must be a vector, and has shape {matrix.shape}")
    return np.ascontiguousarray(matrix[:, 0], np.float64)


def as_number(argument: str, value: object) -> float:
    if not isinstance(value, Real):
        raise fault(argument, f"must be a number, and is {value!r:.40}")
    return float(value)


def _as_array(argument: str, data: Any) -> NDArray[Any]:
    is_list = isinstance(data, list | tuple)
    try:
        # NumPy would drop the masks of a list's rows.
        has_masks = is_list and any(issubclass(kind, np.ma.MaskedArray) for kind in set(map(type, data)))
        array: NDArray[Any] = np.ma.stack(data) if has_masks else np.asanyarray(data)
    except ValueError as error:
        raise fault(argument, "its rows differ in length") from error
    # One string in a list makes text of all its numbers, which would hide where the string is.
    return np.array(data, object) if is_list and array.dtype.kind in "US" else array


def _converted(argument: str, array: NDArray[Any]) -> NDArray[Any]:
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind == "b" or (kind == "u" and size == 1 and array.max(initial=0) < 128):
        return array.view(np.int8)
    if kind in "iuf":
        return array.astype(np.float32 if size <= 2 else np.float64)
    if kind in "OUS":
        kinds = {kind for kind in set(map(type, array.flat)) if not issubclass(kind, Real | Decimal | np.bool_)}
        if kinds:
            raise _not_a_number(argument, array, kinds)
        try:
            return array.astype(np.float64)
        except OverflowError as error:
            raise fault(argument, "holds a number that is too large for a double") from error
    raise fault(argument, f"has type {array.dtype}, and must hold real numbers")


def _not_a_number(argument: str, array: NDArray[Any], kinds: set[type]) -> InputError:
    """The error for the first entry of these types. A word goes before digits, since it is what made them text."""
    entries = ((index, value) for index, value in enumerate(array.flat) if type(value) in kinds)
    first = next(entries)
    index, value = next((entry for entry in chain([first], entries) if not _is_digits(entry[1])), first)
    shown = repr(value.item() if isinstance(value, np.str_ | np.bytes_) else value)
    cause = "is a number held as text" if _is_digits(value) else "is not a number"
    return fault(argument, MISSING if value is None else f"{shown:.40} {cause}", *divmod(index, array.shape[1]))


def _is_digits(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch(r"\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*", value) is not None


def borrow(matrix: NDArray[Any]) -> CData:
    """An `osre_matrix` over a result of `as_matrix`, which it keeps alive."""
    (row_step, column_step), size = matrix.strides, matrix.itemsize
    fields = (ffi.cast("void *", matrix.ctypes.data), *matrix.shape, row_step // size, column_step // size)
    return ffi.gc(ffi.new("osre_matrix *", (*fields, _ELEMENTS[matrix.dtype])), lambda _: matrix)


def counted(values: NDArray[Any] | None) -> tuple[CData, int]:
    """The pointer and the count of packed doubles or indices. None is NULL."""
    if values is None:
        return ffi.NULL, 0
    return ffi.from_buffer("double[]" if values.dtype.kind == "f" else "size_t[]", values), len(values)
