"""Lays the package out around a library that is already built: `stage.py LIBRARY_FOLDER DESTINATION`.

The result is what a wheel holds. Tests and benchmarks use it because maturin would compile the crate
again, and would take the shared library out of the folder where the C programs look for it.
"""

import re
import shutil
import sys
from pathlib import Path

import cffi

ROOT = Path(__file__).resolve().parents[3]


def stage(libraries: Path, destination: Path) -> None:
    package = destination / "osre"
    shutil.rmtree(package, ignore_errors=True)
    shutil.copytree(ROOT / "bindings/python/osre", package)
    (native := package / "_native").mkdir()
    (library,) = (path for path in libraries.glob("libosre.*") if path.suffix in (".so", ".dylib"))
    shutil.copy(library, native)

    header = (ROOT / "include/osre.h").read_text()
    header = re.sub(r"(?s)#ifdef __cplusplus.*?#endif", "", header)
    builder = cffi.FFI()
    builder.cdef(re.sub(r"(?m)^#(?!define \w+ \d).*", "", header))
    builder.set_source("ffi", None)
    builder.compile(str(native))
    (native / "__init__.py").write_text(f"from .ffi import ffi\n\nlib = ffi.dlopen(__path__[0] + '/{library.name}')\n")


if __name__ == "__main__":
    stage(*map(Path, sys.argv[1:]))
