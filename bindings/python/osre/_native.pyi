# maturin generates this module from src/ffi: cffi's view of include/osre.h, and the library itself.
from typing import Any

ffi: Any
lib: Any
