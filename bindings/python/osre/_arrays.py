"""Array-likes as matrices that the library can read, in place wherever it has their element type."""

from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import fault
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
    try:
        array = np.asanyarray(data)
    except ValueError as error:
        raise fault(argument, "its rows differ in length") from error
    if array.ndim == 1:
        array = array[None, :] if as_row else array[:, None]
    if array.ndim != 2:
        if hasattr(data, "toarray"):
            raise fault(argument, f"is sparse; pass {argument}.toarray()")
        raise fault(argument, f"must be a vector or a matrix, and is a {type(data).__name__} of shape {array.shape}")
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


def _converted(argument: str, array: NDArray[Any]) -> NDArray[Any]:
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind == "b" or (kind == "u" and size == 1 and array.max(initial=0) < 128):
        return array.view(np.int8)
    if kind in "iuf":
        return array.astype(np.float32 if size <= 2 else np.float64)
    if kind in "OUS":
        for index, value in enumerate(array.flat):
            if not isinstance(value, Real | Decimal | np.bool_):
                row, column = divmod(index, array.shape[1])
                shown = repr(value.item() if isinstance(value, np.str_ | np.bytes_) else value)
                raise fault(argument, MISSING if value is None else f"{shown:.40} is not a number", row, column)
        return array.astype(np.float64)
    raise fault(argument, f"has type {array.dtype}, and must hold real numbers")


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
