"""Keyword arguments as an options handle. The library knows each option's type and checks its value."""

from collections.abc import Hashable, Iterable, Mapping, Set
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import as_vector, borrow, counted
from ._columns import Columns
from ._data import read_numbers
from ._errors import InputError, fault
from ._frames import check_alignment, is_frame
from ._library import CData, call, ffi, lib, text

if TYPE_CHECKING:
    import pandas as pd


def new_options(options: Mapping[str, Any], columns: Columns, rows: "pd.Index[Any] | None" = None) -> CData:
    """A handle for a call on an x with these columns and this index. None leaves an option at its default."""
    handle = ffi.gc(lib.osre_options_new(), lib.osre_options_free)
    for name, value in options.items():
        key = name.encode()
        kind = lib.osre_option_type(key)
        if kind == ffi.NULL:
            # Setting it raises the library's error, which lists the valid names.
            call(lib.osre_options_set_int, handle, key, 0)
        if value is not None:
            setter = getattr(lib, f"osre_options_set_{text(kind)}")
            call(setter, handle, key, *_arguments(name, text(kind), value, columns, rows))
    return handle


def _arguments(name: str, kind: str, value: Any, columns: Columns, rows: "pd.Index[Any] | None") -> tuple[object, ...]:
    """What the setter for this kind of option takes."""
    names = columns.names
    match kind:
        case "int" if _is_int64(value):
            return (int(value),)
        case "double" if isinstance(value, Real):
            return (float(value),)
        case "string" if isinstance(value, str) and value.isprintable():
            return (value.encode(),)
        case "indices" if name == "clusters":
            check_alignment(name, value, rows)
            return counted(_cluster_codes(value))
        case "indices":
            return counted(columns.positions(name, value))
        case "doubles":
            check_alignment(name, value, *((names, "columns") if name == "penalty_factors" else (rows, "rows")))
            return counted(as_vector(name, read_numbers(name, [value] if np.isscalar(value) else value)))
        case "matrix":
            if is_frame(value):
                check_alignment(name, value, names, "columns")
                check_alignment(name, value.T, names, "columns")
            return (borrow(read_numbers(name, value)),)
    wanted = {"int": "a 64-bit integer", "double": "a number", "string": "the name of a choice"}[kind]
    raise InputError(f"option `{name}` must be {wanted}, and was given {value!r:.60}", name)


def _is_int64(number: Any) -> bool:
    number = number.item() if isinstance(number, np.generic) else number
    return bool(issubclass(type(number), Real) and -(2**63) <= number < 2**63 and number % 1 == 0)


def _cluster_codes(labels: Any) -> NDArray[np.uintp]:
    """Labels of any kind, numbered in order of appearance."""
    if is_frame(labels) and labels.shape[1] == 1:
        labels = labels.iloc[:, 0]
    is_ordered = isinstance(labels, Iterable) and not isinstance(labels, str | bytes | Mapping | Set)
    if not is_ordered or getattr(labels, "ndim", 1) != 1:
        raise fault("clusters", "must be a vector with one label for each row")
    # A masked array lists its masked entries as None.
    items = labels.tolist() if hasattr(labels, "tolist") else list(labels)
    if not all(issubclass(kind, Hashable) for kind in set(map(type, items))):
        raise fault("clusters", "must be a flat list of labels")
    codes = {label: code for code, label in enumerate(dict.fromkeys(items))}
    numbers = np.fromiter(map(codes.__getitem__, items), np.uintp, len(items))
    for label, code in codes.items():
        # NaN and NaT differ from themselves, and pandas' NA compares as NA.
        if label is None or not isinstance(same := label == label, bool | np.bool_) or not same:
            raise fault("clusters", "is missing; every row needs a label", int(np.argmax(numbers == code)))
    return numbers
