"""Loading the library and calling it. cffi releases the GIL around every call."""

from collections.abc import Callable, Iterable
from typing import Any

from ._errors import InputError
from ._native import ffi, lib

__all__ = ["VERSION", "CData", "call", "create", "ffi", "lib", "text", "texts"]

CData = Any
"""A C value held by cffi."""

ABI_VERSION = 2
"""The oldest C interface that has every function this package calls."""

if lib.osre_abi_version() < ABI_VERSION:
    raise ImportError(
        f"osre needs version {ABI_VERSION} of its C interface, and its library has {lib.osre_abi_version()}; "
        "reinstall the package"
    )


def text(pointer: CData) -> str:
    return str(ffi.string(pointer), "utf-8")


def texts(words: Iterable[object]) -> list[CData]:
    """C strings, which live as long as the list."""
    return [ffi.new("char[]", str(word).replace("\0", " ").encode(errors="replace")) for word in words]


VERSION = text(lib.osre_version())


def call(function: Callable[..., int], *arguments: object) -> None:
    """Calls a function whose last argument receives an error, and raises that error."""
    slot = ffi.new("osre_error **")
    if function(*arguments, slot) != lib.OSRE_OK:
        raise _exception(ffi.gc(slot[0], lib.osre_error_free))


def create(kind: str, function: Callable[..., int], *arguments: object) -> CData:
    """Calls a function that makes a "model" or a "table", which is freed with its last reference."""
    slot = ffi.new(f"osre_{kind} **")
    call(function, *arguments, slot)
    return ffi.gc(slot[0], getattr(lib, f"osre_{kind}_free"))


def _exception(error: CData) -> BaseException:
    message = text(lib.osre_error_message(error))
    match lib.osre_error_code(error):
        case lib.OSRE_ERROR_MEMORY:
            return MemoryError(message)
        case lib.OSRE_ERROR_CANCELLED:
            return KeyboardInterrupt()
        case lib.OSRE_ERROR_INTERNAL:
            return RuntimeError(message)
    row, column = (index if index >= 0 else None for index in (lib.osre_error_row(error), lib.osre_error_column(error)))
    return InputError(message, text(lib.osre_error_argument(error)), row, column)
